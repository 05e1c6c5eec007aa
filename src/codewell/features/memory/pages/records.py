"""Browsing and searching memory, a record with its history, and the notes beside a file."""

import asyncio
from typing import Annotated, Literal

from fastapi import Form, Query, Response
from markupsafe import Markup

from codewell.errors import Conflict
from codewell.features.memory.model.records import Body
from codewell.features.memory.pages.text import difference, markdown, text_difference
from codewell.features.memory.service import anchors, code_notes, deletion, records, search
from codewell.features.memory.service.code_notes import on_file
from codewell.features.memory.service.notes import note_at, note_of, present, shown_versions
from codewell.service.code.files import Browsed
from codewell.service.core import Session
from codewell.web.html import fragment
from codewell.web.links import by_offset, url
from codewell.web.router import Field, page_router, see_other
from codewell.web.visits import SignedIn, Visit

VERSIONS_SHOWN = 20
CODE_CONTEXT_LINES = 10

Skip = Annotated[int, Query(ge=0)]

router = page_router()


@router.get("/memory")
async def browse_memory(
    visit: SignedIn,
    q: str = "",
    kind: str = "",
    project: str = "",
    state: Literal["", "outdated", "flagged", "removed"] = "",
    skip: Skip = 0,
) -> Response:
    session = visit.session
    warnings = await anchors.refresh(session) if state == "outdated" else []
    asked, pager = {"q": q, "kind": kind, "project": project, "state": "" if q.strip() else state}, None
    if q.strip():
        found = await search.search_all_kinds(session, q, kind or None, project or "*", search.PAGE_SIZE)
    else:
        found, total = await search.latest_records(
            session, kind or None, project or None, state or None, skip
        )
        pager = by_offset(skip, search.PAGE_SIZE, total, lambda at: url("/memory", **asked, skip=at))
    shown = await present(session, found.records)
    return visit.render(
        "memory.html",
        asked=asked,
        overview=await search.overview(session),
        notes=shown.notes,
        pager=pager,
        warnings=list(dict.fromkeys(warnings + found.warnings + shown.warnings)),
    )


@router.get("/memory/{record_id}")
async def record_page(
    visit: SignedIn, record_id: str, version: int | None = None, skip: Skip = 0
) -> Response:
    record, versions = await records.history(visit.session, record_id)
    shown = await present(
        visit.session, [record, *(await search.records_below(visit.session, record.id)).records]
    )
    every = shown_versions(versions)
    listed = every[::-1][skip : skip + VERSIONS_SHOWN]
    bodies = [{}, *(one.body for one in every)]
    changes = await asyncio.to_thread(
        lambda: [difference(bodies[one.version - 1], one.body) for one in listed]
    )
    return visit.render(
        "memory_record.html",
        note=shown.notes[0],
        earlier=None if version is None else note_at(record, records.version_of(versions, version)),
        children=shown.notes[1:],
        loss=await deletion.loss(visit.session, record.id) if record.row.state == "flagged" else None,
        history=list(zip(listed, changes, strict=True)),
        pager=by_offset(skip, VERSIONS_SHOWN, len(every), lambda at: url(f"/memory/{record.id}", skip=at)),
        warnings=shown.warnings,
        markdown=markdown,
    )


@router.post("/memory/{record_id}/restore")
async def restore_version(
    visit: SignedIn,
    record_id: str,
    expected: Annotated[int, Form()],
    version: Annotated[int | None, Form()] = None,
) -> Response:
    return see_other(f"/memory/{(await records.restore(visit.session, record_id, version, expected)).id}")


@router.get("/memory/{anchor_id}/review")
async def review_change(visit: SignedIn, anchor_id: str) -> Response:
    return await _review_page(visit, anchor_id)


@router.post("/memory/{anchor_id}/review")
async def still_holds(visit: SignedIn, anchor_id: str, seen: Field) -> Response:
    try:
        return see_other(
            f"/memory/{(await code_notes.confirm_still_holds(visit.session, anchor_id, seen)).id}"
        )
    except Conflict as failure:
        return await _review_page(visit, anchor_id, failure)


async def _review_page(visit: Visit, anchor_id: str, failure: Conflict | None = None) -> Response:
    review, changes = await code_notes.review(visit.session, anchor_id), None
    if review.before:
        texts = review.before.text, review.now.text
        changes = await asyncio.to_thread(text_difference, *texts, CODE_CONTEXT_LINES)
    return visit.render("memory_review.html", failure=failure, review=review, changes=changes)


@router.post("/memory/{record_id}/flag")
async def flag_record(visit: SignedIn, record_id: str) -> Response:
    return see_other(f"/memory/{(await deletion.flag_for_deletion(visit.session, Body, record_id)).id}")


@router.get("/memory/{record_id}/delete")
async def ask_before_deleting(visit: SignedIn, record_id: str) -> Response:
    return await deletion_page(visit, record_id)


@router.post("/memory/{record_id}/delete")
async def delete_record(visit: SignedIn, record_id: str, seen: Field) -> Response:
    try:
        await deletion.confirm(visit.session, Body, record_id, seen)
    except Conflict as failure:
        return await deletion_page(visit, record_id, failure)
    return see_other(url("/memory", state="flagged"))


async def deletion_page(visit: Visit, record_id: str, failure: Conflict | None = None) -> Response:
    """Says what will go. Its form is sent to the address that it was asked for at."""
    note = note_of(await records.get(visit.session, Body, record_id, removed_too=True))
    loss = await deletion.loss(visit.session, record_id)
    going = [note_of(one) for one in loss.below]
    return visit.render("memory_delete.html", failure=failure, note=note, loss=loss, going=going)


async def notes_panel(session: Session, browsed: Browsed) -> Markup | None:
    found = await on_file(session, browsed.snapshot.repo, browsed.snapshot.snapshot_id, browsed.path)
    return fragment("memory_panel.html", found=found, browsed=browsed) if found.notes else None
