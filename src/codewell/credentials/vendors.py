"""The tokens of named services, found by Kingfisher's rules. Its validator, which goes online, is unused."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from codewell.credentials.shapes import Span, compiled

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

# Loading the rules takes a third of a second, so it waits for a long run of characters that is not all words.
_UNLIKE_A_WORD = (
    r"(?:[0-9][A-Za-z]+[0-9]|[A-Za-z][0-9]+[A-Za-z]|[0-9]{8}|[a-z0-9][A-Z]{2,}[a-z][A-Z0-9]"
    r"|[A-Z]{3}[a-z]{1,2}[A-Z0-9]|[a-z][A-Z]{2,}[0-9]"
    r"|(?:[A-Z0-9]+[a-z]{1,2}){2}[A-Z0-9]|[A-Z]{14}|[a-z]{16}|[A-Za-z0-9]{28})"
)
_BEFORE_A_SHORT_SECRET = r"\bcurl\s|glpat-|xox.-|xapp-|CONTRIBSYS|mongodb:"
_MAY_BE_A_TOKEN = rf"[\w+/=.-]{{7}}{_UNLIKE_A_WORD}|{_UNLIKE_A_WORD}[\w+/=.-]{{7}}|{_BEFORE_A_SHORT_SECRET}"
# These take in whole blocks of code, or any word. Our own shapes cover them.
_TOO_WIDE = {
    "betterleaks.private-key",
    "betterleaks.generic-credential-uri",
    "betterleaks.gcp-service-account",
    "betterleaks.gcp-application-default-credentials",
}
# Kingfisher does not report the second half of a pair, be it a secret or a host's name.
_SECRET_HALF = re.compile(r"(?:secret|secret-access-key|session-token|security-token|passphrase)(?:\.\d)?$")


def vendor_tokens(data: bytes) -> Iterator[Span]:
    if not compiled(_MAY_BE_A_TOKEN).search(data):
        return
    # A byte order mark or a NUL would make it decode the text anew, and report other offsets.
    findings = _scanner().scan(b"\n" + data.replace(b"\0", b" "))
    if not any(finding.visible for finding in findings):
        return
    for finding in findings:
        if finding.rule_id not in _TOO_WIDE and (finding.visible or _SECRET_HALF.search(finding.rule_id)):
            start, end = max(finding.location["start_offset"] - 1, 0), finding.location["end_offset"] - 1
            is_quoted = data[start] in b"\"'" and data[start] == data[end - 1]  # as curl's -u is
            yield (start + 1, end - 1) if is_quoted else (start, end)


@cache
def _scanner() -> "Scanner":
    from kingfisher_sdk import Scanner

    return Scanner(base64=False)  # with no policy, it heeds no `kingfisher:ignore` comment
