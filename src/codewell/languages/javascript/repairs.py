"""Valid TypeScript that its grammar cannot read."""

import re

_GENERIC_SIGNATURE = re.compile(rb"\n[ \t]+<(?=\n|(?:const )?\w+(?: extends |,| =|>\())")
_ENDS_A_TYPE = re.compile(rb"(?:[\w\])}]|[^=]>)$")


def separate_signatures(source: bytes) -> bytes:
    """An interface's `<T>(…): R` is read as part of the line above, unless a semicolon ends that."""
    text = bytearray(source)
    for found in _GENERIC_SIGNATURE.finditer(source):
        above = (
            line.strip()
            for line in reversed(source[max(found.start() - 4000, 0) : found.start()].split(b"\n"))
        )
        code = next((line for line in above if line and not line.startswith((b"//", b"/*", b"*"))), b"")
        if _ENDS_A_TYPE.search(b" " + code.partition(b" //")[0]):
            text[found.end() - 2] = ord(";")
    return bytes(text)
