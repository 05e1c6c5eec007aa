from codewell.errors import CodewellError, Unavailable


class NotInstalled(CodewellError):
    code, status = "not_installed", 501


class NotConfigured(Unavailable):
    code = "not_configured"


class ProviderError(CodewellError):
    code, status = "provider_failed", 502


class TimedOut(CodewellError):
    code, status = "timed_out", 504


def quoted(reason: object, secret: str | None) -> str:
    """What another server said, on one line and without our key, which some of them repeat."""
    text = " ".join(str(reason).split())
    return (text.replace(secret, "…") if secret else text)[:300].rstrip(".")
