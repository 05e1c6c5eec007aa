"""A record: the row that is stored, and its body, whose struct declares its kind. Times are Unix seconds."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Struct, structs

from codewell.errors import InvalidInput, TooLarge

# A flagged record awaits an owner's confirmation and still shows. A removed one shows only in its history.
State = Literal["live", "flagged", "removed"]
SHOWING: tuple[State, ...] = ("live", "flagged")

TEAM = "team"  # the other scopes are `project:NAME`, `person:NAME` and `agent:NAME`
MAX_BODY_BYTES = 1_000_000

# Who may write, among those who may read. `keeper` is the record's own person, or an owner.
Writers = Literal["anyone", "keeper", "owners", "owners and agents", "codewell"]


class Version(Struct, frozen=True, gc=False):
    version: int
    state: State
    author: str
    written_at: float
    change_note: str | None
    body: str  # JSON


class Row(Struct, frozen=True, gc=False):
    """A record, with its latest version."""

    id: str
    kind: str
    scope: str
    key: str
    parent: str | None
    audience: str  # see `codewell.features.memory.service.clearance`
    type: str | None  # these three are copied from the body, to filter by
    subject: str | None
    status: str | None
    created_by: str
    created_at: float
    version: int
    state: State
    author: str
    written_at: float
    change_note: str | None
    body: str

    @property
    def latest(self) -> Version:
        return Version(self.version, self.state, self.author, self.written_at, self.change_note, self.body)


@dataclass(frozen=True)
class Selection:
    """Which records are meant. A field that is None does not matter."""

    scope: str | Collection[str] | None = None
    type: str | Collection[str] | None = None
    subject: str | Collection[str] | None = None
    status: str | Collection[str] | None = None
    state: str | Collection[str] | None = SHOWING
    audience: str | Collection[str] | None = None
    parent: str | Collection[str] | None = None
    key: str | Collection[str] | None = None
    id: str | Collection[str] | None = None
    since: float | None = None  # created then or later

    def choices(self) -> dict[str, Collection[str]]:
        given = {name: value for name, value in vars(self).items() if value is not None and name != "since"}
        return {name: (value,) if isinstance(value, str) else value for name, value in given.items()}


EVERYTHING = Selection()


class Change(NamedTuple):
    """A record as the feed of changes gives it to a search index, with its vectors if it has any."""

    id: str
    tick: int
    created_at: float
    body: str
    scope: str
    audience: str
    state: str
    type: str | None
    subject: str | None
    status: str | None
    dimensions: int | None
    packed: bytes | None


class Body(Struct, frozen=True, forbid_unknown_fields=True):
    """Stored as JSON, so a field is never renamed, and a new one has a default."""

    kind: ClassVar[str]
    facets: ClassVar[dict[str, str]] = {}  # which fields fill the columns `type`, `subject` and `status`
    searched: ClassVar[tuple[str, ...]] = ()  # the fields that search reads; the first is the title
    required: ClassVar[tuple[str, ...]] = ()  # the fields that may not be blank
    embedded: ClassVar[bool] = True  # False for a kind that is found by its words alone
    writers: ClassVar[Writers] = "anyone"
    fixed: ClassVar[bool] = False  # written once; it can be deleted, but not edited
    anchorable: ClassVar[bool] = True
    internal: ClassVar[bool] = False  # bookkeeping, which is not browsed

    def check(self) -> None:
        """Raises `InvalidInput` if this may not be stored."""
        require(self, *self.required)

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


class Remark(Struct, frozen=True):
    """A line added to a record, which keeps its own author."""

    text: str
    author: str
    at: str


B = TypeVar("B", bound=Body)
B_co = TypeVar("B_co", bound=Body, covariant=True)


@dataclass(frozen=True)
class Record(Generic[B_co]):
    row: Row
    body: B_co

    @property
    def id(self) -> str:
        return self.row.id


def decode(kind: type[B], body: str) -> B:
    return msgspec.json.decode(body, type=kind)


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
        if value:
            yield value
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
    elif isinstance(value, dict):
        yield from (f"{name}: {item}" for name, item in value.items())
    elif isinstance(value, Struct):
        yield from _strings(getattr(value, value.__struct_fields__[0]))


def changed(body: B, changes: dict[str, Any]) -> B:
    """With those of `changes` that are not None."""
    return structs.replace(body, **{name: value for name, value in changes.items() if value is not None})
