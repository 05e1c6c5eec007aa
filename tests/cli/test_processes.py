"""Real processes."""

import json
import re
import socket

import pytest

from benchmarks.faults import FaultRun
from tests.support import postgres
from tests.support.cluster import Cluster, team_environment
from tests.support.github import SECRET, deliver, settled, until
from tests.support.openai_server import KEY
from tests.support.programs import unavailable
from tests.support.running import OWNER_TOKEN, http_client, mcp_over_http, mcp_over_stdio


@pytest.mark.one_database("postgresql")
async def test_a_push_is_found_with_its_delivery_and_without(environment, remote, openai, tmp_path):
    database = environment["CODEWELL_DATABASE_URL"]
    variables = {**openai.environment, "CODEWELL_DATABASE_URL": database, "CODEWELL_POLL_SECONDS": "2"}
    with Cluster(tmp_path, team_environment(tmp_path, **variables)) as cluster:
        url = cluster.serve("server", "--no-jobs")
        cluster.start("worker", "worker")
        cluster.wait_for(url)
        async with http_client(url) as http, mcp_over_http(url) as mcp:

            async def first_hit(query, commit):
                answer = (await mcp.call_tool("search_code", {"query": query})).structured_content
                [snapshot] = answer.get("snapshots", [{}])
                return snapshot.get("commit") == commit and snapshot["embedded"] == 1 and answer["results"][0]

            push = remote.push({"refunds.py": "def refund_an_order(order):\n    order.undo()\n"})
            assert (await deliver(http, push)).status_code == 202
            assert (await until(lambda: first_hit("refund an order", push["after"])))[
                "file_path"
            ] == "refunds.py"

            dropped = remote.push({"parcels.py": "def weigh_a_parcel(parcel):\n    return parcel.grams\n"})
            assert (await until(lambda: first_hit("weigh a parcel", dropped["after"])))[
                "file_path"
            ] == "parcels.py"
            await settled(http)
        assert cluster.stop() == {"server": 0, "worker": 0}

    columns = "SELECT table_name FROM information_schema.columns WHERE udt_name = 'halfvec'"
    [(table,)] = postgres.execute(database, columns)
    [(count, dimensions)] = postgres.execute(
        database, f"SELECT count(*), min(vector_dims(embedding)) FROM {table}"
    )
    assert count > 10 and dimensions == 1536 and any("parcel.grams" in text for text in openai.embedded)
    assert not (tmp_path / "server" / "clones").exists()
    assert "indexed" in [json.loads(line)["event"] for line in cluster.log("worker").splitlines()]
    for secret in (SECRET, KEY, OWNER_TOKEN, "weigh"):
        assert secret not in cluster.log("server") + cluster.log("worker")


async def test_a_short_fault_run(tmp_path):
    programs = postgres.find_postgres() or unavailable("the fault run needs a PostgreSQL that it can restart")
    counts = await FaultRun(tmp_path, programs, seed=1).run(pushes=12)
    assert counts["workers killed"] and counts["database restarts"] and counts["embedder outages"]
    assert counts["answers checked"] > 10


@pytest.mark.one_database
async def test_a_first_serve_and_its_command_line_clients(cli, remote, tmp_path):
    rewrite = {
        "GIT_CONFIG_KEY_0": f"url.{remote.url}.insteadOf",
        "GIT_CONFIG_VALUE_0": "git@git.test:shop.git",
    }
    environment = team_environment(tmp_path, USER_TOKEN_OWNER="", GIT_CONFIG_COUNT="1", **rewrite)
    with Cluster(tmp_path, environment) as cluster:
        url = cluster.serve("server")
        cluster.wait_for(url)
        [token] = re.findall(r"cw_\S+", cluster.log("server"))
        async with http_client(url, None) as browser:
            assert (
                await browser.get(re.search(r"http\S+sign-in\S+", cluster.log("server"))[0])
            ).status_code < 400
        client = {"CODEWELL_URL": url, "CODEWELL_TOKEN": token}
        assert "6 files" in cli.ok("reindex", "git@git.test:shop.git", **client)
        client["CODEWELL_TOKEN"] = cli.ok("token", "create", "dev", "--repo", "shop", **client).strip()
        async with mcp_over_stdio(cli.environment | client, tmp_path) as mcp, http_client(url, token) as http:
            assert "search_code" in [tool.name for tool in (await mcp.list_tools()).tools]
            found = await mcp.call_tool("search_code", {"query": "verify_password"})
            assert found.structured_content["results"][0]["file_path"] == "shop/passwords.py"
            await http.delete("/api/tokens", params={"id": "dev"})
            assert "revoked" in (await mcp.call_tool("search_code", {"query": "cart"})).content[0].text
        assert cluster.stop() == {"server": 0}

        assert "token create" not in cluster.log("server")
        cluster.wait_for(cluster.serve("server"))
        assert "`codewell token create me --role owner`" in cluster.log("server")


@pytest.mark.one_database
def test_a_taken_port_is_one_line(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli.run("serve", "--port", taken.getsockname()[1])
    assert result.returncode == 1 and re.fullmatch(
        r"codewell: cannot listen .* in use; .*--port.*\n", result.stderr
    )
