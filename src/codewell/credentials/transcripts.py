"""Secrets as people type them in a shell or a sentence. These shapes would harm source code."""

from codewell.credentials.shapes import GETS, SECRET_NAME, Shape, is_literal

_ARGUMENT = r"""(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'`-][^\s"'`]*))"""
_REST_OF_COMMAND = r"(?:[^\n|]|\\\r?\n)*?"


def _is_value(argument: str) -> bool:
    return is_literal(argument) and not argument.startswith("[redacted]")


IN_TRANSCRIPTS = (
    Shape(r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----)"),
    # Keys that were cut short or mistyped, and so fit no service's rule.
    Shape(r"\b((?:[spr]k[-_]|gh[pousr]_|github_pat_|glpat-|npm_|hf_|pypi-|xai-|whsec_|cw_|AIza)[\w-]{20,})"),
    Shape(r"\b(xox[a-z]-[\w-]{10,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|SG\.[\w-]{16,}\.[\w-]{16,})"),
    Shape(r"https://hooks\.slack\.com/(\S+)"),
    Shape(r"://[^\s/:@]*:([^\s/]+)@"),
    Shape(rf"(?i)(?:\bauthorization{GETS}[\"']?(?:bearer|basic|token)|\bbearer)\s+([\w.~+/=-]{{12,}})"),
    Shape(rf"""(?i){SECRET_NAME}[\w.-]*{GETS}(?:"([^"\n]{{4,}})|'([^'\n]{{4,}}))""", _is_value),
    Shape(
        r"\b(?:[A-Z0-9_]*(?:SECRET|TOKEN|PASSWORD|PASSWD|PASSPHRASE|APIKEY|_KEY)(?:_[A-Z0-9_]*)?"
        rf"|(?:[A-Z0-9_]*_|DB|PG|SSH)?PASS|[A-Z0-9_]*_(?:PWD?|AUTH))={_ARGUMENT}",
        _is_value,
    ),
    # Unquoted, it must hold a digit, or else it is likely code or prose.
    Shape(
        rf"(?i){SECRET_NAME}[\w.-]*(?:\s*[=:]\s*|\s+is\s+)"
        r"((?:[a-z][\w+/!@#%^&*-]{3,}\d|\d[\w+/-]{5,}[a-z])[^\s\"',;)]*)"
    ),
    Shape(rf"(?i)(?:^|\s)--(?:[\w-]*{SECRET_NAME}|pass)(?:=|[ \t]+){_ARGUMENT}", _is_value),
    Shape(
        rf"\bcurl\b{_REST_OF_COMMAND}\s(?:-[a-zA-Z]*[uU][ \t]*|--(?:proxy-)?user[ \t=]+)"
        r"""(?:"[^":\n]*:([^"\n]+)"|'[^':\n]*:([^'\n]+)'|[^\s:]*:([^\s`]+))""",
        _is_value,
    ),
    Shape(rf"\b(?:mysql|mariadb)[\w-]*{_REST_OF_COMMAND}\s-p{_ARGUMENT}", _is_value),
    Shape(
        rf"\b(?:(?:sshpass|mongo(?:sh|dump|restore)?|(?:docker|podman|az) login)"
        rf"(?:\s{_REST_OF_COMMAND})??\s-p"
        rf"|redis-cli{_REST_OF_COMMAND}\s-a|sqlcmd{_REST_OF_COMMAND}\s-P)[ \t]*{_ARGUMENT}",
        _is_value,
    ),
    Shape(r"(?i)\b(?:identified by|(?:with|encrypted|login) password)\s+'([^'\n]+)'", _is_value),
)
