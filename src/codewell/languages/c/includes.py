"""Which file an `#include` means, without the build's search path."""

import posixpath

from codewell.graph import ir
from codewell.graph.files import File, Files, closeness, join

# A file of the repository with one of these names is seldom what `<name>` means.
_SYSTEM_HEADERS = frozenset(
    f"{name}.h"
    for name in """
    assert ctype dirent endian errno fcntl float getopt glob inttypes io limits locale malloc math memory
    netdb poll process pthread regex sched setjmp signal stdarg stdatomic stdbool stddef stdint stdio stdlib
    string strings syslog termios threads time unistd wchar windows
    """.split()  # noqa: SIM905
)


def is_header(path: str) -> bool:
    return path.rpartition(".")[2].lower() not in ("c", "cc", "cpp", "cxx", "c++", "cu", "ino")


def included(files: Files, includer: str, written: str) -> list[str]:
    """The file beside the includer, or else the nearest whose paths end like the name."""
    is_quoted, name = written.startswith('"'), posixpath.normpath(written[1:-1].replace("\\", "/"))
    beside = posixpath.normpath(join(includer.rpartition("/")[0], name))
    if is_quoted and beside in files and beside != includer:
        return [beside]
    ending = "/" + name.replace("../", "")
    if not is_quoted and (name in _SYSTEM_HEADERS or "." not in name):
        ending = "/include" + ending
    paths = [
        path
        for path in files.by_file_name.get(name.rpartition("/")[2], ())
        if f"/{path}".endswith(ending) and path != includer
    ]

    def likelihood(path: str) -> tuple[int, bool]:
        return closeness(path, includer), f"/{path}".endswith("/include" + ending)

    best = max(map(likelihood, paths), default=None)
    return [path for path in paths if likelihood(path) == best]


def headers_of(files: Files, file: File) -> list[tuple[int, str]]:
    """Each with the line that includes it."""
    imports = (site for _, site in file.sites if type(site) is ir.Import)
    return [
        (file.line_at(site.at), path) for site in imports for path in included(files, file.path, site.name)
    ]
