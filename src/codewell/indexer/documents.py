"""The structure of files that have no grammar: headings of prose, and cells of notebooks."""

import re
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from codewell.credentials import blank
from codewell.model.code import Definition, split_lines

_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")
_HASHES = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = {"markdown": re.compile(r"([=-])\1+\s*"), "rst": re.compile(r"([=~^\"*+#`-])\1{2,}\s*")}
_MAX_TITLE_CHARS = 120


def headings(lines: Sequence[str], language: str) -> list[Definition]:
    """Each section runs to the next heading of its level or above."""
    sections: list[Definition] = []
    open_sections: list[tuple[int, int]] = []  # level and index
    for line, level, title in _titles(lines, language):
        while open_sections and open_sections[-1][0] >= level:
            index = open_sections.pop()[1]
            sections[index] = replace(sections[index], end_line=line - 1)
        parent = open_sections[-1][1] if open_sections else -1
        title = title[:_MAX_TITLE_CHARS]
        qualified = f"{sections[parent].name} > {title}" if parent >= 0 else title
        open_sections.append((level, len(sections)))
        sections.append(Definition(title, qualified, "heading", line, len(lines), line, title, parent))
    return sections


def _titles(lines: Sequence[str], language: str) -> Iterator[tuple[int, int, str]]:
    is_markdown = language == "markdown"
    levels = {"=": 1, "-": 2} if is_markdown else {}
    fence = "---" if is_markdown and lines[0] == "---" and "---" in lines[1:] else None  # front matter
    for number, line in enumerate(lines, 1):
        if fence:
            if number > 1 and line.strip().startswith(fence) and not line.strip().strip(fence[0]):
                fence = None
        elif is_markdown and (opening := _FENCE.match(line)):
            fence = opening[1]
        elif is_markdown and (hashes := _HASHES.fullmatch(line)):
            yield number, len(hashes[1]), re.sub(r" #+$", "", hashes[2].rstrip()[:1000])
        elif line[:1].isalnum() and number < len(lines) and _UNDERLINE[language].fullmatch(lines[number]):
            yield number, levels.setdefault(lines[number][0], len(levels) + 1), line.strip()


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(msgspec.Struct):
    cells: list[_Cell]


def notebook_cells(text: str) -> tuple[str, list[Definition]]:
    """The cells without their outputs, each under a `# %%` line. Raises `msgspec.DecodeError`."""
    lines: list[str] = []
    cells = []
    for number, cell in enumerate(msgspec.json.decode(text, type=_Notebook).cells, 1):
        start, name = len(lines) + 1, f"cell {number}"
        lines.append("# %%" if cell.cell_type == "code" else "# %% [markdown]")
        lines += split_lines(blank("".join(cell.source).replace("\r\n", "\n")))
        cells.append(Definition(name, name, "cell", start, len(lines), start, lines[start][:80], -1))
    return "".join(f"{line}\n" for line in lines), cells
