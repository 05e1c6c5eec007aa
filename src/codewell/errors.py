"""Failures that a user can act on. Each message is one line: what is wrong and what to do."""

from collections.abc import Mapping
from typing import ClassVar

DAMAGED_CACHE = (
    "a cache file was damaged in use; delete cache/ and run/ in Codewell's home, and restart any server"
)


class CodewellError(Exception):
    """`code` and `status` are what the HTTP API sends; `details` join them in the error's body."""

    code: ClassVar[str] = "internal"
    status: ClassVar[int] = 500

    def __init__(self, message: str, details: Mapping[str, object] | None = None) -> None:
        super().__init__(message)
        self.details = dict(details or {})


class InvalidInput(CodewellError):
    code, status = "invalid_input", 400


class Unauthenticated(CodewellError):
    code, status = "unauthenticated", 401


class Forbidden(CodewellError):
    code, status = "forbidden", 403


class NotFound(CodewellError):
    code, status = "not_found", 404


class Conflict(CodewellError):
    code, status = "conflict", 409


class Ambiguous(Conflict):
    code = "ambiguous"


class Gone(CodewellError):
    code, status = "gone", 410


class TooLarge(CodewellError):
    code, status = "too_large", 413


class RateLimited(CodewellError):
    code, status = "rate_limited", 429

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message, {"retry_after": retry_after})


class Misconfigured(CodewellError):
    code, status = "misconfigured", 500


class SourceError(CodewellError):
    """Git, GitHub or another remote failed."""

    code, status = "source_failed", 502


class Unavailable(CodewellError):
    code, status = "unavailable", 503


class EmbedderError(Unavailable):
    code = "embedder_failed"


class StoreError(Unavailable):
    code = "database_failed"


class StillIndexing(Unavailable):
    code = "still_indexing"


def explain(error: BaseException) -> CodewellError:
    """Any failure, as caught at a request or job boundary, in words fit for a user."""
    if isinstance(error, CodewellError):
        return error
    if isinstance(error, BaseExceptionGroup):
        return explain(error.exceptions[0])
    if isinstance(error, OSError) and error.strerror:
        return Unavailable(f"{error.strerror}: {error.filename}" if error.filename else error.strerror)
    return CodewellError(f"unexpected {type(error).__name__}; the log has the details")
