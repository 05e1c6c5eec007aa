"""A finding, and the places that it is about."""

from typing import Literal, NamedTuple

from codewell.graph import ir
from codewell.graph.files import File, Symbol

Kind = Literal["removed_but_used", "call_no_longer_fits", "signature_changed", "untested"]
Level = Literal["error", "warning"]


class Place(NamedTuple):
    file: File
    number: int  # of a site among the file's expressions

    @property
    def site(self) -> ir.Site:
        site = self.file.expressions[self.number]
        assert isinstance(site, ir.Site)
        return site

    @property
    def line(self) -> int:
        return self.file.line_at(self.site.at)


class Use(NamedTuple):
    file: File  # as it is after the change
    line: int
    reason: str | None = None  # what is wrong there, or why we cannot be sure


class Finding(NamedTuple):
    kind: Kind
    level: Level
    symbol: Symbol
    is_old: bool  # the symbol is of the old side, since the new has none
    message: str
    uses: list[Use]
    signature: str | None = None  # the new one, if it is about that
