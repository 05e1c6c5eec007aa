"""Rewrites what the grammar cannot read into something near that it can, with the same offsets and lines."""

import re
from collections.abc import Iterator
from functools import cache

import tree_sitter_kotlin
from tree_sitter import Language, Node, Parser

# A class's body on one line needs a semicolon after its last member.
_ONE_LINE_CLASS = re.compile(rb"(?<![:\w])(?:class|object|interface)\b[^\n{]{0,300}\{[^\n]{0,1000}\}")
_LAST_MEMBER = re.compile(rb"(?<=[^{,;>\s]) \}")
# A primary constructor on a line of its own is misread, unless it is an outermost class's and annotated.
_CONSTRUCTOR_BELOW = re.compile(
    rb"(?m)^([\w \t]{0,120}\bclass \w+(?:<[^\n(){}]{0,200}>)?)((?:\s{1,80}//[^\n]*){0,9}\n"
    rb"(?:\s{0,80}(?:@[\w.]+(?:\([^()\n]{0,200}\))?|private|internal|protected|public|actual)\s){0,9}"
    rb"\s{0,80}constructor)\("
)
_GUARD = re.compile(rb"(?m)^([ \t]*!?is [\w.]+(?:<[^\n>]{0,200}>)?) if (?=[^\n]{0,500}->)")
# A modifier's word, as a name at the start of a statement.
_KEYWORD_NAME = re.compile(
    rb"(?<=[ \t])(?:open|final|abstract|sealed|inner|data|value|enum|annotation|actual|expect|operator|infix"
    rb"|by|inline|external|const|override|public|private|protected|internal)(?=[(.\[]|\?\.| [-+]?= )"
)
# A call that would pass for the accessor of a variable above it.
_ACCESSOR_CALL = re.compile(rb"(?m)^[ \t]+(?:get(?=\([^)])|set(?=\()(?!\([^()\n]{0,200}\)[^\n{=]{0,20}[{=]))")
_DOLLARS = re.compile(rb'(?<=[\s(=])\${2,9}(?=")')
_CONTEXT = re.compile(rb"(?m)^[ \t]*context\([^()\n]{0,500}\)(?=\s{1,80}(?:@|[a-z]+ ))")
# The backticks are no part of the name.
_QUOTED_NAME = re.compile(rb"""`([^`'"$/\\{}\n][^`"/\\{}\n]{0,300})`""")
_ACCESSOR_ANNOTATION = re.compile(rb"(?m)^[ \t]+@[\w.]+(?:\([^()\n]{0,200}\))?(?=\s{1,80}[gs]et\()")
_TOP_ANNOTATION = re.compile(rb"(?m)^@(?!file:)")


def repair(source: bytes) -> bytes:
    source = _QUOTED_NAME.sub(lambda name: b" " + b"x" * len(name[1]) + b" ", source)
    source = _ONE_LINE_CLASS.sub(lambda line: _LAST_MEMBER.sub(b";}", line[0]), source)
    source = _CONSTRUCTOR_BELOW.sub(_with_constructor_raised, source)
    source = _GUARD.sub(rb"\1 ,  ", source)
    for pattern in (_KEYWORD_NAME, _ACCESSOR_CALL):
        source = pattern.sub(lambda word: word[0].upper(), source)
    for pattern in (_DOLLARS, _CONTEXT, _ACCESSOR_ANNOTATION):
        source = pattern.sub(lambda found: _blank(found[0]), source)
    return _with_annotations_apart(source) if _TOP_ANNOTATION.search(source) else source


def _with_constructor_raised(found: re.Match[bytes]) -> bytes:
    keeps_annotations = b"@" in found[2] and b"//" not in found[2] and not found[1][:1].isspace()
    return found[0] if keeps_annotations else found[1] + b"(" + _blank(found[2])


def _blank(text: bytes) -> bytes:
    return re.sub(rb"[^\n]", b" ", text)


def _with_annotations_apart(source: bytes) -> bytes:
    """`@Preview fun Show() {}` may be taken for an expression. `!Preview;fun Show() {}` is not."""
    repaired, root = bytearray(source), parser().parse(source).root_node
    for statement in root.named_children:
        for annotation in _annotations(statement):
            start, end = annotation.byte_range
            arguments = root.descendant_for_byte_range(end, end + 1)
            if arguments and arguments.type == "(" and arguments.parent:
                end = arguments.parent.end_byte
            repaired[start] = ord("!")
            if source[end : end + 1] == b" ":
                repaired[end] = ord(";")
    return bytes(repaired)


def _annotations(node: Node) -> Iterator[Node]:
    while node.type == "annotated_expression":
        yield node.named_children[0]
        node = node.named_children[-1]


@cache
def parser() -> Parser:
    return Parser(Language(tree_sitter_kotlin.language()))
