"""What a team server stores. Times are Unix seconds."""

from msgspec import Struct, field


class Sync(Struct, frozen=True):
    """How far a registered repository is from its source.

    Each push adds one to `requested`. A run notes that number before it asks the source, and copies it
    to `fetched` and then to `done`. So a burst needs one run, and a push during a run leaves work over.
    """

    repo_id: str
    polled_at: float  # when the wait for the next poll began
    track: list[str] = field(default_factory=list)
    host: str | None = None  # these three are what deliveries call it
    host_id: int | None = None
    host_name: str | None = None
    requested: int = 0
    fetched: int = 0
    done: int = 0
    rebuild: bool = False  # analyse every file again
    wanted: dict[str, str] = field(default_factory=dict)  # commits found and not indexed yet, by ref
    waiting_since: float | None = None
    attempts: int = 0
    tried_at: float = 0
    synced_at: float | None = None
    failures: int = 0  # in a row
    retry_at: float = 0
    error: str | None = None

    @property
    def is_waiting(self) -> bool:
        return self.requested > self.done or bool(self.wanted)


UNSIGNED, MISSIGNED = "rejected: it has no signature", "rejected: its signature is wrong"
REJECTIONS = (UNSIGNED, MISSIGNED)


class Delivery(Struct, frozen=True):
    guid: str
    event: str
    repo_id: str | None
    host_name: str | None
    ref: str | None
    commit_id: str | None
    skipped: str | None  # why nothing was queued; one of REJECTIONS if the sender is unknown
    received_at: float


class Review(Struct, frozen=True):
    """A pull request that waits for its comment."""

    repo_id: str
    number: int
    requested_at: float
    failures: int = 0
    retry_at: float = 0
    error: str | None = None


class Alert(Struct, frozen=True):
    id: int
    service: str
    repo_id: str | None
    message: str
    opened_at: float
    resolved_at: float | None
