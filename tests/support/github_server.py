"""A loopback stand-in for the parts of GitHub that Codewell uses, as its reference describes them."""

import base64
import hashlib
import json
import secrets
import time
from functools import cache
from urllib.parse import urlencode

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support import github
from tests.support.host_server import NOT_FOUND, HostServer, Refusal, when

TOKEN, TOKEN_LOGIN = "ghp_test0123456789", "indexer"
APP_ID, APP_SLUG = 4242, "codewell-for-acme"
APP_SECRETS = {"client_secret": "client-secret-of-the-app", "webhook_secret": "webhook-secret-of-the-app"}
BAD_CREDENTIALS = 401, {"message": "Bad credentials"}


@cache
def app_key():
    return rsa.generate_private_key(65537, 2048)


def app_pem():
    form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    return app_key().private_bytes(*form, serialization.NoEncryption()).decode()


class GitHubServer(HostServer):
    """Beside the projects, `repos` has contents with no git, by ref and path: bytes, or a link's JSON."""

    key, pull_ref = "github", "refs/pull/{}/head"

    def __init__(self):
        super().__init__()
        self.repos, self.private, self.ids = {}, set(), {}
        self.moved = {}  # where a path that starts so is redirected to
        self.secret = github.SECRET
        self.token_sees_private = True
        self.installations = {}  # the organisation of each, by its id
        self.issued, self.token_seconds = {}, 3600  # the installation and the end of each token
        self.manifests = {}  # by the code that each was given
        repo = "/repos/{owner}/{repo}"
        for method, template, handler in [
            ("GET", "/rate_limit", self._rate_limit),
            ("GET", "/user", self._user),
            ("GET", "/user/{account_id}", self._account),
            ("GET", "/users/{username}", self._account),
            ("GET", "/orgs/{org}/repos", self._repos_of),
            ("GET", "/users/{username}/repos", self._public_repos_of),
            ("GET", "/user/repos", lambda request: self._repos_of(request, TOKEN_LOGIN)),
            ("GET", repo, self._repository),
            ("GET", repo + "/contents/{path:path}", self._contents),
            ("GET", repo + "/pulls/{pull_number}", self._pull_request),
            ("GET", repo + "/issues/{issue_number}/comments", self._comments),
            ("POST", repo + "/issues/{issue_number}/comments", self._add_comment),
            ("PATCH", repo + "/issues/comments/{comment_id}", self._change_comment),
            ("GET", "/app", self._app),
            ("GET", "/app/installations", self._installations),
            ("POST", "/app/installations/{installation_id}/access_tokens", self._issue_token),
            ("GET", "/installation/repositories", self._installation_repos),
            ("POST", "/app-manifests/{code}/conversions", self._convert),
            ("POST", "/organizations/{org}/settings/apps/new", self._new_app_page),
            ("GET", "/apps/{slug}/installations/new", self._install_page),
        ]:
            self.route(method, template, handler)

    @property
    def environment(self):
        return {"GITHUB_API_URL": self.url, "GITHUB_TOKEN": TOKEN}

    @property
    def app_environment(self):
        return {"GITHUB_API_URL": self.url, "GITHUB_APP_ID": str(APP_ID), "GITHUB_APP_PRIVATE_KEY": app_pem()}

    def install(self, org):
        number = self.next_number()
        self.installations[number] = self.add_org(org)
        return number

    def can_see(self, token, project):
        if token == TOKEN:
            return self.token_sees_private or project.visibility == "public"
        org = self._org_of(token)
        return project.visibility == "public" or (org is not None and org.name == project.owner)

    def describe(self, project):
        return {
            "id": project.id,
            "name": project.name.partition("/")[2],
            "full_name": project.name,
            "owner": self.describe_owner(project.owner),
            "private": project.visibility != "public",
            "visibility": project.visibility,
            "fork": project.fork,
            "archived": project.archived,
            "disabled": False,
            "default_branch": "main",
            "pushed_at": when(project.pushed_at),
        }

    def describe_owner(self, name):
        if name in self.accounts:
            return {"id": self.accounts[name].id, "login": name, "type": "User"}
        return {"id": self.add_org(name).id, "login": name, "type": "Organization"}

    def signed(self, event, payload, **options):
        return github.signed(payload, **{"event": event, "secret": self.secret, **options})

    def project_event(self, action, project):
        return "repository", {"action": action, "repository": self.describe(project)}

    def push_event(self, project, ref, before, after):
        return "push", {"ref": ref, "before": before, "after": after, "repository": self.describe(project)}

    def pull_event(self, project, number, *, is_new):
        action = "opened" if is_new else "synchronize"
        return "pull_request", {"action": action, "number": number, "repository": self.describe(project)}

    def answer(self, request):
        for old, new in self.moved.items():
            if request.path.startswith(old):
                query = f"?{urlencode(request.query)}" if request.query else ""
                return 301, {}, {"Location": request.path.replace(old, new, 1) + query}
        return super().answer(request)

    def _org_of(self, token):
        installation, ends_at = self.issued.get(token, (None, 0))
        return self.installations.get(installation) if time.time() < ends_at else None

    def _login(self, request):
        """None without a token."""
        if self._org_of(request.token):
            return f"{APP_SLUG}[bot]"
        if request.token not in (None, TOKEN):
            raise Refusal(*BAD_CREDENTIALS)
        return request.token and TOKEN_LOGIN

    def _project(self, request, owner, repo):
        self._login(request)
        name = f"{owner}/{repo}"
        if not (project := self.named(name)) or not self.can_see(request.token, project):
            raise Refusal(*NOT_FOUND)
        if project.name.lower() != name.lower():
            query = f"?{urlencode(request.query)}" if request.query else ""
            location = request.path.replace(name, project.name, 1) + query
            raise Refusal(301, {"message": "Moved Permanently"}, {"Location": location})
        return project

    def _rate_limit(self, request):
        self._login(request)
        return {"resources": {"core": {"limit": 5000, "remaining": 4999, "reset": 0}}}

    def _user(self, request):
        if self._login(request) != TOKEN_LOGIN:
            return 403, {"message": "Resource not accessible by integration"}
        return self.describe_owner(self.add_account(TOKEN_LOGIN).login)

    def _account(self, request, username="", account_id=""):
        self._login(request)
        for name, one in (self.orgs | self.accounts).items():
            if name.lower() == username.lower() or str(one.id) == account_id:
                return self.describe_owner(name)
        return NOT_FOUND

    def _owned_by(self, owner, token):
        ours = (one for one in list(self.projects.values()) if one.owner == owner)
        return [self.describe(one) for one in ours if self.can_see(token, one)]

    def _repos_of(self, request, org):
        self._login(request)
        return self.paged(request, self._owned_by(org, request.token))

    def _public_repos_of(self, request, username):
        return self.paged(request, self._owned_by(username, None))

    def _canned(self, request, name):
        is_anonymous = self._login(request) is None
        return None if name in self.private and is_anonymous else self.repos.get(name)

    def _repository(self, request, owner, repo):
        if self._canned(request, name := f"{owner}/{repo}"):
            return {"id": self.ids[name], "full_name": name}
        return self.describe(self._project(request, owner, repo))

    def _contents(self, request, owner, repo, path):
        ref, accept = request.query.get("ref", "main"), request.headers["Accept"]
        if canned := self._canned(request, f"{owner}/{repo}"):
            files = canned.get(ref, {})
        else:
            project = self._project(request, owner, repo)
            blobs = {name: blob for name, (mode, blob) in self.tree(project, ref).items() if mode[:2] == "10"}
            files = {name: self.blob(project, blob) for name, blob in blobs.items()}
        if isinstance(content := files.get(path), dict):
            return content
        if content is None:
            prefix = f"{path}/".lstrip("/")
            inside = {one.removeprefix(prefix).partition("/")[:2] for one in files if one.startswith(prefix)}
            entries = [{"name": name, "type": "dir" if slash else "file"} for name, slash in sorted(inside)]
            listing = {"type": "dir", "entries": entries[:1000]} if ".object" in accept else entries[:1000]
            return listing if entries else NOT_FOUND
        if ".raw" in accept:
            return content
        inline = {"encoding": "base64", "content": base64.encodebytes(content).decode()}
        if len(content) > 2**20:
            inline = {"encoding": "none", "content": ""}
        return {"type": "file", "size": len(content), "sha": hashlib.sha1(content).hexdigest(), **inline}

    def _pull_request(self, request, owner, repo, pull_number):
        project = self._project(request, owner, repo)
        if not (pull := project.pulls.get(int(pull_number))):
            return NOT_FOUND
        base, head = {"ref": pull.base, "sha": project.git.head}, {"ref": "topic", "sha": pull.head}
        return {
            "number": pull.number,
            "state": "open" if pull.is_open else "closed",
            "base": base,
            "head": head,
        }

    def _comments(self, request, owner, repo, issue_number):
        pull = self._project(request, owner, repo).pulls[int(issue_number)]
        return self.paged(request, map(_comment, pull.comments))

    def _add_comment(self, request, owner, repo, issue_number):
        comment = {"id": self.next_number(), "author": self._login(request), "body": request.json["body"]}
        self._project(request, owner, repo).pulls[int(issue_number)].comments.append(comment)
        return 201, _comment(comment)

    def _change_comment(self, request, owner, repo, comment_id):
        pulls = self._project(request, owner, repo).pulls.values()
        [comment] = [one for pull in pulls for one in pull.comments if one["id"] == int(comment_id)]
        comment["body"] = request.json["body"]
        return _comment(comment)

    def _require_app(self, request):
        try:
            claims = jwt.decode(request.token or "", app_key().public_key(), ["RS256"], issuer=str(APP_ID))
        except jwt.PyJWTError:
            raise Refusal(*BAD_CREDENTIALS) from None
        if claims["exp"] > time.time() + 600:
            raise Refusal(401, {"message": "'Expiration time' claim ('exp') is too far in the future"})

    def _registration(self):
        return {"id": APP_ID, "slug": APP_SLUG, "html_url": f"{self.url}/apps/{APP_SLUG}"}

    def _app(self, request):
        self._require_app(request)
        return self._registration()

    def _installations(self, request):
        self._require_app(request)
        described = (
            {"id": number, "account": self.describe_owner(org.name), "suspended_at": None}
            for number, org in self.installations.items()
        )
        return self.paged(request, described)

    def _issue_token(self, request, installation_id):
        self._require_app(request)
        if int(installation_id) not in self.installations:
            return NOT_FOUND
        token, ends_at = f"ghs_{secrets.token_hex(18)}", int(time.time()) + self.token_seconds
        self.issued[token] = int(installation_id), ends_at
        return 201, {"token": token, "expires_at": when(ends_at)}

    def _installation_repos(self, request):
        if not (org := self._org_of(request.token)):
            return BAD_CREDENTIALS
        return self.paged(request, self._owned_by(org.name, request.token), within="repositories")

    def _new_app_page(self, request, org):
        """As if the owner had pressed the button there."""
        code = secrets.token_hex(20)
        manifest = self.manifests[code] = json.loads(request.form["manifest"])
        self._made = org, manifest
        query = urlencode({"code": code, "state": request.query["state"]})
        return _page_that_leads_to(f"{manifest['redirect_url']}?{query}")

    def _convert(self, request, code):
        if not self.manifests.pop(code, None):
            return NOT_FOUND
        self.secret = APP_SECRETS["webhook_secret"]
        return 201, self._registration() | {"client_id": "Iv1.abc", "pem": app_pem(), **APP_SECRETS}

    def _install_page(self, request, slug):
        org, manifest = self._made
        return _page_that_leads_to(f"{manifest['setup_url']}?installation_id={self.install(org)}")


def _comment(comment):
    return {"id": comment["id"], "body": comment["body"], "user": {"login": comment["author"]}}


def _page_that_leads_to(address):
    page = f'<meta http-equiv="refresh" content="0; url={address}">'
    return 200, page.encode(), {"Content-Type": "text/html", "Location": address}
