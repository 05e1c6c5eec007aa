"""A diff that a user gives, held to the rules of the index: what is left out of it, and what is blanked."""

from collections.abc import Sequence

from codewell.credentials import blank
from codewell.graph.patches import Patch, read_diff, written
from codewell.indexer.eligibility import Rules, why_dropped, why_plain, why_unread
from codewell.languages.table import language_of_path
from codewell.model.paths import normal_path
from codewell.settings import Settings
from codewell.sources.ignore_files import IGNORE_FILE, IgnoreFile
from codewell.sources.tree import Entry


def left_out(patches: Sequence[Patch], rules: Rules, settings: Settings) -> list[bool]:
    """For each, whether the index has no code of such a file. What the diff itself ignores counts too."""
    added = (_sides(patch)[1] for patch in patches if patch.new_path == IGNORE_FILE)
    rules = rules.plus([IgnoreFile("", text.encode(errors="replace")) for text in added])

    def is_left_out(patch: Patch) -> bool:
        paths = map(normal_path, patch.paths)
        return any(_why_left_out(path, text, rules, settings) for path in paths for text in _sides(patch))

    return [is_left_out(patch) for patch in patches]


def _why_left_out(path: str, text: str, rules: Rules, settings: Settings) -> str | None:
    entry = Entry(path, "", len(text.encode(errors="replace")))
    return (
        why_unread(entry, settings.max_file_kb * 1024, rules)
        or why_plain(path)
        or why_dropped(text, language_of_path(path) or "text")
    )


def blanked(patch: Patch) -> Patch:
    """As the indexed text is, so that it fits."""

    def lines(given: list[str]) -> list[str]:
        return blank("\n".join(given)).split("\n") if given else []

    forward, backward = (
        [hunk._replace(before=lines(hunk.before), after=lines(hunk.after)) for hunk in hunks]
        for hunks in (patch.forward, patch.backward)
    )
    return patch._replace(forward=forward, backward=backward)


def sendable(diff: str, rules: Rules, settings: Settings) -> str:
    """For a server, when no index here has the files. Of one that is left out, only the name is kept."""
    patches, parts = read_diff(diff), []
    for patch, is_left_out in zip(patches, left_out(patches, rules, settings), strict=True):
        is_notebook = "notebook" in map(language_of_path, patch.paths)  # the index keeps none of its output
        parts.append(
            written(patch._replace(is_binary=True) if is_left_out or is_notebook else blanked(patch))
        )
    return "".join(parts)


def _sides(patch: Patch) -> tuple[str, str]:
    """As much of the old text and of the new as it shows."""
    old = "\n".join(line for hunk in patch.forward for line in hunk.before)
    return old, "\n".join(line for hunk in patch.forward for line in hunk.after)
