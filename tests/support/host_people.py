"""The stand-ins for GitHub and GitLab, with people: OAuth, groups, and who may read what."""

import base64
import hashlib
import secrets
from html import escape
from urllib.parse import urlencode

from tests.support.github_server import APP_SECRETS, GitHubServer
from tests.support.gitlab_server import GitLabServer
from tests.support.host_server import Refusal

CLIENT_ID, CLIENT_SECRET = "Iv1.abc", APP_SECRETS["client_secret"]


def challenge_of(verifier):
    return base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")


class _WithPeople:
    """Each change returns its delivery: an event and a payload."""

    def __init__(self):
        super().__init__()
        self.codes, self.access_tokens, self.refresh_tokens = {}, {}, {}  # the last two lead to an Account
        self.all_tokens, self.person_token_seconds, self.blocked = [], 7200, set()
        self.route("GET", self.authorize_path, self._authorize)
        self.route("POST", self.token_path, self._give_tokens)

    @property
    def sign_in_environment(self):
        prefix = self.key.upper()
        return self.environment | {f"{prefix}_CLIENT_ID": CLIENT_ID, f"{prefix}_CLIENT_SECRET": CLIENT_SECRET}

    def can_see(self, token, project):
        account = self.access_tokens.get(token)
        return self.shows(account.login, project) if account else super().can_see(token, project)

    def is_reader(self, login, project):
        """By name or through a team."""
        teams = self.orgs[project.owner].teams if project.owner in self.orgs else {}
        return login in project.readers or any(login in teams.get(team, ()) for team in project.teams)

    def join(self, login, org, team=None):
        self.add_account(login)
        org = self.add_org(org)
        (org.teams.setdefault(team, set()) if team else org.members).add(login)
        return self.group_event(login, org, team, is_in=True)

    def leave(self, login, org, team=None):
        """Leaving an organisation takes its teams and repositories too."""
        org = self.orgs[org]
        theirs = [one.readers for one in self.projects.values() if one.owner == org.name]
        for logins in [org.teams[team]] if team else [org.members, *org.teams.values(), *theirs]:
            logins.discard(login)
        return self.group_event(login, org, team, is_in=False)

    def share(self, project, login, is_shared=True):
        (project.readers.add if is_shared else project.readers.discard)(login)
        return self.reader_event(login, project, is_shared)

    def share_with_team(self, project, team, is_shared=True):
        (project.teams.add if is_shared else project.teams.discard)(team)
        return self.team_event(project, is_shared)

    def withdraw_consent(self, login):
        for given in (self.access_tokens, self.refresh_tokens):
            for token in [token for token, account in given.items() if account.login == login]:
                del given[token]

    def _person(self, request):
        if not (account := self.access_tokens.get(request.token)):
            raise Refusal(401, {"message": "Bad credentials"})
        if account.login in self.blocked:
            raise Refusal(403, {"message": "Your account has been blocked"})
        return account

    def _user(self, request):
        is_person = request.token in self.access_tokens
        return self.describe_person(self._person(request)) if is_person else super()._user(request)

    def _authorize(self, request):
        """With no `login`, a page on which to choose one."""
        asked = request.query
        assert (asked["client_id"], asked["code_challenge_method"]) == (CLIENT_ID, "S256")
        if "login" not in asked:
            link = '<p><a href="?{}">Continue as {}</a>'
            links = (link.format(escape(urlencode(asked | {"login": one})), one) for one in self.accounts)
            return 200, "".join(links).encode(), {"Content-Type": "text/html"}
        code = secrets.token_hex(10)
        self.codes[code] = self.accounts[asked["login"]], asked["code_challenge"], asked["redirect_uri"]
        back = urlencode({"code": code, "state": asked["state"]})
        return 302, b"", {"Location": f"{asked['redirect_uri']}?{back}"}

    def _give_tokens(self, request):
        """A code and a refresh token each work once, and a refresh ends the access token before it."""
        form = request.form
        if (form.get("client_id"), form.get("client_secret")) != (CLIENT_ID, CLIENT_SECRET):
            return self.token_error("client")
        if form["grant_type"] == "refresh_token":
            if not (account := self.refresh_tokens.pop(form["refresh_token"], None)):
                return self.token_error("refresh")
            self.access_tokens.pop(form["refresh_token"].replace("refresh", "access"), None)
        else:
            account, *proofs = self.codes.pop(form["code"], [None])
            if proofs != [challenge_of(form["code_verifier"]), form["redirect_uri"]]:
                return self.token_error("code")
        access = f"access-{secrets.token_hex(16)}"
        refresh = access.replace("access", "refresh")
        self.access_tokens[access] = self.refresh_tokens[refresh] = account
        self.all_tokens += [access, refresh]
        given = {"access_token": access, "refresh_token": refresh, "expires_in": self.person_token_seconds}
        if "json" not in request.headers["Accept"] and self.key == "github":
            return urlencode(given).encode()
        return given | {"token_type": "bearer"}


class GitHubWithPeople(_WithPeople, GitHubServer):
    authorize_path, token_path = "/login/oauth/authorize", "/login/oauth/access_token"

    def __init__(self):
        super().__init__()
        self.invited = set()  # the logins whose membership is still pending
        self.route("GET", "/user/memberships/orgs", self._memberships)
        self.route("GET", "/user/teams", self._teams)

    def may_read(self, login, project):
        is_member = any(login in org.members for org in self.orgs.values())
        is_open = project.visibility == "public" or (project.visibility == "internal" and is_member)
        return is_open or self.is_reader(login, project)

    shows = may_read

    def describe(self, project):
        return super().describe(project) | {"permissions": {"admin": False, "push": False, "pull": True}}

    def describe_person(self, account):
        return {"id": account.id, "login": account.login, "name": account.login.title()}

    def token_error(self, what):
        errors = {"client": "incorrect_client_credentials", "code": "bad_verification_code"}
        return {"error": errors.get(what, "bad_refresh_token")}  # with 200, as GitHub does

    def group_event(self, login, org, team, *, is_in):
        user, action = self.describe_owner(login), "added" if is_in else "removed"
        if team:
            return "membership", {"action": action, "scope": "team", "member": user, "team": {"slug": team}}
        about = {"membership": {"user": user}, "organization": _organisation(org)}
        return "organization", {"action": f"member_{action}", **about}

    def reader_event(self, login, project, is_shared):
        about = {"member": self.describe_owner(login), "repository": self.describe(project)}
        return "member", {"action": "added" if is_shared else "removed", **about}

    def team_event(self, project, is_shared):
        action = "added_to_repository" if is_shared else "removed_from_repository"
        return "team", {"action": action, "repository": self.describe(project)}

    def _login(self, request):
        return self._person(request).login if request.token in self.access_tokens else super()._login(request)

    def _memberships(self, request):
        login = self._person(request).login
        state = "pending" if login in self.invited else "active"
        theirs = (org for org in list(self.orgs.values()) if login in org.members)
        memberships = ({"state": state, "organization": _organisation(org)} for org in theirs)
        return self.paged(request, memberships if request.query.get("state", state) == state else [])

    def _teams(self, request):
        login = self._person(request).login
        teams = (
            {"id": _team_id(org, team), "slug": team, "organization": _organisation(org)}
            for org in list(self.orgs.values())
            for team, members in org.teams.items()
            if login in members
        )
        return self.paged(request, teams)


class GitLabWithPeople(_WithPeople, GitLabServer):
    """A group's members are its guests, and a team is a subgroup with which projects are shared."""

    authorize_path, token_path = "/oauth/authorize", "/oauth/token"

    def __init__(self):
        super().__init__()
        self.external = set()
        self.route("GET", "/api/v4/groups", self._groups)
        self.route("GET", "/api/v4/projects", self._member_projects)

    def may_read(self, login, project):
        level = self.describe(project)["repository_access_level"]
        is_open = project.visibility == "public" or (
            project.visibility == "internal" and login not in self.external
        )
        return level != "disabled" and (self.is_reader(login, project) or (is_open and level == "enabled"))

    def shows(self, login, project):
        is_guest = login in self.add_org(project.owner).members
        return project.visibility != "private" or is_guest or self.is_reader(login, project)

    def describe_person(self, account):
        is_external = account.login in self.external
        return {
            "id": account.id,
            "username": account.login,
            "name": account.login.title(),
            "external": is_external,
        }

    def token_error(self, what):
        return (401, {"error": "invalid_client"}) if what == "client" else (400, {"error": "invalid_grant"})

    def group_event(self, login, org, team, *, is_in):
        name = "user_add_to_group" if is_in else "user_remove_from_group"
        return "Member Hook", {"event_name": name, "group_id": org.id, "user_id": self.accounts[login].id}

    def reader_event(self, login, project, is_shared):
        name = "user_add_to_team" if is_shared else "user_remove_from_team"
        return "System Hook", {
            "event_name": name,
            "project_id": project.id,
            "user_id": self.accounts[login].id,
        }

    def team_event(self, project, is_shared):
        """GitLab sends nothing when a project is shared with a group."""

    def _check(self, request):
        return self._person(request) if request.token in self.access_tokens else super()._check(request)

    def _groups(self, request):
        login, groups = self._person(request).login, []
        for org in list(self.orgs.values()):
            if login in org.members or "min_access_level" not in request.query:
                groups.append({"id": org.id, "full_path": org.name})
            teams = (team for team, members in org.teams.items() if login in members)
            groups += [{"id": _team_id(org, team), "full_path": f"{org.name}/{team}"} for team in teams]
        return self.paged(request, groups)

    def _member_projects(self, request):
        login = self._person(request).login
        is_listed = self.is_reader if int(request.query.get("min_access_level", 0)) >= 20 else self.shows
        return self.paged(
            request, (self.describe(one) for one in list(self.projects.values()) if is_listed(login, one))
        )


def _organisation(org):
    return {"id": org.id, "login": org.name}


def _team_id(org, team):
    return org.id * 1000 + list(org.teams).index(team)


HOSTS = {"github": GitHubWithPeople, "gitlab": GitLabWithPeople}
