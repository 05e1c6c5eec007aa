"""Repositories and indexed databases for the benchmarks of a server, kept in a work folder between runs."""

import random
import subprocess
from contextlib import contextmanager

from tests.support import postgres
from tests.support.cluster import team_environment
from tests.support.running import COMMAND

SUFFIXES = {".py", ".js", ".ts", ".go", ".rs", ".java", ".c", ".h", ".cpp", ".cs", ".rb", ".php", ".kt"}
QUERIES = [
    "parse command line arguments",
    "retry with backoff",
    "HttpClient",
    "validate the schema",
    "read config file",
]


def sample_files(folders, count):
    paths = sorted(p for folder in folders for p in folder.rglob("*") if p.suffix in SUFFIXES and p.is_file())
    assert len(paths) >= count, f"the folders have only {len(paths):,} source files"
    chosen = sorted(random.Random(1).sample(paths, count))
    return {str(path.relative_to(path.anchor)): path.read_bytes() for path in chosen}


def commit(bare, files):
    """Adds the files to the main branch of a bare repository, which is made if need be. Returns its URL."""
    parent = b"from refs/heads/main^0\n" if bare.exists() else b""
    if not parent:
        subprocess.run(["git", "init", "-q", "--bare", "--template=", "-b", "main", bare], check=True)
    stream = [b"commit refs/heads/main\ncommitter B <b@example.com> 1700000000 +0000\ndata 3\nAdd\n", parent]
    for path, content in files.items():
        stream.append(b"M 644 inline %s\ndata %d\n%s\n" % (path.encode(), len(content), content))
    subprocess.run(["git", "-C", bare, "fast-import", "--quiet"], input=b"".join(stream), check=True)
    return bare.as_uri()


def environment(work, database, name, **variables):
    """Without a worker nothing polls, and that is not to count as being behind."""
    return team_environment(
        work,
        CODEWELL_DATABASE_URL=database,
        CODEWELL_HOME=str(work / f"home-{name}"),
        CODEWELL_POLL_SECONDS="100000000",
        CODEWELL_RESIDENT_SECONDS="0",
        **variables,
    )


@contextmanager
def one_large(server, options, name, **variables):
    """The URL of a database with one repository, `whole`. It is indexed only if there is no dump yet."""
    programs, work = postgres.find_postgres(), options.work
    bare, dump = work / "whole.git", work / f"{name}.dump"
    if not bare.exists():
        commit(bare, sample_files(options.folders, options.files))
    with postgres.new_database(server.url) as url:
        if dump.exists():
            subprocess.run([programs / "pg_restore", "--dbname", url, dump], check=True)
        else:
            settings = environment(work, url, name, **variables)
            subprocess.run([*COMMAND, "reindex", bare.as_uri()], env=settings, cwd=work, check=True)
            subprocess.run([programs / "pg_dump", "-Fc", "-Z0", "--file", f"{dump}.part", url], check=True)
            dump.with_name(f"{dump.name}.part").rename(dump)
        postgres.execute(url, "ANALYZE")
        yield url
