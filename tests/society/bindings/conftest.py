import socket
from urllib.parse import urlsplit

import pytest

from runtime import http
from society.bindings import actions
from tests.loopback import serve
from tests.rules import stop_browsing


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    """Nothing is looked up. A name that a test adds to this set leads to loopback; any other fails it."""
    names, strays, numeric = {"127.0.0.1", "localhost"}, [], socket.getaddrinfo

    def refuse(host, *_):
        strays.append(host)
        raise socket.gaierror(socket.EAI_NONAME, "A test tried to leave loopback.")

    def look_up(host, *args, **kwargs):
        host = host.decode() if isinstance(host, bytes) else host
        return numeric("127.0.0.1", *args, **kwargs) if host in names else refuse(host)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(socket, "gethostbyname", refuse)
    monkeypatch.setattr(socket, "getfqdn", lambda name="": "localhost")
    for proxy in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(proxy, raising=False)
        monkeypatch.delenv(proxy.upper(), raising=False)
    yield names
    assert not strays


@pytest.fixture
def server():
    with serve({"/hook": b"ok"}) as running:
        yield running


@pytest.fixture
def platforms(server, monkeypatch):
    """The server stands in for every platform: a request for https://HOST/PATH reaches it as /HOST/PATH."""
    fetch = http.fetch

    def to_loopback(url, **options):
        parts = urlsplit(url)
        assert parts.scheme == "https"
        return fetch(
            f"{server.url}/{parts.hostname}{parts.path}?{parts.query}", **options | {"public_only": False}
        )

    monkeypatch.setattr(http, "fetch", to_loopback)
    return server


@pytest.fixture
def ada(world):
    citizen = world.citizen("Ada", owner=world.alice)
    stop_browsing()
    return citizen


@pytest.fixture
def bind(world, ada):
    def bind(platform, destination="", *, by=None, **details):
        details = {"channel_id": "lab", "platform": platform, "destination": destination, **details}
        return actions.bind(ada.seed, by=by or world.alice, **details)

    return bind


@pytest.fixture
def hook(world, bind, server):
    """A custom platform that staff pointed at `server`."""
    return bind("pager", f"{server.url}/hook", by=world.admin)
