"""Limits, the guards around requests, health checks, metrics and the log."""

import asyncio
import json
import logging
import re
import shutil
import socket
import subprocess

import pytest

from codewell.app import offered_tools, web_server
from codewell.cli.logs import LineFormatter
from codewell.errors import RateLimited
from codewell.service.callers import Caller, Role
from codewell.service.core import Session
from codewell.service.ops import health as system_health
from codewell.service.ops.checks import CHECKS
from codewell.settings import load_settings
from tests.support.github import deliver, settled
from tests.support.github_server import GitHubServer
from tests.support.programs import eventually, free_port, unavailable
from tests.support.running import COLLABORATOR_TOKEN, http_client, local_session, mcp_over_http

pytestmark = pytest.mark.one_database


async def search_from(http, address):
    return await http.get("/api/code/search?q=cart&mode=exact", headers={"X-Forwarded-For": address})


@pytest.mark.parametrize("variables", [{"CODEWELL_SEARCH_RATE_LIMIT": ""}])
async def test_the_21st_search_in_a_minute_is_refused_whatever_address_it_claims(http):
    answers = [await search_from(http, f"203.0.113.{n}") for n in range(20)]
    refusal = await http.post("/api/code/search", json={"q": "cart"})
    assert {answer.status_code for answer in answers} == {200}
    assert (refusal.status_code, refusal.json()["code"]) == (429, "rate_limited")
    assert 1 <= int(refusal.headers["Retry-After"]) <= 60


@pytest.mark.parametrize(
    "variables", [{"CODEWELL_SEARCH_RATE_LIMIT": "1/minute", "CODEWELL_TRUSTED_PROXIES": "127.0.0.0/8"}]
)
async def test_searches_count_for_each_user_and_a_strangers_for_the_address_that_a_proxy_names(http, server):
    async with http_client(server, COLLABORATOR_TOKEN) as member, http_client(server, "wrong") as stranger:
        claimed = ["203.0.113.1", "203.0.113.2", "198.51.100.9, 203.0.113.1", "2001:db8::1", "2001:db8::2"]
        assert [(await search_from(stranger, one)).status_code for one in claimed] == [
            401,
            401,
            429,
            401,
            429,
        ]
        asked = [(http, "203.0.113.1"), (member, "203.0.113.1"), (member, "203.0.113.9")]
        assert [(await search_from(*one)).status_code for one in asked] == [200, 200, 429]


@pytest.mark.parametrize("variables", [{"CODEWELL_USER_RATE_LIMIT": "2/minute"}])
async def test_tool_calls_count_against_their_user(http, server):
    async with mcp_over_http(server) as owner, mcp_over_http(server, COLLABORATOR_TOKEN) as member:
        replies = [
            await mcp.call_tool("search_code", {"query": "cart"}) for mcp in (owner, owner, owner, member)
        ]
    assert [reply.is_error for reply in replies] == [False, False, True, False]
    assert replies[2].structured_content["retry_after"] > 0
    metrics = (await http.get("/metrics")).text
    assert 'codewell_tool_calls_total{outcome="rate_limited",tool="search_code"} 1.0' in metrics
    assert 'codewell_http_requests_total{method="GET",route="/api/code/repos",status="200"}' in metrics


async def test_replicas_share_a_limit_through_valkey_and_outlive_it(environment, tmp_path):
    program = shutil.which("valkey-server") or shutil.which("redis-server") or unavailable("no valkey-server")
    port = free_port()
    command = [program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    shared = {"CODEWELL_REDIS_URL": f"valkey://127.0.0.1:{port}", "CODEWELL_SEARCH_RATE_LIMIT": "1/minute"}

    def is_up():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    async with local_session(environment, **shared) as one, local_session(environment, **shared) as other:
        with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as valkey:
            try:
                eventually(is_up)
                await one.counted_as_search()
                with pytest.raises(RateLimited):
                    await other.counted_as_search()
            finally:
                valkey.kill()
        await one.counted_as_search()
        with pytest.raises(RateLimited):
            await one.counted_as_search()
        assert not (await system_health.system_health(one)).services["redis"].healthy


@pytest.mark.parametrize(
    "variables",
    [{"CODEWELL_ALLOWED_HOSTS": "127.0.0.1,*.team.test", "CODEWELL_CORS_ORIGINS": "https://app.test"}],
)
async def test_hosts_origins_bodies_and_the_api_page(server):
    async with http_client(server) as http:
        for path, host, status in (
            ("/docs", "code.team.test:8", 200),
            ("/docs", "x.test", 400),
            ("/health", "x", 200),
        ):
            assert (await http.get(path, headers={"Host": host})).status_code == status
        for origin, allowed in (("https://app.test", True), ("https://other.test", False)):
            asked = await http.options(
                "/mcp", headers={"Origin": origin, "Access-Control-Request-Method": "POST"}
            )
            assert ("access-control-allow-origin" in asked.headers) == allowed
        for path in ("/api/code/search", "/mcp"):
            refusal = await http.post(path, json={"q": "x" * 5_000_000})
            assert (refusal.status_code, refusal.json()["code"]) == (413, "too_large")
        page = (await http.get("/docs")).text
        assert "GET /api/code/search" in page and not re.search(r'(src|href)="(https?:)?//', page)
        assert "/api/code/webhook" in (await http.get("/openapi.json")).json()["paths"]


@pytest.mark.one_database("sqlite", "postgresql")
async def test_the_health_tool_opens_and_resolves_alerts_and_keeps_to_grants(http, session, remote):
    core = web_server(session.core).state.core

    async def check(caller=session.caller):
        return (await offered_tools("health").call(Session(core, caller), "check_system_health", {})).data

    healthy = await check()
    assert healthy.all_healthy and set(healthy.services) >= {"database", "queue", "index", "webhook"}
    push = remote.push()
    away = remote.bare.path.rename(remote.bare.path.with_name("away"))
    await deliver(http, push)
    await settled(http, "failing")
    failing = await check()
    assert not failing.all_healthy and "acme/shop is behind" in failing.recommendations[0]
    outsider = await check(Caller("dev", Role.COLLABORATOR, frozenset()))
    assert outsider.all_healthy and "shop" not in repr(outsider)
    assert [alert.opened_at for alert in (await check()).alerts] == [failing.alerts[0].opened_at]

    away.rename(remote.bare.path)
    await deliver(http, push)
    await settled(http)
    assert (await check()).alerts[0].resolved_at and not (await check()).alerts


async def test_each_service_is_checked_apart_and_in_time(environment, openai, monkeypatch):
    with GitHubServer() as github:
        async with local_session(environment, **openai.environment, **github.environment) as session:
            await asyncio.to_thread(session.core.embedder.embed_query, "loads the client")
            openai.fail = lambda _: 500
            services = (await system_health.system_health(session)).services
            assert "4,999 of 5,000" in services["github"].detail and "500" in services["embedder"].detail
            monkeypatch.setitem(CHECKS, "embedder", lambda _core: asyncio.sleep(60))
            monkeypatch.setattr(system_health, "CHECK_SECONDS", 0.3)
            assert (
                "did not answer" in (await system_health.system_health(session)).services["embedder"].detail
            )


def test_the_log_blanks_secrets_wherever_they_are():
    settings = load_settings({"GITHUB_TOKEN": "ghp_abcdef", "USER_TOKEN_DEV": 'quo"ted-token'})
    error = ValueError("postgresql://me:hunter22@db/x ghp_abcdef")
    facts = {"msg": "sent %s\nfake line", "args": ('quo"ted-token',), "exc_info": (ValueError, error, None)}
    record = logging.makeLogRecord({**facts, "levelname": "ERROR", "header": "cw_" + "a" * 43, "status": 500})
    line = LineFormatter(settings, as_json=True).format(record)
    assert json.loads(line)["status"] == 500 and line.count("[redacted]") == 4
    for text in (line, LineFormatter(settings, as_json=False).format(record)):
        assert not re.search("ghp_|hunter|ted-token|cw_a|\nfake", text)
