"""The view of a file or a folder, and the parts that it loads later."""

import asyncio

from fastapi import Response
from markupsafe import Markup

from codewell.model.code import split_lines
from codewell.model.graph import OutlineRequest
from codewell.service.code.files import Browsed, browse, files_named
from codewell.service.code.outline import outline
from codewell.service.graph.edges import file_links
from codewell.web.highlighting import highlighted
from codewell.web.names import linked_names
from codewell.web.router import page_router
from codewell.web.visits import SignedIn, Visit, site_of

router = page_router()

MAX_LINKED_LINES = 20_000
MAPPED = 12  # of a folder's symbols


@router.get("/code")
async def file_or_folder(visit: SignedIn, repo: str = "", ref: str = "", path: str = "") -> Response:
    browsed = await browse(visit.session, repo, ref, path)
    place = {"browsed": browsed, "repo": browsed.snapshot.repo, "ref": ref}
    if not browsed.file:
        return visit.render("folder.html", failure=None, **place)
    text, language = "\n".join(split_lines(browsed.text)), browsed.file.language
    snapshot = browsed.snapshot
    names = {}
    if text.count("\n") < MAX_LINKED_LINES:
        uses = await file_links(visit.session, snapshot.repo, snapshot.snapshot_id, browsed.path)
        names = await asyncio.to_thread(linked_names, browsed, uses, ref)
    else:
        browsed.warnings.append(f"this file has over {MAX_LINKED_LINES:,} lines, so its names are not links")
    panels = await _panels(visit, browsed)

    def page() -> Response:
        lines = highlighted(text, language, names)
        return visit.render("file.html", failure=None, lines=lines, panels=panels, **place)

    return await asyncio.to_thread(page)


@router.get("/code/branch")
async def branch_of_tree(visit: SignedIn, repo: str, path: str, ref: str = "") -> Response:
    """A folder's entries, for the tree to unfold."""
    return visit.render("branch.html", browsed=await browse(visit.session, repo, ref, path), ref=ref)


@router.get("/code/find")
async def find_files(visit: SignedIn, repo: str, q: str = "", ref: str = "") -> Response:
    return visit.render(
        "found.html", paths=await files_named(visit.session, repo, ref, q), repo=repo, ref=ref
    )


@router.get("/code/map")
async def folder_map(visit: SignedIn, repo: str, path: str = "", ref: str = "") -> Response:
    answer = await outline(visit.session, OutlineRequest(path, repo, ref))
    most_used = sorted((one for one in answer.symbols if one.users), key=lambda one: -(one.users or 0))
    partial = [warning for warning in answer.warnings if warning.startswith("uses were counted")]
    return visit.render("map.html", symbols=most_used[:MAPPED], warnings=partial, repo=answer.repo, ref=ref)


async def _panels(visit: Visit, browsed: Browsed) -> list[Markup]:
    makers = site_of(visit.request).file_panels
    return [panel for make in makers if (panel := await make(visit.session, browsed))]
