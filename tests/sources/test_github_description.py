"""Holds the stand-in, and what Codewell sends it, against GitHub's own description of its API.

    npm install --prefix /tmp/octokit @octokit/openapi @octokit/openapi-webhooks
    CODEWELL_TEST_OCTOKIT=/tmp/octokit/node_modules/@octokit pytest tests/sources/test_github_description.py

The stand-in gives only the fields that are read, so no field is required of it; each that it gives must be
described, and of the type that is described.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

import pytest

from codewell.errors import NotFound
from codewell.settings import load_settings
from codewell.sources.hosts.github import app
from codewell.sources.hosts.table import Hosts
from tests.support.github_server import TOKEN_LOGIN, GitHubServer

FOLDER = os.environ.get("CODEWELL_TEST_OCTOKIT")
PAGES = {"/organizations/{org}/settings/apps/new", "/apps/{slug}/installations/new"}  # no part of the API
TYPES = {"string": str, "integer": int, "number": int | float, "boolean": bool, "array": list, "object": dict}

pytestmark = pytest.mark.skipif(not FOLDER, reason="CODEWELL_TEST_OCTOKIT is not set")


class Description(dict):
    def __init__(self, package):
        super().__init__(json.loads(Path(FOLDER, package, "generated", "api.github.com.json").read_bytes()))

    def resolved(self, part):
        while "$ref" in part:
            _, _, kind, name = part["$ref"].split("/")
            part = self["components"][kind][name]
        return part

    def faults(self, value, schema, place=""):
        schema = self.resolved(schema)
        if choices := schema.get("oneOf") or schema.get("anyOf"):
            return min((self.faults(value, one, place) for one in choices), key=len)
        if parts := [self.resolved(one) for one in schema.get("allOf", [])]:
            schema = {
                "type": "object",
                "properties": {k: v for one in parts for k, v in one["properties"].items()},
            }
        kinds = schema.get("type", "object")
        kinds = [kinds] if isinstance(kinds, str) else kinds
        if value is None:
            return [] if schema.get("nullable") or "null" in kinds else [f"{place} is null"]
        if not any(isinstance(value, TYPES[kind]) for kind in kinds if kind != "null"):
            return [f"{place} is no {kinds}"] * 100  # worse than any fault within the right choice
        if isinstance(value, list):
            return [fault for one in value for fault in self.faults(one, schema["items"], f"{place}[]")]
        if not isinstance(value, dict):
            return [] if value in schema.get("enum", [value]) else [f"{place} cannot be {value!r}"]
        described, faults = schema.get("properties", {}), []
        for name, one in value.items():
            is_known = name in described
            faults += (
                self.faults(one, described[name], f"{place}.{name}") if is_known else [f"no {place}.{name}"]
            )
        return faults


def use_every_route(github):
    shop = github.add_project("acme/shop", files={"src/a.py": "a = 1\n"})
    github.install("acme"), github.add_account("ann"), github.add_account(TOKEN_LOGIN)
    github.propose(shop, 1, {"b.py": ""})
    github.manifests["code"] = {"name": "Codewell"}
    app.exchange(github.url, "code")
    for variables in (github.environment, github.app_environment):
        api = Hosts(load_settings(variables))["github"].api()
        for name in ("acme", "ann", TOKEN_LOGIN):
            with suppress(NotFound):  # the App is installed on only one
                list(api.repositories(api.owner(name, api.owner(name).id)))
        api.content("acme/shop", "src/a.py", "main"), api.content("acme/shop", "src", None)
        api.repository("acme/shop"), api.pull_request("acme/shop", 1), api.allowance()
        for text in ("<!-- one", "<!-- two"):
            api.keep_comment("acme/shop", 1, "<!--", text)


def test_routes_parameters_and_bodies():
    described, faults = Description("openapi"), []
    with GitHubServer() as github:
        use_every_route(github)
    used = {(request.method, template) for request, template, *_ in github.exchanges}
    assert used == {route[:2] for route in github._routes if route[1] not in PAGES}
    for request, template, status, body in github.exchanges:
        operation = described["paths"][template.replace(":path", "")][request.method.lower()]
        parameters = {
            one["name"]: one["schema"] for one in map(described.resolved, operation.get("parameters", []))
        }
        for name, value in request.query.items():
            faults += described.faults(int(value) if value.isdecimal() else value, parameters[name], name)
        if request.body:
            sent = operation["requestBody"]["content"]["application/json"]["schema"]
            faults += described.faults(request.json, sent, template)
            assert set(sent.get("required", [])) <= set(request.json)
        forms = described.resolved(operation["responses"][str(status)])["content"]
        form = forms.get(request.headers["Accept"].removesuffix("+json")) or forms["application/json"]
        faults += described.faults(body, form["schema"], template)
    assert not faults
    assert not described.faults(app.PERMISSIONS, described["components"]["schemas"]["app-permissions"])


def test_deliveries_and_the_events_that_an_app_asks_for():
    described = Description("openapi-webhooks")
    with GitHubServer() as github:
        shop = github.add_project("acme/shop", files={"a.py": ""})
        deliveries = [github.create("acme/till"), github.push(shop, {"b.py": ""})]
        deliveries += [github.rename(shop, name) for name in ("acme/store", "labs/store")]
        deliveries += [github.archive(shop, archived) for archived in (True, False)]
        deliveries += [github.set_visibility(shop, one) for one in ("public", "private")]
        deliveries += [*(github.propose(shop, 1, {"c.py": text}) for text in "12"), github.delete(shop)]
    for event, payload in deliveries:
        name = "-".join(filter(None, [event, payload.get("action")])).replace("_", "-")
        schema = described["webhooks"][name]["post"]["requestBody"]["content"]["application/json"]["schema"]
        assert not described.faults(payload, schema, name)
    hooks = [hook["post"]["x-github"] for hook in described["webhooks"].values()]
    assert set(app.EVENTS) <= {one["subcategory"] for one in hooks if "app" in one["supported-webhook-types"]}
