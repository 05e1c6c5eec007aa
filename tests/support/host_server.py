"""What the stand-ins for GitHub and GitLab share: organisations, accounts and projects, routes, and git."""

import base64
import gzip
import hashlib
import itertools
import json
import os
import re
import subprocess
import tempfile
import threading
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.message import Message
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.support.loopback import LoopbackServer
from tests.support.repos import Repository

TINY = {"greeting.py": "def greet(name):\n    return f'Hello, {name}'\n"}
NOT_FOUND = 404, {"message": "Not Found"}


@dataclass
class Account:
    id: int
    login: str


@dataclass
class Org:
    id: int
    name: str
    members: set = field(default_factory=set)  # logins
    teams: dict = field(default_factory=dict)  # logins, by each team's name


@dataclass
class Pull:
    number: int
    head: str
    base: str = "main"
    is_open: bool = True
    comments: list = field(default_factory=list)  # each has an id, an author and a body


@dataclass
class Project:
    id: int
    name: str
    visibility: str = "private"
    archived: bool = False
    fork: bool = False
    pushed_at: int = 0
    readers: set = field(default_factory=set)  # logins
    teams: set = field(default_factory=set)
    git: Repository | None = None  # None shares one that holds TINY
    pulls: dict = field(default_factory=dict)

    @property
    def owner(self):
        return self.name.rpartition("/")[0]


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def token(self):
        scheme, _, value = (self.headers["Authorization"] or "").partition(" ")
        return base64.b64decode(value).decode().partition(":")[2] if scheme == "Basic" else value or None

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode()))


class Refusal(Exception):
    """A route's way to answer from a helper: a status, a body, and perhaps headers."""


class HostServer(LoopbackServer):
    """A subclass gives `can_see`, `describe`, `signed`, and the deliveries about a push and a project."""

    def __init__(self):
        super().__init__(_Handler)
        self.orgs, self.accounts, self.projects = {}, {}, {}  # by name, by login, by id
        self.former_names = {}  # the id that each leads to, until the name is taken again
        self.outage = False
        self.refusal = None  # a status and headers, for every request
        self.intercept = lambda request: None  # may answer in a route's place
        self.page_size = 100  # the most that a page holds
        self.seen = []  # the path, Authorization header and status of each request
        self.exchanges = []  # each request to a route, with that route, the status and the body
        self._routes, self._numbers = [], itertools.count(1000)
        self._scratch, self._shared = tempfile.TemporaryDirectory(), None
        self._making = threading.Lock()

    def __exit__(self, *failure):
        super().__exit__(*failure)
        self._scratch.cleanup()

    def route(self, method, template, handler):
        """`{name}` is a part of the path, and `{name:path}` the rest of it. The latest route wins, or returns None."""
        pattern = re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", re.sub(r"\{(\w+):path\}", r"(?P<\1>.*)", template))
        self._routes.insert(0, (method, template, re.compile(pattern), handler))

    def paged(self, request, items, within=None):
        size = min(int(request.query.get("per_page", 20)), self.page_size)
        number, items = int(request.query.get("page", 1)), list(items)
        following = f"{self.url}{request.path}?{urlencode(request.query | {'page': number + 1})}"
        page = items[(number - 1) * size : number * size]
        body = {"total_count": len(items), within: page} if within else page
        return 200, body, {"Link": f'<{following}>; rel="next"'} if number * size < len(items) else {}

    async def deliver(self, http, event, payload, **options):
        return await http.post("/api/code/webhook", **self.signed(event, payload, **options))

    def next_number(self):
        return next(self._numbers)

    def add_account(self, login):
        return self.accounts.setdefault(login, Account(self.next_number(), login))

    def add_org(self, name):
        return self.orgs.setdefault(name, Org(self.next_number(), name))

    def add_project(self, name, visibility="private", files=None, **facts):
        number = self.next_number()
        project = self.projects[number] = Project(number, name, visibility, **{"pushed_at": number, **facts})
        if project.owner not in self.accounts:
            self.add_org(project.owner)
        if files is not None:
            project.git = Repository(Path(self._scratch.name, str(number)), files)
        return project

    def named(self, name):
        """As the host finds it: by its name, or else by one that it had."""
        same = (one for one in list(self.projects.values()) if one.name.lower() == name.lower())
        return next(same, None) or self.projects.get(self.former_names.get(name.lower()))

    def git_of(self, project):
        with self._making:
            if project.git is None and self._shared is None:
                self._shared = Repository(Path(self._scratch.name, "shared"), TINY)
        return project.git or self._shared

    def tree(self, project, ref):
        """The mode and the id at each path. It is empty if there is no such ref."""
        command = [
            "git",
            "-C",
            self.git_of(project).path,
            "ls-tree",
            "-rtz",
            "--end-of-options",
            ref or "HEAD",
        ]
        lines = subprocess.run(command, capture_output=True, text=True).stdout.split("\0")[:-1]
        return {path: facts.split()[::2] for facts, path in (line.split("\t") for line in lines)}

    def blob(self, project, blob_id):
        return subprocess.check_output(["git", "-C", self.git_of(project).path, "cat-file", "blob", blob_id])

    # Each change returns its delivery: an event and a payload.

    def create(self, name, **facts):
        return self.project_event("created", self.add_project(name, **facts))

    def rename(self, project, name):
        """To another owner's name, it is a transfer."""
        action = "renamed" if name.rpartition("/")[0] == project.owner else "transferred"
        self.former_names[project.name.lower()], project.name = project.id, name
        return self.project_event(action, project)

    def archive(self, project, archived=True):
        project.archived = archived
        return self.project_event("archived" if archived else "unarchived", project)

    def set_visibility(self, project, visibility):
        project.visibility = visibility
        return self.project_event("publicized" if visibility == "public" else "privatized", project)

    def delete(self, project):
        return self.project_event("deleted", self.projects.pop(project.id))

    def push(self, project, files):
        """For a project that was made with files of its own."""
        before, project.pushed_at = project.git.head, self.next_number()
        return self.push_event(project, "refs/heads/main", before, project.git.commit(files))

    def propose(self, project, number, files, branch=None):
        """Opens a pull request, or pushes to it. With no branch it is a fork's, which only its own ref has."""
        git, pull = project.git, project.pulls.get(number)
        git.git("switch", "--quiet", "--detach", pull.head if pull else "main")
        head = git.commit(files)
        git.git("switch", "--quiet", "main")
        for ref in (self.pull_ref.format(number), *([f"refs/heads/{branch}"] if branch else [])):
            git.git("update-ref", ref, head)
        project.pulls.setdefault(number, Pull(number, head)).head = head
        return self.pull_event(project, number, is_new=pull is None)

    def answer(self, request):
        if self.outage:
            return 503, {"message": "Service Unavailable"}
        if self.refusal:
            return self.refusal[0], {"message": "API rate limit exceeded"}, self.refusal[1]
        if intercepted := self.intercept(request):
            return intercepted
        if git := re.fullmatch(r"/(.+?)(?:\.git)?/(info/refs|git-upload-pack)", request.path):
            return self._upload_pack(request, self.named(git[1]))
        for method, template, pattern, handler in self._routes:
            if method == request.method and (match := pattern.fullmatch(request.path)):
                try:
                    given = handler(
                        request, **{name: unquote(part) for name, part in match.groupdict().items()}
                    )
                except Refusal as refusal:
                    given = refusal.args
                if given is None:
                    continue
                given = given if isinstance(given, tuple) else (200, given)
                self.exchanges.append((request, template, *given[:2]))
                return given
        return NOT_FOUND

    def _upload_pack(self, request, project):
        if not project or not self.can_see(request.token, project):
            return 401, b"", {"WWW-Authenticate": 'Basic realm="host"'}
        is_listing = request.method == "GET"
        options = ["--stateless-rpc", *(["--advertise-refs"] if is_listing else [])]
        output = subprocess.run(
            ["git", "upload-pack", *options, self.git_of(project).path],
            input=gzip.decompress(request.body) if request.headers["Content-Encoding"] else request.body,
            env={"PATH": os.environ["PATH"], "GIT_PROTOCOL": request.headers["Git-Protocol"] or ""},
            capture_output=True,
        ).stdout
        kind = "advertisement" if is_listing else "result"
        start = b"001e# service=git-upload-pack\n0000" if is_listing else b""
        return 200, start + output, {"Content-Type": f"application/x-git-upload-pack-{kind}"}


def when(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class _Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        url, sent = urlsplit(self.path), self.rfile.read(int(self.headers["Content-Length"] or 0))
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        status, body, *more = self.server.answer(Request(self.command, url.path, query, self.headers, sent))
        data, headers = body, {}
        if not isinstance(body, bytes):
            data, headers = json.dumps(body).encode(), {"Content-Type": "application/json"}
        etag = f'W/"{hashlib.sha1(data).hexdigest()}"'
        headers |= {"ETag": etag, **dict(*more)}
        if status == 200 and self.headers["If-None-Match"] == etag:
            status, data, headers = 304, b"", {"ETag": etag}
        self.server.seen.append((self.path, self.headers["Authorization"], status))
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any

    def log_message(self, *_):
        pass
