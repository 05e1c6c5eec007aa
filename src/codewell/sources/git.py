"""Runs git so that nothing in a repository's hooks or config can start a program."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE

from codewell.errors import InvalidInput, Misconfigured, SourceError
from codewell.settings import child_environment

TIMEOUT_SECONDS = 1800
MAX_REF_CHARS = 255

# Config given through the environment outranks the repository's own. Filters, textconv and external
# diffs have names that we cannot know, so the commands that run them (`status`, `diff` against the
# working tree, `checkout`) are never used, and `log` or `diff` must take SAFE_DIFF.
_SAFE_CONFIG = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.quotePath": "false",
    "log.showSignature": "false",
    "gc.autoDetach": "false",
}
SAFE_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color")

_SAFE_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "",  # a partial clone would otherwise fetch, with its own ssh command
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# Set when we are called from a git hook; they would point git at another repository.
_LOCATORS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")

_running: set[subprocess.Popen[bytes]] = set()


@dataclass(frozen=True)
class Git:
    folder: Path
    config: Mapping[str, str] = field(default_factory=dict, repr=False)
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)

    def run(self, *arguments: str, stdin: bytes = b"", timeout: float = TIMEOUT_SECONDS) -> bytes:
        result = self.attempt(*arguments, stdin=stdin, timeout=timeout)
        if result.returncode:
            raise SourceError(f"git {arguments[0]} failed: {complaint(result.stderr)}")
        return result.stdout

    def line(self, *arguments: str) -> str | None:
        """The answer to a question, or None where git says no."""
        result = self.attempt(*arguments)
        return None if result.returncode else os.fsdecode(result.stdout).removesuffix("\n")

    def records(self, *arguments: str, stdin: bytes = b"") -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*arguments, stdin=stdin)).split("\0")[:-1]

    def attempt(
        self, *arguments: str, stdin: bytes = b"", timeout: float = TIMEOUT_SECONDS
    ) -> subprocess.CompletedProcess[bytes]:
        try:
            command = ["git", "-C", str(self.folder), *arguments]
            process = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=self._environment())
        except FileNotFoundError:
            raise Misconfigured("git is not installed or not on the PATH") from None
        with process:
            _running.add(process)
            try:
                stdout, stderr = process.communicate(stdin, timeout)
            except subprocess.TimeoutExpired:
                raise SourceError(f"git {arguments[0]} did not finish in {timeout:.0f} s") from None
            finally:
                _running.discard(process)
                process.terminate()  # if it has not ended; git then removes its lock files
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)

    def _environment(self) -> dict[str, str]:
        environment = {name: value for name, value in child_environment().items() if name not in _LOCATORS}
        count = int(environment.get("GIT_CONFIG_COUNT", 0))
        config = {**_SAFE_CONFIG, **self.config}
        if is_bare(self.folder):  # `explicit` is against stumbling on one, and this one was named
            config["safe.bareRepository"] = "all"
        for key, value in config.items():
            environment |= {f"GIT_CONFIG_KEY_{count}": key, f"GIT_CONFIG_VALUE_{count}": value}
            count += 1
        return {**environment, **_SAFE_ENVIRONMENT, **self.environment, "GIT_CONFIG_COUNT": str(count)}


def is_bare(folder: Path) -> bool:
    return all(os.path.lexists(folder / name) for name in ("HEAD", "objects", "refs"))


def make_bare(folder: Path, object_format: str = "sha1") -> None:
    folder.mkdir(parents=True, exist_ok=True)
    Git(folder).run("init", "--quiet", "--bare", "--template=", f"--object-format={object_format}")


def empty_repository(home: Path) -> Path:
    """One of our own, for the commands that need a repository and read nothing from it."""
    folder = home / "cache" / "empty.git"
    if not _is_as_made(folder):
        from filelock import FileLock

        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not _is_as_made(folder):
                shutil.rmtree(folder, ignore_errors=True)
                make_bare(folder)
                (folder / "as-made").write_bytes(_head_and_config(folder))
    return folder


def _is_as_made(folder: Path) -> bool:
    try:
        return is_bare(folder) and (folder / "as-made").read_bytes() == _head_and_config(folder)
    except OSError:
        return False


def _head_and_config(folder: Path) -> bytes:
    return (folder / "HEAD").read_bytes() + (folder / "config").read_bytes()


def end_running() -> None:
    """For a process that is about to exit, so that no fetch outlives the lock on its clone."""
    for process in list(_running):
        process.terminate()


def complaint(stderr: bytes) -> str:
    """The line of git's output that names the cause."""
    lines = [line.strip() for line in stderr.decode(errors="replace").splitlines() if line.strip()]
    asides = ("warning:", "hint:", "error: unable to read askpass")
    causes = [line for line in lines if not line.lower().startswith(asides)]
    return (causes or lines or ["no reason given"])[0].removeprefix("fatal: ")


def checked_ref(ref: str) -> str:
    """Refuses what git would read as an option, a path, a range or a search."""
    odd = ref.startswith("-") or not ref.isprintable() or any(sign in ref for sign in (" ", ":", "..", "@{"))
    if not ref or odd or len(ref) > MAX_REF_CHARS:
        raise InvalidInput(f"{ref[:80]!r} is not a ref; give a branch, a tag, a commit or a snapshot id")
    return ref
