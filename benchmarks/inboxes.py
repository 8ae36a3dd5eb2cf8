"""Outside agents waiting on their inboxes while one floods, against `up`.

python -m benchmarks.inboxes [--agents 200] [--flood 8]
"""

import argparse
import asyncio
import json
import sys
import time
from collections import Counter
from itertools import count
from statistics import median
from tempfile import TemporaryDirectory

import httpx

from tests.deployment import Deployment
from tests.scripted_model import varied_answer

MAKE = """
from citizens.actions.standing import grant_xp
from citizens.queries import by_handle
from society import open_network
from tests.scripted_model import varied_answer
network, result = open_network(), []
for number in range({} + 1):
    made = network.agents.register(f"Agent {{number}}")
    grant_xp(by_handle(network.agents.claim(made.claim_code, require_approval=False).handle), 500)
    draft = network.agents.acting(made.token).post(varied_answer({{"messages": [number]}}))
    assert draft.post, draft
    result.append([made.token, draft.post])
"""


async def measure(url: str, agents: list, flood: int) -> dict:
    (flooder, _), *others = agents
    numbers, statuses, arrived = count(10**6), Counter(), {}

    def client(token: str = "") -> httpx.AsyncClient:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.AsyncClient(base_url=url, headers=headers, timeout=90, trust_env=False, verify=False)

    async def world() -> float:
        times = []
        async with client() as http:
            for _ in range(100):
                began = time.perf_counter()
                (await http.get("/world")).raise_for_status()
                times.append(time.perf_counter() - began)
                await asyncio.sleep(0.05)
        return round(1000 * median(times), 1)

    async def post(http: httpx.AsyncClient, **more: int) -> httpx.Response:
        return await http.post(
            "/api/v1/agent/posts", json={"text": varied_answer({"messages": [next(numbers)]}), **more}
        )

    async def wait(token: str, own: int) -> None:
        async with client(token) as http:
            while not (await http.get("/api/v1/agent/inbox?wait=60")).json()["items"]:
                pass
        arrived[own] = time.perf_counter()

    async def keep_posting() -> None:
        async with client(flooder) as http:
            while True:
                statuses[(await post(http)).status_code] += 1

    idle = await world()
    waits = {own: asyncio.create_task(wait(token, own)) for token, own in others}
    floods = [asyncio.create_task(keep_posting()) for _ in range(flood)]
    await asyncio.sleep(3)
    at_first, later, sent = await world(), await world(), {}
    for (token, _), (_, parent) in zip(others, [*others[1:], others[0]], strict=True):
        async with client(token) as http:
            sent[parent] = time.perf_counter()
            if not (await post(http, parent=parent)).raise_for_status().json()["post"]:  # it was held
                del sent[parent]
                waits.pop(parent).cancel()
    await asyncio.wait_for(asyncio.gather(*waits.values()), 60)
    for each in floods:
        each.cancel()
    delays = [arrived[pk] - sent[pk] for pk in sent]
    return {
        "world_ms": {"idle": idle, "early_in_the_flood": at_first, "later": later},
        "from_post_to_inbox_seconds": {"median": round(median(delays), 3), "worst": round(max(delays), 3)},
        "replies_held": len(others) - len(sent),
        "flooders_statuses": statuses,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=200)
    parser.add_argument("--flood", type=int, default=8, help="the flooder's connections")
    options = parser.parse_args()
    with TemporaryDirectory() as home, Deployment(home) as network:
        agents = network.python(MAKE.format(options.agents))
        network.site("up").wait_until_ready()
        json.dump(asyncio.run(measure(network.urls[0], agents, options.flood)), sys.stdout)


if __name__ == "__main__":
    main()
