"""A kind of record is declared as the struct of its body, in a module of `kinds`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, ClassVar, Generic, Literal, TypeVar

import msgspec

from codewell.errors import InvalidInput, TooLarge
from codewell.features.memory.model import kinds
from codewell.features.memory.store.rows import Row

MAX_BODY_BYTES = 1_000_000

# Who may write, among those who may read. `keeper` is the record's own person, or an owner.
Writers = Literal["anyone", "keeper", "owners", "owners and agents", "codewell"]


class Body(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Stored as JSON, so a field is never renamed, and a new one has a default."""

    kind: ClassVar[str]
    facets: ClassVar[dict[str, str]] = {}  # which fields fill the columns `type`, `subject` and `status`
    searched: ClassVar[tuple[str, ...]] = ()  # the fields that search reads; the first is the title
    embedded: ClassVar[bool] = True  # False for a kind that is found by its words alone
    writers: ClassVar[Writers] = "anyone"
    fixed: ClassVar[bool] = False  # written once; it can be deleted, but not edited
    anchorable: ClassVar[bool] = True
    internal: ClassVar[bool] = False  # bookkeeping, which is not browsed

    def check(self) -> None:
        """Raises `InvalidInput` if this may not be stored."""

    def labels(self) -> set[str]:
        """What a reader must hold, beyond what the record's scope and parent ask."""
        return set()

    def keeper(self) -> str | None:
        """Whose it is, if not its first author's."""
        return None

    def search_text(self) -> str:
        """What search reads. A record without any is never found, embedded or previewed."""
        return "\n".join(text for name in self.searched for text in _strings(getattr(self, name)))

    def facet(self, column: str) -> str | None:
        value: str | None = getattr(self, self.facets[column]) if column in self.facets else None
        return value


class Remark(msgspec.Struct, frozen=True):
    """A line added to a record, which keeps its own author."""

    text: str
    author: str
    at: str


B = TypeVar("B", bound=Body, covariant=True)


@dataclass(frozen=True)
class Record(Generic[B]):
    row: Row
    body: B

    @property
    def id(self) -> str:
        return self.row.id


@cache
def all_kinds() -> dict[str, type[Body]]:
    declared = (
        value for name in kinds.MODULES for value in vars(import_module(f".{name}", kinds.__name__)).values()
    )
    bodies = (value for value in declared if isinstance(value, type) and issubclass(value, Body))
    return dict(sorted((body.kind, body) for body in set(bodies) if hasattr(body, "kind")))


def browsable_kinds() -> dict[str, type[Body]]:
    return {name: kind for name, kind in all_kinds().items() if not kind.internal}


def kind_named(name: str, *, internal_too: bool = True) -> type[Body]:
    if name not in (all_kinds() if internal_too else browsable_kinds()):
        raise InvalidInput(f"there is no kind {name[:80]!r}; the kinds are {', '.join(browsable_kinds())}")
    return all_kinds()[name]


def decode(kind: type[B], body: str) -> B:
    return msgspec.json.decode(body, type=kind)


def opened(row: Row) -> Record[Any]:
    return Record(row, decode(kind_named(row.kind), row.body))


def encode(body: Body) -> str:
    """Checks it too, since a struct takes any value when it is made."""
    try:
        encoded = msgspec.json.encode(body)
        decode(type(body), encoded.decode()).check()
    except UnicodeEncodeError:
        raise InvalidInput("the text holds half of a surrogate pair; send valid Unicode") from None
    except msgspec.ValidationError as error:
        raise InvalidInput(f"this is not a valid {body.kind}: {error}") from None
    if len(encoded) > MAX_BODY_BYTES:
        raise TooLarge(f"a record holds {MAX_BODY_BYTES:,} bytes at most, and this is {len(encoded):,}")
    return encoded.decode()


def require(body: Body, *fields: str, why: str = "") -> None:
    if missing := [name for name in fields if not "".join(_strings(getattr(body, name))).strip()]:
        raise InvalidInput(f"{why or f'a {body.kind}'.replace('_', ' ')} needs {' and '.join(missing)}")


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield from [value] if value else []
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
    elif isinstance(value, dict):
        yield from (f"{name}: {item}" for name, item in value.items())
    elif isinstance(value, msgspec.Struct):
        yield from _strings(getattr(value, value.__struct_fields__[0]))
