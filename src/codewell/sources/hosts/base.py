"""What a code host must offer. Its addresses load with every command, and the rest when first needed."""

import base64
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from codewell.errors import InvalidInput
from codewell.settings import Settings
from codewell.sources.locations import is_url, split_url

if TYPE_CHECKING:
    from codewell.model.hosts import Allowance, Content, Hint, HostedRepo, Owner, PullRequest

MAX_FILE_BYTES = 20 * 2**20
MAX_FOLDER_ENTRIES = 1000  # GitHub lists no more

_USUAL_PORTS = {"https": 443, "http": 80}


class Api(Protocol):
    """Its calls block; run them in a thread. What the credentials cannot see is `NotFound`."""

    def content(self, name: str, path: str, ref: str | None) -> "Content": ...

    def repository(self, name: str, known_id: int | None = None) -> "HostedRepo":
        """As it is called now. If its old name has been taken, the answer may be another's: check the id."""

    def owner(self, name: str, known_id: int | None = None) -> "Owner":
        """With an id, that one, as it is called now."""

    def repositories(self, owner: "Owner") -> Iterator[list["HostedRepo"]]:
        """Page by page. It raises rather than end early."""

    def pull_request(self, name: str, number: int) -> "PullRequest": ...

    def keep_comment(self, name: str, number: int, marker: str, text: str) -> None:
        """Rewrites our own comment that starts with `marker`, or makes one."""

    def allowance(self) -> "Allowance | None":
        """Tries the credentials. None if the host reports no limit."""


class Proof(Protocol):
    """That a delivery is the host's. It is fed the body as that arrives."""

    is_offered: bool

    def update(self, chunk: bytes) -> None: ...

    def matches(self) -> bool: ...


class Deliveries(Protocol):
    """How to read what the host's webhooks send. A body that cannot be read is `InvalidInput`."""

    def guid(self, headers: Mapping[str, str]) -> str:
        """It stays the same when a delivery is sent again."""

    def proof(self, headers: Mapping[str, str], secrets: list[str]) -> Proof: ...

    def hint(self, event: str, body: bytes) -> "Hint | None": ...

    def payload(self, body: bytes) -> dict[str, Any]: ...

    def claimed_repository(self, body: bytes) -> str: ...


class Host(ABC):
    key: ClassVar[str]  # as in `github:acme`, and in the database
    title: ClassVar[str]
    token_variable: ClassVar[str]
    secret_variable: ClassVar[str]
    event_header: ClassVar[str]
    usual_events: ClassVar[tuple[str, ...]]  # the only names that are kept of a rejected delivery
    owner_name: ClassVar[re.Pattern[str]]
    repo_name: ClassVar[re.Pattern[str]]

    site: str  # the address of its pages and clones
    api_url: str

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._stored_app: Callable[[], str] | None = None

    @property
    @abstractmethod
    def credentials(self) -> str | None:
        """What messages call them; None if there are none."""

    @property
    @abstractmethod
    def webhook_secrets(self) -> list[str]: ...

    @property
    def oauth_client(self) -> tuple[str, str] | None:
        """The id and secret with which an App that was made from the page signs people in."""
        return None

    @abstractmethod
    def api(self, *, anonymous: bool = False) -> Api:
        """The two share no cache, so one never sees what only the other may."""

    @abstractmethod
    def deliveries(self) -> Deliveries: ...

    @abstractmethod
    def browse_url(self, source: str, commit: str) -> str | None:
        """Where the host shows a commit's files. A file's path goes after it."""

    @abstractmethod
    def _git_user(self, url: str) -> str | None:
        """`name:password`. It may block, to renew a token."""

    def use_stored_app(self, read: Callable[[], str] | None) -> None:
        """`read` gives the credentials of an App that was made from the page."""
        self._stored_app = read

    def note_refusal(self, url: str) -> str:
        """Git's sign-in was refused. A token that can be renewed is not used again. Returns what to do."""
        return f"{self.title} refused {self.token_variable}; renew it"

    def git_sign_in(self, url: str) -> dict[str, str]:
        """Config for git, which sends a header set under a URL to that scheme, host and port alone."""
        if not (user := self._git_user(url)):
            return {}
        encoded = base64.b64encode(user.encode()).decode()
        return {f"http.{self.site}/.extraHeader": f"Authorization: Basic {encoded}"}

    def is_signed_in_to(self, url: str) -> bool:
        """Whether git would send it the credentials."""
        return re.sub(r"(?<=://)[^/]*@", "", url.lower()).startswith(f"{self.site.lower()}/")

    def clone_url(self, name: str) -> str:
        return f"{self.site}/{name}.git"

    def name_of(self, url: str) -> str | None:
        """If it is a repository on this host, by any protocol. The URL may hold credentials."""
        if not is_url(url):
            return None
        try:
            given, site = split_url(url), split_url(self.site)
        except InvalidInput:
            return None
        if (given.hostname or "").removeprefix("www.").removeprefix("ssh.") != site.hostname:
            return None
        usual = _USUAL_PORTS.get(site.scheme)
        if given.scheme == site.scheme and (given.port or usual) != (site.port or usual):
            return None
        path = given.path
        if given.scheme in _USUAL_PORTS:  # a host may be served under a path, which ssh leaves out
            if not path.startswith(f"{site.path}/"):
                return None
            path = path.removeprefix(site.path)
        name = path.strip("/").removesuffix(".git")
        return name if self.repo_name.fullmatch(name) else None

    def renamed(self, url: str, name: str) -> str:
        """The URL of a repository on this host, spelled as it was, with another name."""
        old = self.name_of(url)
        assert old
        before, _, after = url.removesuffix(".git").rpartition(old)
        return before + name + after + (".git" if url.endswith(".git") else "")
