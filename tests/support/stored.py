"""What can be found by looking in the database and the home folder."""

import zlib
from contextlib import suppress

from sqlalchemy import inspect, text


async def stored_bytes(core):
    """Every value of every table, inflated where it is deflated, and every cache file."""

    def values(connection):
        for table in inspect(connection).get_table_names():
            for row in connection.execute(text(f'SELECT * FROM "{table}"')):
                for value in row:
                    data = bytes(value) if isinstance(value, bytes | memoryview) else str(value).encode()
                    with suppress(zlib.error):
                        data = zlib.decompress(data)
                    yield data

    files = [path for path in core.settings.home.rglob("*") if path.is_file() and "clones" not in path.parts]
    rows = await core.database.read(lambda connection: list(values(connection)))
    # Closing a file of SQLite's from this process would release its locks.
    return b"\0".join([*rows, *(path.read_bytes() for path in files if "codewell.db" not in path.name)])


async def count_rows(core, prefix):
    """In the tables whose names start so."""

    def count(connection):
        tables = [name for name in inspect(connection).get_table_names() if name.startswith(prefix)]
        return sum(connection.scalar(text(f'SELECT count(*) FROM "{name}"')) for name in tables)

    return await core.database.read(count)
