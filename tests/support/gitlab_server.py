"""A loopback stand-in for the parts of GitLab that Codewell uses, as its documentation describes them."""

import base64
import hmac
import json
import time
import uuid
from posixpath import basename, dirname

from tests.support.host_server import HostServer, Refusal, when

TOKEN, TOKEN_LOGIN = "glpat-test0123456789", "indexer"
SECRET = "whsec_" + base64.b64encode(b"the signing key, of 32 bytes....").decode()
NOT_FOUND = 404, {"message": "404 Not Found"}

_SIMPLE_FIELDS = "id", "path_with_namespace", "namespace", "default_branch", "last_activity_at"
_SYSTEM_EVENTS = {"created": "create", "deleted": "destroy", "renamed": "rename", "transferred": "transfer"}


class GitLabServer(HostServer):
    """A subgroup is an organisation whose name has a slash."""

    key, pull_ref = "gitlab", "refs/merge-requests/{}/head"

    def __init__(self):
        super().__init__()
        self.secret = SECRET
        self.token_sees_private = True
        self.extras = {}  # more fields of a project's JSON, by its id
        project, request = "/projects/{project}", "/projects/{project}/merge_requests/{number}"
        for method, template, handler in [
            ("GET", "/user", self._user),
            ("GET", "/groups/{group}", self._group),
            ("GET", "/groups/{group}/projects", self._projects_of),
            ("GET", project, lambda request, project: self.describe(self._project(request, project))),
            ("GET", project + "/repository/files/{path}", self._file),
            ("GET", project + "/repository/tree", self._folder),
            ("GET", request, self._merge_request),
            ("GET", request + "/notes", self._notes),
            ("POST", request + "/notes", self._add_note),
            ("PUT", request + "/notes/{note}", self._change_note),
        ]:
            self.route(method, f"/api/v4{template}", handler)

    @property
    def environment(self):
        return {"GITLAB_URL": self.url, "GITLAB_TOKEN": TOKEN, "GITLAB_WEBHOOK_SECRET": SECRET}

    def can_see(self, token, project):
        return project.visibility == "public" or (token == TOKEN and self.token_sees_private)

    def describe(self, project):
        return {
            "id": project.id,
            "path_with_namespace": project.name,
            "namespace": {"id": self.add_org(project.owner).id, "full_path": project.owner},
            "visibility": project.visibility,
            "repository_access_level": "enabled",
            "archived": project.archived,
            "default_branch": "main",
            "last_activity_at": when(project.pushed_at).replace("Z", ".000Z"),
            **({"forked_from_project": {"id": 1}} if project.fork else {}),
            **self.extras.get(project.id, {}),
        }

    def signed(self, event, payload, *, secret=None, guid=None, as_token=False, sent_at=None):
        """The arguments of a POST: with a signature, or with the secret itself."""
        body, guid, secret = json.dumps(payload).encode(), guid or str(uuid.uuid4()), secret or self.secret
        headers = {"Content-Type": "application/json", "X-Gitlab-Event": event, "Idempotency-Key": guid}
        if as_token:
            return {"content": body, "headers": headers | {"X-Gitlab-Token": secret}}
        sent_at, key = str(int(sent_at or time.time())), base64.b64decode(secret.removeprefix("whsec_"))
        signature = base64.b64encode(
            hmac.digest(key, f"{guid}.{sent_at}.".encode() + body, "sha256")
        ).decode()
        headers |= {"webhook-id": guid, "webhook-timestamp": sent_at, "webhook-signature": f"v1,{signature}"}
        return {"content": body, "headers": headers}

    def project_event(self, action, project):
        return "System Hook", {
            "event_name": f"project_{_SYSTEM_EVENTS.get(action, 'update')}",
            "project_id": project.id,
            "path_with_namespace": project.name,
            "project_visibility": project.visibility,
        }

    def push_event(self, project, ref, before, after):
        about = {"project_id": project.id, "project": _in_hooks(project)}
        return "Push Hook", {"object_kind": "push", "ref": ref, "before": before, "after": after, **about}

    def pull_event(self, project, number, *, is_new):
        change = {"action": "open"} if is_new else {"action": "update", "oldrev": "0" * 40}
        about = {"project": _in_hooks(project), "object_attributes": {"iid": number, **change}}
        return "Merge Request Hook", {"object_kind": "merge_request", **about}

    def _check(self, request):
        if request.token not in (None, TOKEN):
            raise Refusal(401, {"message": "401 Unauthorized"})

    def _project(self, request, given):
        self._check(request)
        project = self.projects.get(int(given)) if given.isdecimal() else self.named(given)
        if not project or not self.can_see(request.token, project):
            raise Refusal(*NOT_FOUND)
        return project

    def _user(self, request):
        if request.token != TOKEN:
            return 401, {"message": "401 Unauthorized"}
        return {"id": self.add_account(TOKEN_LOGIN).id, "username": TOKEN_LOGIN}

    def _group(self, request, group):
        self._check(request)
        for org in list(self.orgs.values()):
            if group.lower() in (org.name.lower(), str(org.id)):
                return {"id": org.id, "full_path": org.name}
        raise Refusal(*NOT_FOUND)

    def _projects_of(self, request, group):
        name, is_deep = self._group(request, group)["full_path"], request.query.get("include_subgroups")
        inside = (
            one
            for one in list(self.projects.values())
            if one.owner == name or (is_deep == "true" and one.owner.startswith(f"{name}/"))
        )
        archived = request.query.get("archived")
        chosen = (one for one in inside if archived in (None, str(one.archived).lower()))
        described = [self.describe(one) for one in chosen if self.can_see(request.token, one)]
        if not request.token:
            described = [{name: one[name] for name in _SIMPLE_FIELDS} for one in described]
        return self.paged(request, described)

    def _file(self, request, project, path):
        project = self._project(request, project)
        mode, blob_id = self.tree(project, request.query["ref"]).get(path, ("040000", ""))
        if mode == "040000":
            return NOT_FOUND
        data = b"" if mode == "160000" else self.blob(project, blob_id)
        content = {"encoding": "base64", "content": base64.b64encode(data).decode()}
        return {"file_path": path, "blob_id": blob_id, "size": len(data), **content}

    def _folder(self, request, project):
        tree, kinds = self.tree(self._project(request, project), request.query.get("ref")), {"04": "tree"}
        entries = [
            {
                "id": one,
                "name": basename(path),
                "path": path,
                "mode": mode,
                "type": kinds.get(mode[:2], "blob"),
            }
            for path, (mode, one) in tree.items()
            if dirname(path) == request.query.get("path", "")
        ]
        return self.paged(request, entries) if entries else NOT_FOUND

    def _pull(self, request, project, number):
        if not (pull := self._project(request, project).pulls.get(int(number))):
            raise Refusal(*NOT_FOUND)
        return pull

    def _merge_request(self, request, project, number):
        pull = self._pull(request, project, number)
        state = "opened" if pull.is_open else "closed"
        return {"iid": pull.number, "state": state, "target_branch": pull.base, "sha": pull.head}

    def _notes(self, request, project, number):
        return self.paged(request, map(self._note, self._pull(request, project, number).comments))

    def _add_note(self, request, project, number):
        comment = {"id": self.next_number(), "author": TOKEN_LOGIN, "body": request.json["body"]}
        self._pull(request, project, number).comments.append(comment)
        return 201, self._note(comment)

    def _change_note(self, request, project, number, note):
        [comment] = [one for one in self._pull(request, project, number).comments if one["id"] == int(note)]
        comment["body"] = request.json["body"]
        return self._note(comment)

    def _note(self, comment):
        author = {"id": self.add_account(comment["author"]).id, "username": comment["author"]}
        return {"id": comment["id"], "body": comment["body"], "author": author}


def _in_hooks(project):
    return {"id": project.id, "path_with_namespace": project.name, "default_branch": "main"}
