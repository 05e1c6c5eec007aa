"""Who uses a symbol. Only the files that mention one of its names are read, and only those sites resolved."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from codewell.graph import ir
from codewell.graph.edges import (
    BY_NAME,
    BY_TEXT,
    DISPATCH,
    KIND_OF_ROLE,
    NOT_FOLLOWED,
    Edge,
    Hop,
    Unknown,
    doubt_of,
    in_order,
    lost_imports,
)
from codewell.graph.files import PACKAGE, File, Files, Symbol, closeness, nearest
from codewell.graph.hierarchy import Hierarchy
from codewell.graph.resolve.resolver import Resolver
from codewell.model.code import VALUE_KINDS

MAX_FILES = 1500  # in each repository
MAX_SITES = 20_000
MAX_GUESSES = 50  # if the name is shared; a name with one definition may have MAX_SITES
MAX_MENTIONING = 200  # files whose text is searched

_COMMENT = re.compile(r"\s*(?://|/\*|\*[ /]|\*$|#[ !#]|#$|--)")

Paths = dict[Files, set[str]]  # in each repository


class Users:
    """One search for the edges that end at a symbol."""

    def __init__(self, repos: Sequence[Resolver], hierarchy: Hierarchy, symbol: Symbol) -> None:
        """`repos` are those to look in."""
        self._repos, self._hierarchy, self._symbol = repos, hierarchy, symbol
        self._resolver = repos[0].of(symbol.file)
        self._files, self._name = self._resolver.files, symbol.definition.name
        self._language, self._is_deep = symbol.file.language, symbol.file.is_deep
        self._family = self._files.table.family(self._language)
        self._overridden = hierarchy.overridden(symbol)
        self._edges: list[Edge] = []
        self._guesses: list[Edge] = []
        self._unknown: list[Unknown] = []  # the sites of those guesses
        self._unused: str | None = None
        self._limits: list[str] = []
        self._remarks: list[str] = []
        self._searched: dict[File, set[str]] = {}
        self._loaded = Counter[Files]()
        self._sites_left = MAX_SITES

    def find(self) -> Hop:
        if self._symbol.number < 0:
            self._find_importers()
            if self._language.is_component:
                self._follow(*self._users_of_export(self._symbol.file, ir.DEFAULT_EXPORT))
        elif self._symbol.definition.kind != "test":
            self._find_users()
        if self._sites_left < 0:
            self._limits.append(f"only the nearest {MAX_SITES:,} uses of {self._name} were checked")
        if broken := [file.path for file in self._searched if not file.facts.is_complete]:
            self._limits.append(NOT_FOLLOWED.format(broken[0]))
        looked_in = tuple(repo.files.repo for repo in self._repos)
        limits, remarks = list(dict.fromkeys(self._limits)), self._remarks + lost_imports(self._unknown)
        return Hop(in_order(self._edges), limits, remarks, self._unknown, looked_in, self._unused)

    def _find_users(self) -> None:
        symbol, names = self._symbol, {self._name}
        is_constructor = self._hierarchy.is_constructor(symbol)
        mentioning = {self._files: set[str]()} if self._is_private() else self._mentioning(self._name)
        mentioning.setdefault(self._files, set()).add(symbol.file.path)
        if is_constructor and self._is_deep:
            names.add(self._resolver.rules_of(symbol.file).constructor)  # what `super(…)` names
        self._follow(names, mentioning)
        self._add_guesses(mentioning[self._files], is_constructor)

    def _follow(self, names: set[str], paths: Paths) -> None:
        """Searches those files for those names, and then wherever the symbol goes by another."""
        symbol, pending = self._symbol, [(names, paths)]
        if self._is_deep:
            rules = self._resolver.rules_of(symbol.file)
            pending += [({name}, self._mentioning(name)) for name in sorted(rules.other_names(symbol))]
            for language, others in rules.names_by_language(symbol).items():
                pending += [({name}, self._mentioning(name, language)) for name in sorted(others)]
        exported = set[tuple[str, File | None]]()
        while pending:
            names, paths = pending.pop()
            for file in self._load(paths):
                for name in self._search(file, names):
                    key = (name, file if name in ir.MODULE_NAMES else None)
                    if key not in exported:
                        exported.add(key)
                        pending.append(self._users_of_export(file, name))

    def _users_of_export(self, file: File, name: str) -> tuple[set[str], Paths]:
        """The names to look for, and the files to look in."""
        if name in ir.MODULE_NAMES:
            return set(ir.MODULE_NAMES), self._likely_importers(file)
        return {name}, self._mentioning(name)

    def _mentioning(self, name: str, language: str = "") -> Paths:
        return {
            files: {
                path
                for path in files.reader.files_mentioning(name)
                if language in ("", files.languages[path])
            }
            for files in (repo.files for repo in self._repos)
        }

    def _likely_importers(self, file: File) -> Paths:
        """Another repository may import a project's main file by the project's name."""
        if not file.is_deep:
            return self._mentioning(file.language.naming.import_word(file.path))
        found = {}
        for repo in self._repos:
            found[repo.files] = paths = repo.rules[file.language.name].likely_importers(file)
            for alias in {link.alias for link in repo.links if link.provider == file.repo}:
                paths.update(repo.files.reader.files_mentioning(alias.rpartition("/")[2]))
        return found

    def _is_private(self) -> bool:
        """Whether the search for its users can stay in its file."""
        signature = self._symbol.definition.signature
        return not self._is_deep and signature.startswith(self._language.naming.private_prefixes)

    def _load(self, paths: Paths) -> list[File]:
        loaded = []
        for files, candidates in paths.items():
            wanted = [path for path in candidates if files.languages[path] in self._family]
            room = max(MAX_FILES - self._loaded[files], 0)
            chosen = nearest(wanted, self._symbol.file.path, len(wanted))
            if len(wanted) > room:
                aware = set(files.reader.files_mentioning(self._context))
                chosen.sort(key=lambda path: path not in aware)
                where = "" if files is self._files else f" of {files.repo}"
                self._limits.append(
                    f"{len(wanted):,} files{where} may mention {self._name}; "
                    f"only the nearest {MAX_FILES:,} were read, first those that name {self._context}"
                )
            found = files.load(chosen[:room])
            self._loaded[files] += sum(file not in self._searched for file in found)
            loaded += found
        return loaded

    def _search(self, file: File, names: set[str]) -> list[str]:
        """Checks the sites with these names or renamings of them. Returns the new names that it exports."""
        searched, exported = self._searched.setdefault(file, set()), []
        pending = sorted(names)
        while pending:
            if (name := pending.pop()) in searched:
                continue
            searched.add(name)
            for index, site in file.sites_named.get(name, ()):
                self._sites_left -= 1
                if self._sites_left >= 0:
                    self._check(file, index, site)
            if not file.is_deep:
                continue
            pending += self._resolver.rules_of(file).spellings(file, name)
            for renaming in file.renamings.get(name, ()):
                pending.append(renaming.name)
                if self._is_export(file, renaming.scope, renaming.binding):
                    exported.append(renaming.name)
        return exported

    def _is_export(self, file: File, scope: int, binding: ir.Binding) -> bool:
        is_visible = scope == file.facts.exports or (
            scope and file.scopes[scope].kind in (ir.Kind.MODULE, ir.Kind.OBJECT)
        )
        return bool(is_visible and binding.is_alias) and self._symbol in self._resolver.meaning(file, binding)

    def _check(self, file: File, index: int, site: ir.Site) -> None:
        symbol, line = self._symbol, file.line_at(site.at)
        targets = self._resolver.targets(file, index)
        edge = Edge(KIND_OF_ROLE[site.role], file.symbol_at(line), symbol, line)
        if targets is None:
            if site.name == self._name and not isinstance(site, ir.Import) and self._may_mean_it(file, site):
                self._guesses.append(edge._replace(doubt=BY_NAME))
                self._unknown.append(Unknown(file, site))
        elif symbol in targets:
            if not is_own_declaration(edge):
                self._edges.append(edge._replace(doubt=self._doubt(file, symbol, len(targets))))
        elif not _is_on_super(file, site):
            for base in targets:
                if base in self._overridden or self._hierarchy.satisfies(symbol, base):
                    self._edges.append(edge._replace(doubt=DISPATCH.format(base.definition.qualified)))

    def _doubt(self, user: File, target: Symbol, among: int) -> str | None:
        return doubt_of(target, among, self._resolver.of(user).links)

    def _may_mean_it(self, file: File, site: ir.Name | ir.Member) -> bool:
        definition = self._symbol.definition
        if file.language.naming.members_are_fields:
            return isinstance(site, ir.Member) == (definition.kind == "field")
        if not file.is_deep or site.role == ir.IMPORT:
            return True
        is_member = definition.kind in ("method", "field") or "." in definition.qualified
        if isinstance(site, ir.Name):
            naming, home = self._language.naming, self._symbol.file
            if file is not home and naming.is_hidden(home.path, definition):
                return False
            in_namespace = naming.modules_are_namespaces and self._symbol.parent.definition.kind == "module"
            rules = self._resolver.rules_of(file)
            is_in_reach = in_namespace or not is_member or (rules.sees_members and site.role == ir.CALL)
            return is_in_reach and rules.may_mean(site, self._symbol)
        is_nested = (
            self._symbol.parent.definition.kind in ("function", "method") and definition.kind == "function"
        )
        receiver = file.expressions[site.of]
        if self._needs_its_class:
            return _may_be_class(receiver, self._context)
        is_imported = isinstance(receiver, ir.Name) and any(
            b.is_alias for b in file.scopes[0].names.get(receiver.name, ())
        )
        return (is_member and not is_nested) or is_imported

    def _add_guesses(self, mentioning: set[str], is_constructor: bool) -> None:
        symbol, languages = self._symbol, self._files.languages
        is_used = is_constructor or any(edge.kind != "imports" and not edge.doubt for edge in self._edges)
        unparsed = set(self._language.embedded_in.split())
        if not self._is_deep and not is_constructor:
            unparsed |= self._family  # only their calls are sites
        if not is_used:
            rows = map(self._files.language_of, mentioning)
            unparsed = {row.name for row in rows if row.content not in ("documentation", "prose")}
        paths = [
            path for path in mentioning if languages[path] in unparsed and not path.endswith("lock.json")
        ]
        if len(paths) > MAX_MENTIONING:
            self._limits.append(
                f"the text of only the nearest {MAX_MENTIONING} of {len(paths):,} files "
                f"was searched for {self._name}"
            )
        guesses = self._ranked(self._guesses)
        if paths:
            guesses += _mentions(self._files, symbol, paths, quoted_in=self._quoting_languages())
        # One definition may be in two files: its own and its header.
        is_unique = not self._is_deep and len(self._files.reader.files_defining(self._name)) <= 2
        if len(guesses) > (room := MAX_SITES if is_unique else MAX_GUESSES):
            self._limits.append(
                f"{len(guesses) - room:,} less likely uses of the name {self._name} are not listed"
            )
        self._edges += guesses[:room]
        self._edges += self._overrides()
        if not self._is_deep:
            self._remarks.append(f"in {self._language.name}, uses from other files are matched by name alone")
        elif not is_used:
            self._unused = self._why_unused()

    def _quoting_languages(self) -> set[str]:
        """Other languages' code can only name the symbol in a string."""
        code = {file.language.name for file in self._searched} | set(self._resolver.rules)
        return code if self._is_deep else code - self._family

    @cached_property
    def _needs_its_class(self) -> bool:
        return self._is_deep and self._resolver.rules_of(self._symbol.file).needs_its_class(self._symbol)

    @cached_property
    def _context(self) -> str:
        """The name of the symbol's type or module."""
        holder, path = self._hierarchy.holder(self._symbol), self._symbol.file.path
        return holder.definition.name if holder.number >= 0 else path.rpartition("/")[2].partition(".")[0]

    def _ranked(self, guesses: list[Edge]) -> list[Edge]:
        """First those in files that name the symbol's type or module, then the nearest."""
        path = self._symbol.file.path
        mentioning = self._mentioning(self._context) if guesses else {}
        aware = {(files.repo, one) for files, paths in mentioning.items() for one in paths}

        def rank(guess: Edge) -> tuple[bool, bool, int, str, str, int]:
            file = guess.file
            is_unaware, is_elsewhere = (file.repo, file.path) not in aware, file.repo != self._files.repo
            return is_unaware, is_elsewhere, -closeness(file.path, path), file.repo, file.path, guess.line

        return sorted(guesses, key=rank)

    def _overrides(self) -> list[Edge]:
        symbol, hierarchy = self._symbol, self._hierarchy
        if not hierarchy.is_method(symbol):
            return []
        edges = []
        for other in (other for file in self._searched for other in file.named.get(self._name, ())):
            if other == symbol:
                continue
            edge = Edge("inherits", other, symbol, other.definition.start_line)
            if symbol in hierarchy.overridden(other):
                edges.append(edge)
            elif hierarchy.satisfies(other, symbol):
                edges.append(edge._replace(doubt="has the interface's methods"))
        return edges

    def _why_unused(self) -> str:
        symbol = self._symbol
        if self._overridden or self._hierarchy.has_foreign_base(symbol):
            how = "through a base class or interface"
        elif self._resolver.rules_of(symbol.file).is_called_implicitly(self._name):
            how = "by the language itself"
        else:
            how = "by dynamic dispatch, through a decorator or a name in a string, or from code not looked in"
        return f"no use of {self._name} could be resolved; it may still be reached {how}"

    def _find_importers(self) -> None:
        file = self._symbol.file
        paths = self._likely_importers(file)
        paths.get(self._files, set()).discard(file.path)
        for user in self._load(paths):
            for index, site in user.sites:
                if site.role != ir.IMPORT:
                    continue
                if user.is_deep and not self._resolver.rules_of(user).may_import(site, file):
                    continue
                if any(_stands_for(target, file) for target in self._resolver.targets(user, index) or ()):
                    line = user.line_at(site.at)
                    doubt = self._doubt(user, self._symbol, 1) if self._is_deep else BY_NAME
                    self._edges.append(Edge("imports", user.symbol_at(line), self._symbol, line, doubt))


def _mentions(files: Files, symbol: Symbol, paths: Iterable[str], *, quoted_in: set[str]) -> list[Edge]:
    """Where the name appears in text that no site explains: strings, templates, configuration.

    In the languages `quoted_in`, whose sites are all known, only a mention in a string counts.
    """
    name = symbol.definition.name
    escaped = re.escape(name)
    word = re.compile(rf"{escaped}(?<![\w$]{escaped})(?![\w$])")  # a search is fast if it starts with letters
    quoted = re.compile(rf"""["'`][\w.:/#-]{{0,200}}{word.pattern}["'`(]""")
    chosen = nearest(paths, symbol.file.path, MAX_MENTIONING)
    texts = files.reader.texts(chosen)
    lines = {
        path: [
            (number, line)
            for number, line in _lines_with(word, texts[path])
            if (files.languages[path] not in quoted_in or quoted.search(line)) and not _COMMENT.match(line)
        ]
        for path in chosen
    }
    edges = []
    for file in files.load(path for path in chosen if lines[path]):
        if name in (file.facts.public or ()):
            continue
        explained = {file.line_at(site.at) for _, site in file.sites_named.get(name, ())}
        declared = {found.signature for found in file.definitions if found.name == name}
        for number, line in lines[file.path]:
            text = " ".join(line.split()).rstrip("{:;, ")
            if number not in explained and not any(text in one or one in text for one in declared):
                edges.append(Edge("references", file.symbol_at(number), symbol, number, BY_TEXT))
    return edges


def _lines_with(word: re.Pattern[str], text: str) -> Iterator[tuple[int, str]]:
    """Each with its number."""
    number, end = 1, 0
    while match := word.search(text, end):
        start = text.rfind("\n", 0, match.start()) + 1
        number += text.count("\n", end, start)
        end = text.find("\n", match.end())
        end = len(text) if end < 0 else end
        yield number, text[start:end]
        if end == len(text):
            return


def _stands_for(imported: Symbol, file: File) -> bool:
    is_its_package = imported.file.language is PACKAGE and imported.file.path == (file.folder or ".")
    return imported.file is file or (is_its_package and imported.file.repo == file.repo)


def is_own_declaration(edge: Edge) -> bool:
    """The `self.x = …` that defines a field is no use of it."""
    target = edge.target.definition
    return (
        target.kind in VALUE_KINDS and edge.source.file is edge.target.file and edge.line == target.start_line
    )


def _is_on_super(file: File, site: ir.Site) -> bool:
    receiver = file.expressions[site.of] if isinstance(site, ir.Member) else None
    return isinstance(receiver, ir.Derived) and receiver.step == ir.Step.SUPER


def _may_be_class(receiver: ir.AnyExpression, name: str) -> bool:
    if isinstance(receiver, ir.Name | ir.Member):
        return receiver.name == name
    is_computed = isinstance(receiver, ir.Derived) and receiver.step == ir.Step.CLASS
    return is_computed or isinstance(receiver, ir.Receiver)
