"""Hides what only a preprocessor could read: conditions, and macros that act as syntax. Offsets are kept."""

import re
from collections.abc import Iterator

from codewell.languages.c.conditionals import conditionals

Spans = Iterator[tuple[int, int]]

_BLANKS = bytes(10 if byte == 10 else 32 for byte in range(256))
_PARTS = {
    b"macro": rb"(?:_*[A-Z][A-Z0-9]*_[A-Z0-9_]*+|[A-Z][A-Z0-9]{2,}+)\b",
    b"arguments": rb"(?:\((?:[^(){};]++|\([^(){};]*+\))*+\))",
}
_MACRO = re.compile(rb"%(macro)s%(arguments)s?+" % _PARTS)
_ALONE = re.compile(rb"\n([ \t]*+)(%(macro)s)[ \t]*+(?://.*)?(?=\n)" % _PARTS)
_UNENDED = re.compile(rb"[;{}]\s*\n[ \t]++%(macro)s%(arguments)s\n++([ \t])[ \t]*+(?=\w)" % _PARTS)
_BLOCK_HEAD = re.compile(rb"\n[ \t]++(%(macro)s) ?(%(arguments)s)\s*\{" % _PARTS)
_ONLY_IN_EXPRESSIONS = re.compile(rb"!|->|\w\.\w|&&|\|\|")
_LONG_MACRO = re.compile(rb"#[ \t]*define(?:[^\n]*\\\n)++[^\n]*")
_COMMENT = re.compile(rb"/\*.*?\*/", re.DOTALL)
_BEFORE_CLASS_NAME = (
    rb" +((?:%(macro)s%(arguments)s?+\s+)+)(?!final\b)(?=[\w:]++\s*(?:final\b|[:{<]))" % _PARTS
)
# Apart, since `re` finds a pattern far sooner if it begins with a word.
_IN_STRUCT_HEAD = re.compile(b"struct" + _BEFORE_CLASS_NAME)
_IN_CLASS_HEAD = re.compile(rb"class(?:%b| +(%b) (?=\w+;))" % (_BEFORE_CLASS_NAME, _PARTS[b"macro"]))
_FUNCTION_HEAD = re.compile(
    rb"\n[ \t]*+((?:(?:%(macro)s%(arguments)s|[\w:]++(?:<[^;(){}\n]*>)?)(?:[ \t*&]++\n?|\n)[ \t]*+){2,8})"
    rb"[\w:~]++ ?\(" % _PARTS
)
_WORD = re.compile(rb"%(macro)s%(arguments)s|[\w:]++(?:<.*>)?" % _PARTS)
_TRAILER = re.compile(
    rb"\s(?<=[\w)\]]\s)\s*+(?=[_A-Z])"  # `re` skips ahead to a pattern's first class of characters
    rb"((?:%(macro)s%(arguments)s?+\s*+)++)(?=[;{=]|:\s|override\b|final\b)" % _PARTS
)
_AFTER_PARAMETERS = re.compile(rb"\)(?:\s*(?:const|override|final|noexcept|&))*$")
_AFTER_VARIABLE = re.compile(rb"(\w+|[>*&](?: ?const)?) *\b([a-z]\w*)(?:\[[\w:]*\])?$")
_LAST_WORD = re.compile(rb"(\w+|operator\W+) ?$")
_KERNEL = re.compile(
    rb" (__(?:init|exit|user|iomem|percpu|rcu|always_inline|maybe_unused|must_check|read_mostly|initdata))\b"
)
_QT_SECTION = re.compile(rb"\n[ \t]*+(?:(?:public|protected|private) (slots|Q_SLOTS)|(signals:|Q_SIGNALS:))")
_LOOKS_LIKE_ANNOTATION = re.compile(
    rb"API|EXPORT|EXTERN|INLINE|CALL|DECL|ATTR|STATIC|PUBLIC|PRIVATE|CONSTEXPR|NODISCARD|DEPRECATED|UNUSED|\("
)
_QUALIFIERS = frozenset(
    b"static extern inline const volatile virtual explicit constexpr friend mutable struct class enum union "
    b"typename typedef".split()
)
_PRIMITIVES = frozenset(b"unsigned signed long short int char bool float double auto void".split())
_STATEMENTS = frozenset(
    b"if while for switch return else do case new delete throw goto define co_return co_await".split()
)


def repair(source: bytes) -> bytes:
    text = bytearray(source)
    for find in (_conditions, _lone_macros, _leaders, _trailers):
        for start, end in find(source):
            text[start:end] = source[start:end].translate(_BLANKS)
    for statement in _UNENDED.finditer(source):
        text[statement.start(1)] = ord(";")
    for head in _BLOCK_HEAD.finditer(source):
        if b"_" in head[1] and b"TEST" not in head[1] and _ONLY_IN_EXPRESSIONS.search(head[2]):
            text[head.start(1) : head.end(1)] = b"if".ljust(len(head[1]))
    for macro in _LONG_MACRO.finditer(source):  # a comment would end its body early
        text[macro.start() : macro.end()] = _COMMENT.sub(_without_slashes, text[macro.start() : macro.end()])
    return bytes(text)


def _without_slashes(comment: re.Match[bytes]) -> bytes:
    return comment[0].replace(b"/", b"*")


def _groups(pattern: re.Pattern[bytes], source: bytes) -> Spans:
    return (match.span(match.lastindex or 0) for match in pattern.finditer(source))


def _conditions(source: bytes) -> Spans:
    for conditional in conditionals(source):
        for branch in conditional.branches:
            yield branch.directive, branch.start if branch.is_parsed else branch.end
        yield conditional.branches[-1].end, conditional.end


def _lone_macros(source: bytes) -> Spans:
    """`SHOP_BEGIN_NAMESPACE` or `Q_OBJECT`, but not a list's last item."""
    yield from _groups(_QT_SECTION, source)
    for match in _ALONE.finditer(source):
        before = source[max(match.start() - 80, 0) : match.start()].rstrip()
        after = source[match.end() : match.end() + 80].lstrip()
        is_last_item = after[:1] in b",)" or (after[:1] == b"}" and before.endswith(b"{"))
        is_between_statements = before.endswith((b"{", b"}", b";", b":")) and not is_last_item
        if b"_" in match[2] and not before.endswith(b"\\") and (is_between_statements or not match[1]):
            yield match.span(2)


def _leaders(source: bytes) -> Spans:
    """Macros before the name of a class or a function. One may be the function's type, and that stays."""
    yield from _groups(_IN_STRUCT_HEAD, source)
    yield from _groups(_IN_CLASS_HEAD, source)
    yield from _groups(_KERNEL, source)
    for head in _FUNCTION_HEAD.finditer(b"\n" + source):
        if not _MACRO.search(head[1]):
            continue
        words = list(_WORD.finditer(source, head.start(1) - 1, head.end(1) - 1))
        if any(word[0] in _STATEMENTS for word in words):
            continue
        types = [word for word in words if word[0] not in _QUALIFIERS]
        macros = [word for word in types if _MACRO.fullmatch(word[0])]
        if macros and len(macros) == len(types) and not re.search(rb"explicit|~", head[0]):
            plain = [word for word in macros if not _LOOKS_LIKE_ANNOTATION.search(word[0])]
            macros.remove((plain or macros)[-1])
        yield from (word.span() for word in macros)


def _trailers(source: bytes) -> Spans:
    """Macros after a declarator: `int count GUARDED_BY(mutex);`, but not `if (ready) LOG(count);`."""
    for match in _TRAILER.finditer(source):
        if _ends_in_declarator(source[max(match.start() - 600, 0) : match.start()]):
            yield match.span(1)


def _ends_in_declarator(text: bytes) -> bool:
    line = text.rpartition(b"\n")[2]
    if line.lstrip().startswith(b"#") or b"//" in line:
        return False
    if closing := _AFTER_PARAMETERS.search(line):
        name = _LAST_WORD.search(_before_brackets(text.removesuffix(closing[0]))[-60:])
        return name is not None and name[1] not in _STATEMENTS and not name[1].isupper()
    words = _AFTER_VARIABLE.search(line[-120:])
    keywords = _QUALIFIERS | _STATEMENTS
    return words is not None and words[1] not in keywords and words[2] not in keywords | _PRIMITIVES


def _before_brackets(text: bytes) -> bytes:
    """What precedes the last bracket that is still open."""
    position = len(text)
    while (position := text.rfind(b"(", 0, position)) >= 0:
        if text.count(b"(", position) > text.count(b")", position):
            return text[:position]
    return b""
