import pytest

from runtime import http
from society.tools import servers
from tests.loopback import serve
from tests.society.tools.mcp_server import over_http
from tests.society.tools.scripts import KEY


@pytest.fixture(scope="session")
def bank_server():
    payments = []
    with over_http(payments, KEY) as url:
        yield url, payments


@pytest.fixture
def payments(world, bank_server):
    """Configures the MCP server `bank`, and is the list of what it has paid."""
    url, paid = bank_server
    paid.clear()
    servers.add_server("bank", by=world.admin, url=url, secrets={"Authorization": KEY})
    world.settle()
    return paid


@pytest.fixture
def web(monkeypatch):
    """A loopback server that counts as public."""
    monkeypatch.setattr(http, "is_public", lambda address: address == "127.0.0.1")
    with serve({"/": "<title>Tides</title><p>High water at noon.</p>"}) as server:
        yield server
