"""The one rule for what may be stored and served: which files are left out, and why.

Whatever reads a repository asks here, be it the indexer, a diff or a live read. Text that passes
then goes through `credentials.blank`.
"""

import hashlib
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

from codewell.credentials import is_credential_file
from codewell.errors import InvalidInput
from codewell.languages.table import has_grammar
from codewell.model.code import split_lines
from codewell.model.paths import ignore_rules
from codewell.sources.decoding import decode
from codewell.sources.ignore_files import IGNORE_FILE, IgnoreFile
from codewell.sources.tree import NOTEBOOK_ALLOWANCE, Entry

BINARY, MINIFIED = "binary", "minified"

_BINARY_NAME = re.compile(
    r".*\.(png|jpe?g|gif|webp|ico|pdf|zip|gz|jar|woff2?|ttf|otf|eot|mp[34]|so|dll|exe|pyc)"
)
_LOCK_NAME = re.compile(
    r".*\.lock[b]?|.*[.-]lock\.(json|ya?ml|hcl)|npm-shrinkwrap\.json|go\.(work\.)?sum|package\.resolved"
    r"|.*\.lockfile"
)
_MINIFIED_NAME = re.compile(r".*[.-]min\.(js|mjs|css)|.*\.(js|mjs|css)\.map")
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?s:.{0,200}?)[A-Za-z0-9+/]{60}")
_MINIFIABLE = {"javascript", "typescript", "css", "json", "html", "xml"}
_LONG_LINE = 1000


@dataclass(frozen=True)
class Rules:
    ignore_files: frozenset[IgnoreFile]
    encodings: list[str]

    @property
    def digest(self) -> str:
        listed = repr(sorted(map(tuple, self.ignore_files))).encode()
        return hashlib.sha256(listed).hexdigest()[:16] if self.ignore_files else ""

    def plus(self, more: Collection[IgnoreFile]) -> "Rules":
        return Rules(self.ignore_files.union(more), self.encodings)

    def why_withheld(self, path: str) -> str | None:
        if any(matches(prefix + path) for prefix, matches in self._patterns):
            return f"listed in {IGNORE_FILE}"
        return "looks like a secret" if is_credential_file(path) else None

    @cached_property
    def _patterns(self) -> list[tuple[str, Callable[[str], bool]]]:
        patterns = []
        for prefix, data in self.ignore_files:
            text, _ = decode(data, self.encodings)
            try:
                if text is None:
                    raise InvalidInput("it is not text")
                patterns.append((prefix, ignore_rules(split_lines(text))))
            except InvalidInput as error:
                raise InvalidInput(f"{IGNORE_FILE}: {error}") from None
        return patterns


def why_unread(entry: Entry, max_bytes: int, rules: Rules) -> str | None:
    if not entry.path.isascii() and any("\ud800" <= letter <= "\udfff" for letter in entry.path):
        return "its name is not UTF-8"
    if reason := rules.why_withheld(entry.path):
        return reason
    name = entry.path.rpartition("/")[2].lower()
    if _BINARY_NAME.fullmatch(name):
        return BINARY
    is_bulky = name.endswith(".ipynb") or _LOCK_NAME.fullmatch(name)
    limit = max_bytes * NOTEBOOK_ALLOWANCE if is_bulky else max_bytes
    return f"larger than {limit // 1024:,} kB (CODEWELL_MAX_FILE_KB)" if entry.size > limit else None


def why_dropped(text: str, language: str) -> str | None:
    """For text that has been read, and must not be kept. In source code, a key is only blanked."""
    if text.startswith("version https://git-lfs.github.com/spec/"):
        return "stored in Git LFS"
    if "PRIVATE KEY" in text and not has_grammar(language) and _PRIVATE_KEY.search(text):
        return "holds a private key"
    return None


def why_plain(path: str) -> str | None:
    """A plain file can be read, and found by exact search, but is neither ranked nor embedded."""
    name = path.rpartition("/")[2].lower()
    if _LOCK_NAME.fullmatch(name):
        return "lock file"
    return MINIFIED if _MINIFIED_NAME.fullmatch(name) else None


def is_minified(text: str, language: str) -> bool:
    if language not in _MINIFIABLE or len(text) <= 2 * _LONG_LINE:
        return False
    return sum(len(line) for line in split_lines(text) if len(line) > _LONG_LINE) > 0.9 * len(text)
