"""The `sym:` filter, and the answer to a query that has only filters."""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from codewell.model.code import Definition, Layout
from codewell.search.corpus import Corpus, Mask, Scope
from codewell.search.ranking import Hit
from codewell.service.core import Core
from codewell.service.search.query_filters import QueryFilter

_DOTTED_NAME = re.compile(r"\^?\w+(?:(?:\\?\.|::|#)\w+)+\$?")
_SEPARATOR = re.compile(r"\\?\.|::|#")


@dataclass(frozen=True)
class Narrowed:
    scope: Scope
    defined: dict[int, Definition]  # what the filters asked for, by the chunk where it starts


async def narrowed(core: Core, scope: Scope, filters: list[QueryFilter]) -> Narrowed:
    """To the chunks of the definitions that match, members included."""
    corpus, defined = scope.corpus, dict[int, Definition]()
    for wanted in filters:
        by_name, by_whole = _name_filters(wanted)
        numbers = await asyncio.to_thread(_files_defining, scope, by_name)
        layouts = await core.cache.contents.layouts([corpus.files[number] for number in numbers])
        found = await asyncio.to_thread(list, _definitions(numbers, layouts, by_name, by_whole))
        within = _chunks_of(corpus, found, wholly=wanted.is_negated)
        scope = scope.narrowed(~within if wanted.is_negated else within)
        if not wanted.is_negated:
            found.sort(key=lambda one: -len(one[1].name))  # so that a chunk keeps its closest name
            defined |= {corpus.chunk_at(file, one.start_line): one for file, one in found}
    return Narrowed(scope, {chunk: one for chunk, one in defined.items() if scope.chunks[chunk]})


def _name_filters(wanted: QueryFilter) -> tuple[QueryFilter, QueryFilter]:
    """`Cart.total` asks for a `total`, and then for its owner; any other pattern is about the name alone."""
    dotted = [value for value in wanted.values if _DOTTED_NAME.fullmatch(value)]
    names = tuple(f"^{_SEPARATOR.split(one)[-1]}" if one in dotted else one for one in wanted.values)
    wholes = tuple(_SEPARATOR.sub(".", one) if one in dotted else one for one in wanted.values)
    return replace(wanted, values=(*names, *wholes)), replace(wanted, values=wholes)


def _files_defining(scope: Scope, by_name: QueryFilter) -> list[int]:
    names = (own for segment in scope.corpus.segments for own in segment.names.tobytes().decode().split("\0"))
    return [
        number for number, own in enumerate(names) if own and scope.files[number] and by_name.matches(own)
    ]


def _definitions(
    numbers: list[int], layouts: list[Layout], by_name: QueryFilter, by_whole: QueryFilter
) -> Iterator[tuple[int, Definition]]:
    has_owner = any(map(_DOTTED_NAME.fullmatch, by_whole.values))
    for number, layout in zip(numbers, layouts, strict=True):
        for one in layout.definitions:
            if by_name.matches(one.name) and (
                by_whole.matches(one.name) or (has_owner and by_whole.matches(one.qualified))
            ):
                yield number, one


def _chunks_of(corpus: Corpus, found: list[tuple[int, Definition]], *, wholly: bool) -> Mask:
    """With `wholly`, a constant does not stand for the chunk that it shares with others."""
    within = np.zeros(len(corpus.file_of), bool)
    for file, one in found:
        first, last = corpus.chunk_at(file, one.start_line), corpus.chunk_at(file, one.end_line)
        start, end = corpus.lines[first].tolist()
        if not wholly or last > first or 2 * (one.end_line - one.doc_line + 1) > end - start + 1:
            within[first : last + 1] = True
    return within


def listing(found: Narrowed, *, by_file: bool) -> list[Hit]:
    """The definitions asked for, the implementation's and the shortest names first; or else each file."""
    corpus, scope = found.scope.corpus, found.scope

    def place(chunk: int) -> tuple[str, int, int]:
        file = corpus.file_of[chunk]
        return corpus.files[file].path, corpus.shelf_of[file], chunk

    def closeness(chunk: int) -> tuple[bool, int]:
        return bool(corpus.traits[corpus.file_of[chunk]]), len(found.defined[chunk].name)

    if not found.defined:
        kept = np.flatnonzero(scope.chunks)
        firsts = kept[np.unique(corpus.file_of[kept], return_index=True)[1]].tolist()
        return [Hit(int(corpus.file_of[chunk]), [chunk], 1.0) for chunk in sorted(firsts, key=place)]
    hits: dict[int, Hit] = {}
    for chunk in sorted(found.defined, key=lambda chunk: (closeness(chunk), place(chunk))):
        file, reason = int(corpus.file_of[chunk]), f"defines {found.defined[chunk].qualified}"
        hits.setdefault(file if by_file else chunk, Hit(file, [], 1.0, reason=reason)).chunks.append(chunk)
    return list(hits.values())
