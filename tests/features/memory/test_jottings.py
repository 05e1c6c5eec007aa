import boto3
import pytest
from moto.server import ThreadedMotoServer

from tests.support.memory import PNG, TOKENS, made, team_at_work
from tests.support.running import http_client


async def upload(http, data, **fields):
    return await http.post("/jottings/upload", files={"file": ("a.png", data, "image/png")}, data=fields)


async def test_pages_replies_and_images(team):
    folder = team.session.core.settings.home / "uploads"
    async with http_client(team.url, TOKENS["member"]) as http, http_client(team.url) as owner:
        topic = await made(http, "topics", name="Ideas")
        assert (await http.post("/jottings/topics", json={"name": " ideas"})).status_code == 409
        own, shared = [(await upload(http, PNG)).json()["url"] for _ in range(2)]
        for posing in (
            b"<svg onload=alert(1)>",
            b"GIF89a<script>alert(1)</script>",
            PNG[:8] + b"<html>",
            b"",
        ):
            assert "JPEG, PNG, GIF or WebP" in (await upload(http, posing)).json()["error"]
        assert (await upload(http, PNG + bytes(10 * 2**20))).status_code == 413
        assert (await upload(http, PNG, page_id="jotting-0")).status_code == 404
        assert len(list(folder.iterdir())) == 2
        image = await http.get(own)
        assert (image.content, image.headers["Content-Type"]) == (PNG, "image/png")

        page = await made(http, "pages", topic_id=topic, title="Gift cards", content=f"![]({own})")
        other = await made(http, "pages", topic_id=topic, title="Other", content=f"![]({shared})")
        text = {"content": f"Sell vouchers ![]({shared})"}
        saves = [
            await http.put(f"/jottings/pages/{page}", json=text | more)
            for more in ({}, {}, {"expected_version": 1})
        ]
        assert [(s.status_code, s.json()["version"]) for s in saves] == [(200, 2), (200, 2), (409, 2)]
        await made(owner, f"pages/{page}/replies", content="Who pays the tax?")
        await team.ren.reply_to_jotting(page_id=page, content="The buyer does.")
        assert (await team.ren.read_jotting(page_id=page)).each("author", "replies") == ["owner", "ren"]
        assert len((await http.get(f"/jottings/pages/{page}/replies")).json()["replies"]) == 2
        browsed = await team.ren.browse_jottings()
        assert (browsed.each("replies", "pages"), browsed.each("pages", "topics")) == ([2, 0], [2])
        assert (await team.ren.search_jottings(query="buyers")).each("parent") == [page]

        async def found():
            listed = (await http.get(f"/jottings/topics/{topic}/pages")).json()["pages"]
            searched = (await http.post("/jottings/search", json={"query": "voucher"})).json()["results"]
            return [one["id"] for one in listed], [one["id"] for one in searched]

        assert await found() == ([page, other], [page])
        assert (await http.patch(f"/jottings/pages/{page}")).json()["status"] == "archived"
        assert await found() == ([other], [page])
        assert "archived" in await team.ren.fails.reply_to_jotting(page_id=page, content="Hello?")
        await http.patch(f"/jottings/pages/{page}", json={"archived": False})
        await http.patch(f"/jottings/topics/{topic}", json={"archived": True})
        assert not (await http.get("/jottings/topics")).json()["topics"]
        assert not (await http.get("/jottings/pages")).json()["pages"]

        assert (await http.delete(f"/jottings/pages/{page}")).status_code == 403
        assert (await owner.delete(f"/jottings/pages/{page}")).status_code == 200
        assert [(await http.get(one)).status_code for one in (own, shared)] == [404, 200]
        assert not (await team.ren.search_memory(query="buyer"))["results"]
        await owner.delete(f"/jottings/topics/{topic}")
        assert not list(folder.iterdir()) and (await http.get(f"/jottings/pages/{other}")).status_code == 404
    async with http_client(team.url, None) as stranger:
        assert [(await stranger.get(route)).status_code for route in (shared, "/jottings/topics")] == [
            401,
            401,
        ]


@pytest.fixture
def s3():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.mark.one_database
async def test_images_in_s3(environment, s3, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    variables = {name.upper(): value for name, value in keys.items()} | {"AWS_REGION": "us-east-1"}
    bucket = boto3.resource("s3", endpoint_url=s3, region_name="us-east-1", **keys).Bucket("pictures")
    async with (
        team_at_work(environment, S3_BUCKET_NAME="pictures", AWS_ENDPOINT_URL_S3=s3, **variables) as team,
        http_client(team.url) as http,
    ):
        page = await made(http, "pages", topic_id=await made(http, "topics", name="Ideas"))
        refused = await upload(http, PNG, page_id=page)
        assert refused.status_code == 503 and "NoSuchBucket" in refused.json()["error"]
        bucket.create()
        address = (await upload(http, PNG, page_id=page)).json()["url"]
        assert (
            [one.get()["Body"].read() for one in bucket.objects.all()]
            == [(await http.get(address)).content]
            == [PNG]
        )
        assert not (team.session.core.settings.home / "uploads").exists()
        await http.delete(f"/jottings/pages/{page}")
        assert not list(bucket.objects.all())
