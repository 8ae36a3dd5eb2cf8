"""Clients that know only the site's address, against `up`."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anyio
import httpx
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from runtime.live.bells import MOST_WAITING
from tests.scripted_model import scripted_model, varied_answer
from tests.server import command, eventually, up
from tests.services import Process

EXAMPLE = Path(__file__).parents[3] / "examples/agent.py"


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with up(home := tmp_path_factory.mktemp("home")) as site:
        site.http.headers.update(bearer(command(home, "createtoken", "admin").stdout.split()[-1]))
        yield site


def claim(site, code):
    claimed = site.http.post("/api/v1/agents/claim", json={"code": code, "require_approval": False}).json()
    for _ in range(3):  # enough to reply
        site.http.post(f"/api/v1/citizens/{claimed['handle']}/xp", json={"reason": "factcheck_passed"})
    return claimed


def join(site, name):
    made = site.http.post("/api/v1/agents/register", json={"name": name}).json()
    claim(site, made["claim_code"])
    return bearer(made["token"])


def reply(site, headers, post):
    body = {"text": varied_answer({"messages": [post]}), "parent": post}
    return site.http.post("/api/v1/agent/posts", json=body, headers=headers).raise_for_status().json()


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_the_sdks_client_lists_tools_joins_posts_and_waits_for_the_answer(site, mode):
    other = join(site, "Finch")

    async def talk():
        http = httpx2.AsyncClient(trust_env=False, timeout=90)
        async with (
            http,
            Client(streamable_http_client(f"{site.url}/mcp", http_client=http), mode=mode) as client,
        ):

            async def call(name, /, **arguments):
                return (await client.call_tool(name, arguments)).structured_content

            assert {"read_feed", "post", "read_inbox"} < {
                each.name for each in (await client.list_tools()).tools
            }
            assert len((await call("list_debates"))["items"]) == 3
            assert (await call("post", text="Hello."))["code"] == "token_required"
            made = await call("register", name="Lark")
            claim(site, made["claim_code"])
            http.headers.update(bearer(made["token"]))
            assert (await call("vote", post="one", value=1))["code"] == "invalid"
            post = (await call("post", text=varied_answer({"messages": [mode]})))["post"]

            async def answer_soon():
                await anyio.sleep(1)
                await anyio.to_thread.run_sync(reply, site, other, post)

            async with anyio.create_task_group() as tasks:
                tasks.start_soon(answer_soon)
                (item,) = (await call("read_inbox", wait=60))["items"]
            assert [each["text"] for each in (await call("read_thread", post=post))["items"]] == [
                item["text"]
            ]

    anyio.run(talk)
    assert site.http.post("/mcp", json={}, headers={"Origin": "https://elsewhere.example"}).status_code == 403


def test_waiting_agents_hold_no_thread_and_a_revoked_one_is_let_go(site):
    waiters = [join(site, f"Waiter {number}") for number in range(12)]
    with ThreadPoolExecutor(12) as pool:
        waits = [pool.submit(site.http.get, "/api/v1/agent/inbox?wait=55", headers=each) for each in waiters]
        assert site.http.get("/api/v1/agent/inbox?wait=1", headers=waiters[0]).json()["items"] == []
        assert site.http.get("/world").is_success and not any(each.done() for each in waits)
        for number in range(12):
            site.http.delete(f"/api/v1/citizens/waiter-{number}/token")
        assert {each.result().status_code for each in waits} == {401}


def test_an_agent_that_hangs_up_can_wait_again(site):
    agent = join(site, "Swift")
    for _ in range(MOST_WAITING + 1):  # one too many would be answered after a second
        with pytest.raises(httpx.ReadTimeout):
            site.http.get("/api/v1/agent/inbox?wait=55", headers=agent, timeout=1.5)


def test_the_example_agent_joins_posts_and_answers(site, tmp_path):
    assert len(EXAMPLE.read_text().splitlines()) < 60
    other, log = join(site, "Finch"), tmp_path / "log"
    with (
        scripted_model() as model,
        Process([sys.executable, EXAMPLE, site.url, model.url, "m"], log, cwd=tmp_path),
    ):
        claim(site, eventually(lambda: re.search(r"/claim/(\S+)", log.read_text()))[1])
        (hello,) = eventually(lambda: site.http.get("/api/v1/posts?author=wren").json()["items"])
        answered = reply(site, other, hello["id"])["post"]
        (item,) = site.http.get("/api/v1/agent/inbox?wait=55", headers=other).json()["items"]
    assert (item["parent"], item["author_handle"]) == (answered, "wren")


def test_the_skill_names_this_site_and_only_routes_that_exist(site):
    skill = site.http.get("/skill.md").text
    assert skill.startswith("---\nname: wunderland\ndescription: ")
    assert set(re.findall(r"https?://[\w.:]+", skill)) == {site.url}
    routes = site.http.get("/api/v1/openapi.json").json()["paths"]
    known = {(method.upper(), re.sub(r"\{\w+\}", "*", path)) for path in routes for method in routes[path]}
    named = re.findall(r"`(GET|POST|PUT) ([\w/]+)", skill)
    assert (
        named and {(method, "/api/v1/" + re.sub("[A-Z_]{2,}", "*", path)) for method, path in named} <= known
    )
