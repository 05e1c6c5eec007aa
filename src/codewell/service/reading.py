"""Reading indexed text."""

from codewell.errors import InvalidInput
from codewell.model.answers import FileAnswer, FileRequest
from codewell.model.code import split_lines
from codewell.service.core import Session
from codewell.service.opening import open_snapshots
from codewell.service.places import find_symbol, find_target, split_target


async def read(session: Session, request: FileRequest) -> FileAnswer:
    """`path` may carry lines, as in `app.py:10-20`; if no file has that name, it is tried as a symbol."""
    if not request.path and not request.symbol:
        raise InvalidInput("give a path or a symbol to read")
    opening = await open_snapshots(session, request.repo, request.ref)
    first = last = None
    if request.symbol:
        symbol = f"{request.path}:{request.symbol}" if request.path else request.symbol
        place = await find_symbol(opening.opened, symbol)
    else:
        path, first, last = split_target(request.path or "")
        place = await find_target(opening.opened, path, plain=True)
    if place.definition:
        first, last = place.definition.doc_line, place.definition.end_line
    [text] = await session.core.hot.contents.texts([place.file])
    lines = split_lines(text.decode())
    first = next(line for line in (request.start_line, first, 1) if line is not None)
    last = next(line for line in (request.end_line, last, len(lines)) if line is not None)
    if not 1 <= first <= min(last, len(lines)):
        raise InvalidInput(
            f"lines {first} to {last} are not in {place.file.path}, which has 1 to {len(lines)}"
        )
    return FileAnswer(
        repo=place.opened.repo.name,
        file_path=place.file.path,
        language=place.file.language,
        symbol=place.definition.qualified if place.definition else None,
        start_line=first,
        end_line=min(last, len(lines)),
        total_lines=len(lines),
        content="\n".join(lines[first - 1 : last]),
        snapshots=[place.opened.info],
        warnings=opening.warnings,
    )
