"""How soon 1,000 sockets on one `up` process hear of each event, while its citizens live.

The delay runs from when the event's row is written, a little before its commit, until the client has read it.
"""

import argparse
import asyncio
import gc
import socket
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import psutil
from websockets.asyncio.client import connect

from benchmarks.worlds import cpu_seconds, report, world
from tests.scripted_model import scripted_model

PACE = "from runtime.models import Network; Network.objects.update(pace_seconds=60)"
"""Four times the default."""
EVENTS = """
from runtime.models import Event
result = [(event.pk, event.at.timestamp()) for event in Event.objects.filter(user_id=None).order_by("id")]
"""


def stalled(url: str) -> socket.socket:
    """A client that opens a socket and never reads from it."""
    address, client = urlsplit(url), socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    client.connect((address.hostname, address.port))
    upgrade = "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: "
    client.sendall(f"GET /live HTTP/1.1\r\nHost: {address.netloc}\r\n{upgrade}{'A' * 22}==\r\n\r\n".encode())
    return client


async def listen(url: str, count: int, seconds: int) -> tuple[list[dict[int, float]], list[float]]:
    """What each socket heard and when, and when the two halves of the run began and ended."""

    async def hear(connection, heard: dict[int, float]) -> None:
        async for text in connection:
            heard[int(text[text.rindex(":") + 1 : -1])] = time.time()

    everyone, tasks = [{} for _ in range(count)], []
    for heard in everyone:
        connection = await connect(f"{url.replace('http', 'ws')}/live", proxy=None, ping_interval=None)
        tasks.append(asyncio.create_task(hear(connection, heard)))
    await asyncio.sleep(30)  # until citizens are writing
    gc.disable()  # or the clients' own pauses would count as delay
    marks = [time.time()]
    await asyncio.sleep(seconds)
    marks.append(time.time())
    clients = [stalled(url) for _ in range(20)]
    await asyncio.sleep(seconds)
    marks.append(time.time())
    await asyncio.sleep(3)
    del clients
    return everyone, marks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sockets", type=int, default=1000)
    parser.add_argument("--citizens", type=int, default=1000)
    parser.add_argument("--seconds", type=int, default=45)
    options = parser.parse_args()
    psutil.Process().rlimit(psutil.RLIMIT_NOFILE, (psutil.Process().rlimit(psutil.RLIMIT_NOFILE)[1],) * 2)
    with TemporaryDirectory() as folder, scripted_model() as model:
        writer = {"WUNDERLAND_LLM": "compatible:m", "WUNDERLAND_LLM_BASE_URL": model.url}
        with world(Path(folder), options.citizens, 2000, **writer) as network:
            network.python(PACE)
            pid = network.site("up").wait_until_ready().running.pid
            cpu, started = cpu_seconds(pid), time.time()
            everyone, marks = asyncio.run(listen(network.urls[0], options.sockets, options.seconds))
            busy, memory = (
                (cpu_seconds(pid) - cpu) / (time.time() - started),
                psutil.Process(pid).memory_info().rss,
            )
            events = network.python(EVENTS)
    for stalled_clients, start, end in ((0, *marks[:2]), (20, *marks[1:])):
        wanted = [(pk, at) for pk, at in events if start <= at < end]
        delays = [(heard[pk] - at) * 1000 for heard in everyone for pk, at in wanted if pk in heard]
        cuts = statistics.quantiles(delays, n=100)
        figures = {"p50_ms": round(cuts[49]), "p95_ms": round(cuts[94]), "p99_ms": round(cuts[98])}
        missed = len(wanted) * len(everyone) - len(delays)
        report(stalled_clients=stalled_clients, events=len(wanted), missed=missed, **figures)
    report(server_cpu_share=round(busy, 2), server_mb=memory // 2**20)


if __name__ == "__main__":
    main()
