"""Reads what a user gave as a source: a folder or a git URL."""

import os
import re
from itertools import chain
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

from codewell.errors import InvalidInput

MAX_URL_CHARS = 2000

_SCHEMES = ("https", "http", "ssh", "git", "file")
# `git@host:path`, or `alias:path` for a host in ~/.ssh/config. The second is no drive letter, mistyped
# scheme or `user:password@host`; neither is git's `helper::command`.
_SCP_LIKE = re.compile(
    rf"(?:(?P<user>\w[\w.-]*)@|(?!(?:\w|{'|'.join(_SCHEMES)}):|[^/]*@))(?P<host>\w[\w.-]*):(?P<path>[^-:].*)"
)
# What a code host's web pages add to a repository's path: GitLab's, then GitHub's and Gitea's.
_PAGE = re.compile(r"(/.+?/.+?)/(?:-|tree|blob|commits?|pull|src/(?:branch|tag|commit))/.+")
_AZURE = re.compile(
    r"(?:dev\.azure\.com/(?:v3/)?|vs-ssh\.visualstudio\.com/v3/)?(?P<organisation>[^/.]+)"
    r"(?:\.visualstudio\.com(?:/defaultcollection)?)?(?:/(?!_git/)(?P<project>[^/]+))?(?:/_git)?/(?P<name>[^/]+)"
)


def is_url(source: str) -> bool:
    return "://" in source or bool(_SCP_LIKE.fullmatch(source))


def split_url(url: str) -> SplitResult:
    if "://" not in url and (match := _SCP_LIKE.fullmatch(url)):
        return SplitResult("ssh", url.partition(":")[0], match["path"], "", "")
    try:
        parts = urlsplit(url)
        _ = parts.port  # raises for one that is no number
    except ValueError:
        raise InvalidInput("that is not a valid git URL; check its host and port") from None
    return parts


def url_parts(url: str) -> tuple[str, str, str]:
    """Scheme, host and path; `git@host:path` is ssh."""
    parts = split_url(url)
    # A user's name may be a token, unless the path has it too, as in https://acme@dev.azure.com/acme/….
    owner = parts.path.lstrip("/").partition("/")[0]
    may_be_token = parts.username and parts.scheme != "ssh" and parts.username.lower() != owner.lower()
    if parts.password or may_be_token:
        raise InvalidInput(
            "the URL holds credentials; remove them, and use GITHUB_TOKEN, GITLAB_TOKEN or SSH"
        )
    return parts.scheme, parts.hostname or "", parts.path


def same_source(first: str, second: str) -> bool:
    """Whether two sources are one repository, however its URL is spelled and whatever the protocol."""
    if first == second or not (is_url(first) and is_url(second)):
        return first == second
    one, other = split_url(first), split_url(second)
    if "file" in (one.scheme, other.scheme) or _repository_at(one) != _repository_at(other):
        return False
    if (one.scheme, one.hostname) != (other.scheme, other.hostname):
        return True
    usual_port = {"https": 443, "http": 80, "ssh": 22}.get(one.scheme)
    are_two_homes = one.scheme == "ssh" and len({one.username, other.username} - {None}) == 2
    return (one.port or usual_port) == (other.port or usual_port) and not are_two_homes


def _repository_at(parts: SplitResult) -> str:
    host = (parts.hostname or "").removeprefix("www.").removeprefix("ssh.")
    place = f"{host}/{unquote(parts.path).lower().strip('/').removesuffix('.git')}"
    if (host == "dev.azure.com" or host.endswith(".visualstudio.com")) and (azure := _AZURE.fullmatch(place)):
        return f"dev.azure.com/{azure['organisation']}/{azure['project'] or azure['name']}/{azure['name']}"
    return place


def local_path(source: str) -> Path:
    return Path(os.path.expanduser(source))  # noqa: PTH111 - pathlib's raises for a `~name` that is nobody


def names_folder(source: str) -> bool:
    """A folder called `a:b` wins over the host `a`."""
    return "://" not in source and local_path(source).is_dir()


def normal_source(source: str) -> str:
    """The absolute path of a folder that exists, or a checked URL."""
    if not source.isprintable():
        raise InvalidInput("the source has a control character in it")
    if names_folder(source):
        return str(local_path(source).resolve())
    if not is_url(source):
        raise InvalidInput(f"{source} is not a folder or a git URL")
    return normal_url(source)


def normal_url(url: str) -> str:
    scheme, host, _ = url_parts(url)
    if scheme not in _SCHEMES or host.startswith("-") or not url.isprintable():
        raise InvalidInput(f"{url!r} is not a git URL; use {', '.join(_SCHEMES)}")
    if scheme in ("https", "http") and (repository := _repository_of_page(url)):
        raise InvalidInput(
            f"that is the address of a web page; give the repository's, `{repository}`, and any branch apart"
        )
    return url.rstrip("/")


def _repository_of_page(url: str) -> str | None:
    parts = split_url(url)
    path = own = parts.path.rstrip("/")
    if parts.hostname in ("github.com", "www.github.com", "bitbucket.org"):
        own = "/".join(path.split("/")[:3])
    elif not path.endswith(".git") and (page := _PAGE.fullmatch(path)):
        own = page[1]
    is_page = own != path or parts.query or parts.fragment
    return f"{parts.scheme}://{parts.netloc}{own}" if is_page else None


def check_network_source(source: str) -> None:
    """Someone on the network may not name the server's own files, or a protocol without encryption."""
    scheme, host, _ = url_parts(source) if is_url(source) else ("", "", "")
    if scheme not in ("https", "ssh") or not host or len(source) > MAX_URL_CHARS:
        raise InvalidInput(
            "give an https or ssh URL, or a registered name; "
            "a folder is registered on the server itself, with `codewell reindex`"
        )


def repository_around(folder: Path) -> Path:
    """The root of the working tree that holds the folder, else the folder."""
    upwards = chain([folder], folder.parents)
    return next((above for above in upwards if os.access(f"{above}/.git", os.F_OK)), folder)


def spans_home(folder: Path) -> bool:
    """True of the home folder and of those above it, which hold far more than code."""
    return Path.home().resolve().is_relative_to(folder) or folder == Path(folder.anchor)
