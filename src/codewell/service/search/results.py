"""Turns places in files into the results that a caller sees."""

from bisect import bisect_right
from collections.abc import Mapping

from codewell.model.answers import SearchResult, SignalValue, Span, StackFrame
from codewell.model.code import Layout, split_lines
from codewell.model.index import File
from codewell.search.corpus import Corpus
from codewell.search.evidence import Evidence
from codewell.search.lines import matched_lines
from codewell.search.ranking import Hit
from codewell.service.core import Core
from codewell.service.repos.snapshots import Opened

MAX_FRAME_CHARS = 500


def term_weights(evidence: Evidence) -> dict[int, float]:
    """What each of the query's terms is worth to a line that has it."""
    return dict(zip(evidence.query.terms.values, evidence.shares().tolist(), strict=True))


async def results_of(
    core: Core,
    opened: list[Opened],
    corpus: Corpus,
    hits: list[Hit],
    weights: Mapping[int, float],
    *,
    explain: bool = False,
) -> list[SearchResult]:
    files = [corpus.files[hit.file] for hit in hits]
    texts, layouts = await core.cache.contents.texts_and_layouts(files)
    results = []
    for hit, file, text, layout in zip(hits, files, texts, layouts, strict=True):
        (first, last), *others = (corpus.lines[chunk].tolist() for chunk in hit.chunks)
        signals = [
            SignalValue(name, round(value, 4), weight) for name, (value, weight) in hit.signals.items()
        ]
        lines = text.split(b"\n", last)[first - 1 : last]
        matched = [line for line in hit.frame_lines if first <= line <= last]
        matched += [first + index for index in matched_lines(lines, weights)]
        results.append(
            result_at(
                opened[corpus.shelf_of[hit.file]].repo.name,
                file,
                layout,
                Span(first, last, symbol_at(layout, first)),
                b"\n".join(lines).decode(),
                list(dict.fromkeys(matched)),
                score=hit.score,
                other_spans=[Span(a, b, symbol_at(layout, a)) for a, b in others],
                reason=hit.reason,
                explanation=signals if explain else None,
                frames=_frames(hit.frame_lines, text, layout),
            )
        )
    return results


def _frames(numbers: list[int], text: bytes, layout: Layout) -> list[StackFrame]:
    lines = split_lines(text.decode()) if numbers else []
    return [
        StackFrame(number, symbol_at(layout, number), lines[number - 1][:MAX_FRAME_CHARS])
        if 1 <= number <= len(lines)
        else StackFrame(number, None, None)
        for number in numbers
    ]


def result_at(
    repo: str,
    file: File,
    layout: Layout,
    span: Span,
    content: str,
    matched: list[int],
    *,
    score: float = 1.0,
    other_spans: list[Span] | None = None,
    reason: str | None = None,
    explanation: list[SignalValue] | None = None,
    frames: list[StackFrame] | None = None,
) -> SearchResult:
    owners = (d for d in layout.definitions if d.qualified == span.symbol and d.end_line >= span.start_line)
    owner = next(owners, None)
    stem, _, extension = file.path.rpartition("/")[2].rpartition(".")
    return SearchResult(
        repo=repo,
        file_path=file.path,
        file_type=extension.lower() if stem else file.language,
        language=file.language,
        chunk_index=_chunk_index(layout, span.start_line),
        start_line=span.start_line,
        end_line=span.end_line,
        symbol=span.symbol,
        signature=owner.signature if owner else None,
        score=score,
        content=content,
        other_spans=other_spans or [],
        reason=reason,
        explanation=explanation,
        frames=frames or [],
        matched_lines=matched,
    )


def symbol_at(layout: Layout, line: int) -> str | None:
    return layout.chunks[_chunk_index(layout, line)].symbol


def _chunk_index(layout: Layout, line: int) -> int:
    return max(bisect_right(layout.chunks, line, key=lambda chunk: chunk.start_line) - 1, 0)
