"""Finds an anchor's code in a snapshot."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from codewell.features.memory.model import tracking
from codewell.features.memory.model.kinds.bookkeeping import Anchor, AnchorStatus
from codewell.features.memory.model.tracking import Code
from codewell.model.code import split_lines
from codewell.model.index import File
from codewell.service.code.places import Place
from codewell.snapshots.cache import View

MAX_FILES = 40  # looked through for one anchor


@dataclass(frozen=True)
class Location:
    code: Code | None
    status: AnchorStatus


async def anchor_for(place: Place) -> Anchor:
    view = place.opened.view
    [text] = await view.contents.texts([place.file])
    code = Code(place.file, split_lines(text.decode()), place.definition)
    known_by = place.file.key, code.digest, code.sketch, code.clues
    anchor = Anchor(
        view.repo_id, place.file.path, code.symbol, place.opened.info.commit, "current", *known_by
    )
    return replace(anchor, twins=[twin.address for twin in await _lookalikes(view, anchor)])


async def locate(view: View, anchor: Anchor) -> Location:
    file = view.files.get(anchor.path)
    code = tracking.in_place(anchor, await _codes(view, [file], anchor)) if file else None
    if code is None:
        code = next(iter(await _lookalikes(view, anchor)), None)
    elif tracking.is_rewritten(anchor, code):
        # It may have moved whole, and left a wrapper or a re-export under its old name.
        moved = (other for other in await _lookalikes(view, anchor) if other.digest == anchor.digest)
        code = next(moved, code)
    return Location(code, tracking.status_of(anchor, code))


async def follow(view: View, anchor: Anchor) -> Anchor:
    """The anchor as it should be in this snapshot. Its digest stays that of the code it was made for."""
    file = view.files.get(anchor.path)
    if file and file.key == anchor.file_key:
        return replace(anchor, status="current")
    found = await locate(view, anchor)
    code = found.code
    if code is None or (code.file.path, code.symbol) == (anchor.path, anchor.symbol):
        return replace(anchor, status=found.status)
    file_key = code.file.key if found.status == "current" else ""
    moved = replace(anchor, path=code.file.path, symbol=code.symbol, status=found.status, file_key=file_key)
    return replace(moved, sketch=code.sketch, clues=code.clues)


async def _lookalikes(view: View, anchor: Anchor) -> list[Code]:
    if not view.files:
        return []
    corpus = await view.corpus()
    if anchor.symbol:
        named = corpus.files_defining(anchor.symbol.rpartition(".")[2])
    else:
        name = anchor.path.rpartition("/")[2]
        same = (
            f for f in view.files.values() if f.key == anchor.file_key or f.path.rpartition("/")[2] == name
        )
        named = sorted(same, key=lambda file: file.key != anchor.file_key)
    mentions = Counter(file for clue in anchor.clues for file in corpus.files_mentioning(clue))
    hinted = [file for file, count in mentions.most_common(MAX_FILES // 2) if 2 * count >= len(anchor.clues)]
    if anchor.symbol:
        named.sort(key=lambda file: -mentions[file])
    own = [view.files[anchor.path]] if anchor.path in view.files else []
    codes = await _codes(view, list(dict.fromkeys([*own, *hinted, *named]))[:MAX_FILES], anchor)
    return await asyncio.to_thread(tracking.lookalikes, anchor, codes)


async def _codes(view: View, files: Sequence[File], anchor: Anchor) -> list[Code]:
    """The files, or their definitions if that is what the anchor is to."""
    texts = [split_lines(text.decode()) for text in await view.contents.texts(files)]
    if not anchor.symbol:
        return [Code(file, lines, None) for file, lines in zip(files, texts, strict=True)]
    laid_out = zip(files, texts, await view.contents.layouts(files), strict=True)
    return [Code(file, lines, one) for file, lines, layout in laid_out for one in layout.definitions]
