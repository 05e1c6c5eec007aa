"""Reads a pasted report in its parts. Its template and its dump of the environment are dropped."""

import re
from collections.abc import Iterator
from enum import IntEnum
from urllib.parse import unquote


class Part(IntEnum):
    TITLE = 0  # the first line, which is all that a short query has
    PROSE = 1
    NAMED = 2  # what the title and the prose spell as code
    CODE = 3  # a reproduction
    TRACE = 4
    OUTPUT = 5  # error messages, and whatever else a program printed


_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|</?(?:details|summary|img|br|p|pre|a)\b[^>\n]{0,500}>", re.DOTALL)
_URL = re.compile(r"\bhttps?://[^\s)>\]]+")
_LINK_TO_CODE = re.compile(r"/(?:blob|blame)/[^/]+/(?P<path>[^#?]+)(?:#L(?P<line>\d{1,9}))?")
_FENCE = re.compile(r"\s*(?:```|~~~|\{code|\{noformat)")
_HEADING = re.compile(r"\s*(?:#{2,6} +(?P<hashed>.{1,80})|\*\*(?P<bold>[^*]{1,80})\*\*:?)\s*")
_ABOUT_THE_MACHINE = re.compile(
    r"(?i)\b(?:versions?|environment|system|os|platform|checklist|confirmation|screenshots?|extra tools"
    r"|your project|dependencies|pip (?:list|freeze))\b"
)
_FORM = re.compile(
    r"(?i)\s*(?:[-*] \[[ x]\] .*|_no response_|n/a|installed versions|[-=_ ]{3,}"
    r"|(?:[-*] )?[\w .()/-]{1,32}?(?::|==| ) *v?(?:\d+\.\d+[\w.+-]*|none)(?: \(.{0,80}| \|.{0,200})?"
    r"|(?:[-*] )?(?:os|os-release|platform|machine|processor|byteorder|lc_all|lang|locale"
    r"|commit|python-bits): .*)\s*"
)
_FRAME = re.compile(
    r"""\s*(?:File "|at [\w$.<>/]+ ?\(|Traceback \(|\.\.\. \d+ more|\S+\.\w{1,4}(?::\d+:? |:\d+$| in ))"""
)
_FAILURE = re.compile(
    r"\s*(?:E {2,}|Caused by|(?:[\w$.]+\.)?\w*(?:Error|Exception|Warning)\b(?::|$)|(?:WARNING|ERROR|panic)\b)"
)
_PROMPT = re.compile(r"\s*(?:>{2,3} ?|\$ |In \[\d+\]:|\.\.\.:? )")
_STATEMENT = re.compile(
    r"[;{}]\s*(?://.*)?$|^\s*(?:import |from \S+ import |def |class |@\w|return )|^\s*[\w.\[\], ]{1,40} = \S"
    r"|^\s*[\w.]+\(.*\)\s*$"
)
_SPELT_AS_CODE = re.compile(
    r"`[^`\n]{1,120}`|<code>.{1,120}?</code>|\{\{.{1,120}?\}\}|(?<!\S)--[\w-]+"
    r"|\b\w+(?:(?:\.|::|#)[^\W\d]\w+)+|\b\w+(?=\()|\b\w*(?:[a-z\d][A-Z]|[A-Z]{2}[a-z]|[^\W_]_)\w*"
)
_PADDING = re.compile(r"(?<=\s{4})\s+")  # patterns that allow blanks in several places would try every split
_MAX_LINE_CHARS = 1000


def read_parts(text: str) -> list[str]:
    """The text of each `Part`. A link to a line of code becomes `path:line`, and other links go."""
    lines: list[list[str]] = [[] for _ in Part]
    for part, line in _classified(without_links(_HIDDEN.sub(" ", text))):
        lines[part].append(line)
    if not any(lines):
        lines[Part.TITLE].append(text)
    written = "\n".join((*lines[Part.TITLE], *lines[Part.PROSE]))
    lines[Part.NAMED] = _SPELT_AS_CODE.findall(written)
    return [re.sub(r"</?code>", " ", "\n".join(own)) for own in lines]


def gist(text: str) -> str:
    """What to embed: a model reads only the start, which a template or a listing would fill."""
    if "\n" not in text.strip():
        return text
    parts = read_parts(text)
    return "\n".join(parts[part] for part in (Part.TITLE, Part.PROSE, Part.OUTPUT, Part.CODE, Part.TRACE))


def without_links(text: str) -> str:
    def shown(url: re.Match[str]) -> str:
        code = _LINK_TO_CODE.search(url.group())
        return f" {unquote(code['path'])}:{code['line']} ".replace(":None", "") if code else " "

    return _URL.sub(shown, text) if "\n" in text else text


def _classified(text: str) -> Iterator[tuple[Part, str]]:
    has_title = is_fenced = is_session = is_skipped = False
    last = Part.PROSE
    for whole_line in text.splitlines():
        line = _PADDING.sub("", whole_line)[:_MAX_LINE_CHARS]
        if not line.strip():
            continue
        if _FENCE.match(line) and line.count("```") < 2:
            is_fenced, is_session, last, has_title = not is_fenced, False, Part.PROSE, True
        elif not is_fenced and (heading := _HEADING.fullmatch(line)) and has_title:
            is_skipped = bool(_ABOUT_THE_MACHINE.search(heading["hashed"] or heading["bold"]))
        elif _FRAME.match(line):
            yield (last := Part.TRACE), line
        elif not has_title:
            has_title = True
            yield Part.OUTPUT if last is Part.TRACE else Part.TITLE, whole_line
        elif _FAILURE.match(line):
            yield (last := Part.OUTPUT), line
        elif not is_skipped and not _FORM.fullmatch(line):
            is_session = is_session or bool(_PROMPT.match(line))
            yield (last := _part_of(line, last, is_fenced=is_fenced, is_session=is_session)), line


def _part_of(line: str, last: Part, *, is_fenced: bool, is_session: bool) -> Part:
    if last is Part.TRACE and line.startswith((" ", "\t", "--")):  # the source that a frame quotes
        return Part.TRACE
    if _PROMPT.match(line) or _STATEMENT.search(line):
        return Part.CODE
    if is_fenced:
        return Part.OUTPUT if is_session else Part.CODE
    return Part.CODE if line.startswith(("    ", "\t")) else Part.PROSE
