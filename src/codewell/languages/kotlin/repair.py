"""Rewrites what the grammar cannot read into something near that it can, of the same length."""

import re

# A class's body on one line needs a semicolon after its last member.
_ONE_LINE_CLASS = re.compile(rb"(?m)(?<![:\w])(?:class|object|interface)\b[^\n{]{0,300}\{[^\n]{0,1000}\}")
_LAST_MEMBER = re.compile(rb"(?<=[^{,;>\s]) \}")
_DOLLARS = re.compile(rb'(?<=[\s(=])\${2,9}(?=")')
_CONTEXT = re.compile(rb"(?m)^[ \t]*context\([^()\n]*\)(?=\s+(?:@|[a-z]+ ))")
_GUARD = re.compile(rb"(?m)^([ \t]*!?is [\w.]+(?:<[^\n>]*>)?) if (?=[^\n]*->)")
_KEYWORD_CALL = re.compile(
    rb"(?m)(?<=[ \t])(open|final|inner|data|value|sealed|actual|expect|operator)(?=\()"
)


def repair(source: bytes) -> bytes:
    source = _ONE_LINE_CLASS.sub(lambda line: _LAST_MEMBER.sub(b";}", line[0]), source)
    source = _GUARD.sub(rb"\1 ,  ", source)
    source = _KEYWORD_CALL.sub(lambda word: word[0].upper(), source)
    for pattern in (_DOLLARS, _CONTEXT):
        source = pattern.sub(lambda found: b" " * len(found[0]), source)
    return source
