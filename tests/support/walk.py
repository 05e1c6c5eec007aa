"""Calling every route and tool. They are found by discovery, and given arguments by their parameters' names."""

import re
import secrets

from fastapi.routing import iter_route_contexts

from codewell.app import web_server

NO_TOKEN_NEEDED = {"/health", "/sign-in", "/auth/start", "/auth/callback", "/static/{name}"}
OWN_SECRET = {"/api/code/webhook", "/api/reflection/tick", "/api/jottings/tick"}

# What a route or tool is given, by the name of its parameter. None of it names the canary.
ARGUMENTS = {
    **dict.fromkeys(("q", "query", "symbol"), "classified"),
    "path": "plan.py",
    "line": 1,
    "base": "HEAD~1",
    "head": "HEAD",
    "url": "no-such-scheme:",
}
_BY_TYPE = {"integer": 1, "number": 1, "boolean": False, "array": [], "object": {}}


def routes_of(core):
    contexts = iter_route_contexts(web_server(core).routes)
    return sorted({(method, route.path) for route in contexts for method in route.methods - {"HEAD"}})


async def call_route(http, method, path, repo=None, *, is_form=False, **given):
    values = ARGUMENTS | ({"repo": repo, "name": repo, "source": repo} if repo else {}) | given
    values = {name: value for name, value in values.items() if value is not None}
    if path.startswith("/jottings"):  # there it names a topic, which the whole team would then see
        values["name"] = secrets.token_hex()
    url = re.sub(r"\{(\w+)[^}]*\}", lambda match: str(values.get(match[1], 1)), path)
    body = {} if method == "GET" else {"data" if is_form else "json": values}
    response = await http.request(method, url, params=values, **body)
    return response.status_code, response.text


async def call_tool(http, tool, repo=None, **given):
    values = ARGUMENTS | ({"repo": repo} if repo else {}) | given
    values = {name: value for name, value in values.items() if value is not None}
    arguments = {
        name: values.get(name, schema.get("enum", [_BY_TYPE.get(schema.get("type"), "x")])[0])
        for name, schema in tool.schema["properties"].items()
        if name in values or name in tool.schema.get("required", ())
    }
    message = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": tool.name, "arguments": arguments},
    }
    response = await http.post("/mcp", json=message, headers={"Accept": "application/json"})
    return response.status_code, response.text
