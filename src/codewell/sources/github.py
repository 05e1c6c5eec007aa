"""GitHub as a code host: its repositories' names and addresses, and how git signs in to it.

Its REST API is in `github_api`, and its push events in `codewell.webhook.github`.
"""

import base64
import re
from urllib.parse import urlsplit

from codewell.settings import Settings
from codewell.sources.locations import is_url, split_url, url_parts

GITHUB_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}/(?!\.\.?$)[A-Za-z0-9_.-]{1,100}")


def github_host(api_url: str) -> str:
    """Host and port of the GitHub whose API is at `api_url`."""
    return urlsplit(api_url).netloc.lower().removeprefix("api.")


def github_site(api_url: str) -> str:
    return f"{urlsplit(api_url).scheme}://{github_host(api_url)}"


def github_name(source: str, api_url: str) -> str | None:
    """`owner/name`, if the source is a repository on GitHub."""
    if not is_url(source):
        return None
    _, host, path = url_parts(source)
    name = path.strip("/").removesuffix(".git")
    on_github = host in ("github.com", github_host(api_url).partition(":")[0])
    return name if on_github and name.count("/") == 1 else None


def name_on_host(url: str, api_url: str) -> str | None:
    """As `github_name`, but only on the GitHub at `api_url`, and for a URL that may hold credentials."""
    bare = _without_user(url)
    if not is_url(bare) or url_parts(bare)[1] != github_host(api_url).partition(":")[0]:
        return None
    name = github_name(bare, api_url)
    return name if name and GITHUB_NAME.fullmatch(name) else None


def browse_url(source: str, api_url: str, commit: str | None) -> str | None:
    """Where GitHub or GitHub Enterprise shows a commit's files. A file's path goes after it."""
    if not commit or not is_url(source):
        return None
    parts = split_url(source)
    host = (parts.hostname or "").removeprefix("www.").removeprefix("ssh.")
    name = parts.path.strip("/").removesuffix(".git")
    if not GITHUB_NAME.fullmatch(name):
        return None
    if host == github_host(api_url).partition(":")[0]:
        site = github_site(api_url)
    elif host.startswith("github.") or host.endswith(".ghe.com"):
        site = f"https://{host}" + (f":{parts.port}" if parts.scheme == "https" and parts.port else "")
    else:
        return None
    return f"{site}/{name}/blob/{commit}/"


def git_sign_in(settings: Settings) -> dict[str, str]:
    """Config for git, which sends a header that is set under a URL to that scheme, host and port alone."""
    if not settings.github_token:
        return {}
    credentials = base64.b64encode(f"x-access-token:{settings.github_token}".encode()).decode()
    return {
        f"http.{github_site(settings.github_api_url)}/.extraHeader": f"Authorization: Basic {credentials}"
    }


def takes_token(url: str, api_url: str) -> bool:
    """Whether git would send GITHUB_TOKEN to it."""
    return _without_user(url.lower()).startswith(f"{github_site(api_url)}/")


def _without_user(url: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", url)
