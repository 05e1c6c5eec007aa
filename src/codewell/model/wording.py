"""Small pieces of the sentences that people read."""

from collections.abc import Collection, Mapping
from itertools import islice


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def listed(names: Collection[str], most: int = 8) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(islice(names, most)) + rest


def first_few(warnings: Mapping[str, str], most: int = 5) -> list[str]:
    """Of warnings of one kind, by repository. A server may have thousands."""
    if len(warnings) <= most + 1:
        return list(warnings.values())
    rest = f"the like goes for {listed(list(warnings)[most:])}; the status has each"
    return [*islice(warnings.values(), most), rest]
