"""What an editor's form sends."""

import msgspec

from codewell.errors import InvalidInput


def typed_text(sent: str) -> str:
    """Every browser sends a line end as CRLF."""
    return sent.replace("\r\n", "\n")


def base_of(sent: str) -> dict[str, str]:
    """The fields as they were when the editor opened, which travel with the edit so that it can be merged."""
    try:
        return msgspec.json.decode(sent, type=dict[str, str])
    except msgspec.DecodeError:
        raise InvalidInput("that form is damaged; copy your text, and reload the page") from None
