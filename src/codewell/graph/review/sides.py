"""The two sides of a change, and what a review reads of either."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from codewell.graph.changes import Change
from codewell.graph.edges import doubt_of
from codewell.graph.files import File, Files, Symbol
from codewell.graph.graph import Graph
from codewell.graph.review.findings import Use
from codewell.graph.review.renames import successors
from codewell.graph.review.syntax import Habits, Question, ReadSyntax, Source, Syntax


@dataclass(eq=False)
class Sides:
    old: Graph
    new: Graph
    paths: Collection[str]  # of the files that differ
    changes: Sequence[Change]
    read_syntax: ReadSyntax
    unread: Mapping[str, str | None] = field(default_factory=dict)  # differ too; with their languages
    pins: Mapping[str, str] = field(default_factory=dict)  # that a repository requires another version of us
    only_others: bool = False  # uses in the changed repository are not wanted
    limits: list[str] = field(default_factory=list)  # those that were met

    def __post_init__(self) -> None:
        self._lines: dict[File, list[str]] = {}
        self._old_lines: dict[str, set[str]] = {}
        self._habits: dict[str, Habits | None] = {}

    @cached_property
    def edited(self) -> list[File]:
        """The files that came or changed, as they are now."""
        return self.new.files.load(sorted(path for path in self.paths if path in self.new.files))

    @cached_property
    def added(self) -> dict[str, list[Symbol]]:
        """By name."""
        by_name: dict[str, list[Symbol]] = {}
        for change in self.changes:
            if change.status == "added":
                by_name.setdefault(change.symbol.definition.name, []).append(change.symbol)
        return by_name

    @cached_property
    def successors(self) -> dict[Symbol, Symbol]:
        return successors(self.changes)

    @cached_property
    def _moved_from(self) -> dict[str, File]:
        """The files that went, by the paths that their symbols came to."""
        pairs = ((was.file, now.file.path) for was, now in self.successors.items())
        return {path: was for was, path in pairs if was.path not in self.new.files}

    def formerly(self, file: File) -> File | None:
        """What an edited file was, at its path or at the one that it moved from."""
        return self.old.files[file.path] if file.path in self.old.files else self._moved_from.get(file.path)

    def graph_of(self, file: File) -> Graph:
        files = self.new.files_of(file.repo)
        return self.new if file.path in files and files[file.path] is file else self.old

    def files_beside(self, file: File) -> Files:
        """Those of its repository, on its side."""
        return self.graph_of(file).files_of(file.repo)

    def afterwards(self, files: Iterable[File]) -> dict[File, File]:
        """Files of the old side, each with what it has become. One that was deleted is left out."""
        by_repo: dict[str, list[File]] = {}
        for file in dict.fromkeys(files):
            if file.path in self.new.files_of(file.repo):
                by_repo.setdefault(file.repo, []).append(file)
        found: dict[File, File] = {}
        for repo, kept in by_repo.items():
            found |= zip(kept, self.new.files_of(repo).load(file.path for file in kept), strict=True)
        return found

    def why_apart(self, user: File, symbol: Symbol) -> str | None:
        """Why another repository's use may be of other code: a rival's, or another version of ours."""
        if user.repo == symbol.file.repo:
            return None
        return doubt_of(symbol, 1, self.new.resolver.of(user).links) or self.pins.get(user.repo)

    def wanted(self, uses: Iterable[Use]) -> list[Use]:
        """One for each line, ours first."""
        own = self.new.files.repo
        by_line: dict[tuple[File, int], Use] = {}
        for use in uses:
            if use.file.repo != own or not self.only_others:
                by_line.setdefault(use[:2], use)
        return sorted(by_line.values(), key=lambda u: (u.file.repo != own, u.file.repo, u.file.path, u.line))

    def is_edited(self, file: File) -> bool:
        return file.path in self.paths and file.repo == self.new.files.repo

    def lines(self, file: File) -> list[str]:
        if file not in self._lines:
            self.read([file])
        return self._lines[file]

    def read(self, files: Iterable[File]) -> None:
        """Fetches their texts in one batch."""
        by_home: dict[Files, list[File]] = {}
        for file in dict.fromkeys(files):
            if file not in self._lines:
                by_home.setdefault(self.files_beside(file), []).append(file)
        for home, wanted in by_home.items():
            texts = home.reader.texts([file.path for file in wanted])
            self._lines |= {file: texts[file.path].split("\n") for file in wanted}

    def text(self, symbol: Symbol) -> str:
        found = symbol.definition
        return "\n".join(self.lines(symbol.file)[found.start_line - 1 : found.end_line])

    def is_written_anew(self, file: File, first: int, last: int) -> bool:
        """Whether the change wrote any of these lines of the new side."""
        if not self.is_edited(file):
            return False
        if file.path not in self._old_lines:
            was = self.lines(former) if (former := self.formerly(file)) else []
            self._old_lines[file.path] = {line.strip() for line in was}
        return any(
            line.strip() not in self._old_lines[file.path] for line in self.lines(file)[first - 1 : last]
        )

    def habits(self, file: File) -> Habits | None:
        """None if too little is known of its language to be sure of anything."""
        language = file.language
        if language.name not in self._habits:
            self._habits[language.name] = language.review() if language.review and file.is_deep else None
        return self._habits[language.name]

    def may_stand_in(self, file: File) -> bool:
        """Whether it may define what a library has too."""
        pattern = (self.habits(file) or Habits()).stand_ins
        return bool(pattern and re.search(pattern, self.text(Symbol(file, -1)), re.MULTILINE))

    def syntax(self, questions: Mapping[File, Question]) -> dict[File, Syntax]:
        """Of those files that could be read."""
        files = [file for file in questions if self.habits(file)]
        self.read(files)
        sources = [Source(file.language.name, "\n".join(self.lines(file)), questions[file]) for file in files]
        answers = self.read_syntax(sources) if sources else []
        return {file: answer for file, answer in zip(files, answers, strict=True) if answer}


def question_for(questions: dict[File, Question], file: File) -> Question:
    return questions.setdefault(file, Question([], []))
