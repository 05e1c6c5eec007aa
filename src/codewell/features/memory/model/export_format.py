"""The export format: JSON Lines. A header, then a line for each record, then their count.

Times are Unix seconds, and an image's bytes are in base64. Vectors are left out: they are made again.
"""

from collections.abc import Iterable, Iterator
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct

from codewell.credentials import blank_transcript
from codewell.errors import InvalidInput
from codewell.features.memory.model import labels
from codewell.features.memory.model.kinds import kind_named
from codewell.features.memory.model.kinds.sessions import TranscriptLine
from codewell.features.memory.model.records import Row, State, Version, decode

FORMAT = 1

Name = Annotated[str, Meta(pattern=r"^[^\x00-\x1f]{1,1000}\Z")]
Time = Annotated[float, Meta(ge=0, le=2**37)]


class Header(Struct, tag="codewell_memory"):
    format: int = FORMAT


class End(Struct, tag="end"):
    records: int


class ExportedVersion(Struct):
    state: State
    author: Name
    written_at: Time
    change_note: Annotated[str, Meta(pattern=r"^[^\x00]*\Z")] | None
    body: Raw


class Exported(Struct, tag="record", omit_defaults=True):
    id: Annotated[str, Meta(pattern=r"^[a-z0-9_]+-[0-9a-f]+\Z")]
    kind: str
    scope: Name
    key: Name
    parent: Name | None
    audience: list[Name]
    created_by: Name
    created_at: Time
    versions: Annotated[list[ExportedVersion], Meta(min_length=1)]  # oldest first
    image: bytes | None = None


_decode_line = msgspec.json.Decoder(Header | Exported | End).decode


def exported(row: Row, earlier: list[Version], image: bytes | None) -> Exported:
    versions = [
        ExportedVersion(v.state, v.author, v.written_at, v.change_note, Raw(v.body))
        for v in [*earlier, row.latest]
    ]
    place = row.id, row.kind, row.scope, row.key, row.parent, sorted(labels.unpack(row.audience))
    return Exported(*place, row.created_by, row.created_at, versions, image)


def imported(record: Exported) -> tuple[Row, list[Version]]:
    """The record, and its earlier versions."""
    *earlier, latest = (
        Version(number, v.state, v.author, v.written_at, v.change_note, _stored(record.kind, v.body))
        for number, v in enumerate(record.versions, 1)
    )
    body = decode(kind_named(record.kind), latest.body)
    place = record.id, record.kind, record.scope, record.key, record.parent, labels.pack(record.audience)
    facets = body.facet("type"), body.facet("subject"), body.facet("status")
    row = Row(*place, *facets, record.created_by, record.created_at, *msgspec.structs.astuple(latest))
    return row, earlier


def _stored(kind: str, body: Raw) -> str:
    """As we write it, even if the file has been through another program or is from an older release."""
    fields = msgspec.json.decode(body)
    if kind == TranscriptLine.kind:
        fields["content"] = blank_transcript(fields["content"])
    return msgspec.json.encode(fields).decode()


def read_lines(lines: Iterable[str]) -> Iterator[Exported]:
    """Raises `InvalidInput` at the first bad line, or at the end if records are missing."""
    seen: set[object] = set()
    count, has_begun, end = 0, False, None
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            read = _decode_line(line)
            if isinstance(read, Header) == has_begun or end:
                raise InvalidInput("an export has one header, on its first line, and nothing after its end")
            if isinstance(read, Header) and read.format > FORMAT:
                raise InvalidInput("it was written by a newer Codewell; upgrade Codewell")
            if isinstance(read, Exported):
                _check(read, seen)
        except (msgspec.DecodeError, InvalidInput, RecursionError) as error:
            raise InvalidInput(f"line {number} is not valid, so nothing was imported: {error}") from None
        has_begun, end = True, read if isinstance(read, End) else None
        if isinstance(read, Exported):
            count += 1
            yield read
    if end is None or end.records != count:
        raise InvalidInput(
            f"the export is incomplete, at {count:,} records, so nothing was imported; export it again"
        )


def _check(record: Exported, seen: set[object]) -> None:
    for version in record.versions:
        msgspec.json.decode(version.body, type=kind_named(record.kind))
    identities = {record.id, (record.kind, record.scope, record.key)}
    if not seen.isdisjoint(identities):
        raise InvalidInput(f"{record.id} is in the file twice")
    seen |= identities
