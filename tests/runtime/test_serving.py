"""Limits and stopping, against `up` in a process of its own."""

import json
import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from runtime.web.limits import MAX_BODY, Allowance, client_of
from tests.deployment import Deployment
from tests.scripted_model import is_trial, scripted_model
from tests.server import eventually


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    limits = {"WUNDERLAND_VISITOR_REQUESTS": "10", "WUNDERLAND_SOCKETS_PER_CLIENT": "2"}
    with Deployment(tmp_path_factory.mktemp("home"), **limits) as running:
        running.site("up").wait_until_ready()
        yield running


def live(network, path="/live"):
    return connect(network.urls[0].replace("http", "ws") + path, proxy=None)


def test_a_large_request_is_refused_before_its_body_is_sent(network):
    with socket.create_connection(("127.0.0.1", int(network.urls[0].rpartition(":")[2])), 30) as client:
        client.sendall(b"POST /sign-in HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999999\r\n\r\n")
        answer = client.recv(1000)
    assert answer.startswith(b"HTTP/1.1 413") and answer.endswith(b'"A request is at most 25 MB."}')


def test_a_large_request_is_refused_however_it_is_sent(network):
    for content in (bytes(MAX_BODY + 1), (bytes(2**20) for _ in range(26))):
        assert network.client().post("/api/v1/signals", content=content).json()["code"] == "body_too_large"


def test_a_visitor_is_limited_and_a_token_health_and_styles_are_not(network):
    visitor, user = network.client(), network.client(network.token())
    assert {user.get("/api/v1/stats").status_code for _ in range(15)} == {200}
    answers = [visitor.get("/api/v1/stats") for _ in range(15)]
    assert [each.status_code for each in answers[:10]] == [200] * 10
    refused = next(each for each in answers if each.status_code == 429)
    assert refused.json()["code"] == "too_many_requests" and 0 < int(refused.headers["Retry-After"]) <= 6
    assert any("10 requests a minute" in network.client("wl_wrong").get("/world").text for _ in range(3))
    assert all(
        each.is_success
        for each in (user.get("/api/v1/me"), visitor.get("/healthz"), visitor.get("/static/icon.svg"))
    )


def test_an_address_has_so_many_sockets_and_gets_each_back(network):
    def is_refused():
        with live(network) as another:
            for _ in range(11):
                another.send("Sockets only send")
            try:
                while True:
                    said = json.loads(another.recv(30))
            except ConnectionClosed as closed:
                assert closed.rcvd.code in (4400, 4429)
                return closed.rcvd.code == 4429 and said["message"]

    with live(network), live(network), live(network) as third:
        assert json.loads(third.recv(30)) == {
            "kind": "refused",
            "message": "An address may have 2 open sockets.",
        }
    assert eventually(lambda: not is_refused())
    with pytest.raises(InvalidStatus, match="403"):
        live(network, "/elsewhere")


def test_an_allowance_is_for_one_client_and_an_ipv6_network_is_one_client():
    allowance = Allowance()
    allowance.charge(client_of("2001:db8::1"), 1)
    waits = [
        allowance.wait(client_of(address), 1) for address in ("2001:db8::2", "2001:db8:1::1", "192.0.2.1")
    ]
    assert waits == [60, 0, 0] and client_of("::ffff:192.0.2.1") == "192.0.2.1"


def test_stopping_finishes_requests_tells_sockets_and_hands_jobs_back(tmp_path):
    stuck, stopping = threading.Event(), threading.Event()

    def answer(body):
        at_start = len(model.requests) == 1
        return (at_start or (stopping if is_trial(body) else stuck).wait()) and "Hello there."

    with scripted_model(answer) as model, ThreadPoolExecutor() as pool, ExitStack() as stack:
        stack.callback(stuck.set), stack.callback(stopping.set)
        network = stack.enter_context(
            Deployment(tmp_path, WUNDERLAND_LLM="compatible:m", WUNDERLAND_LLM_BASE_URL=model.url)
        )
        server = network.site("up").wait_until_ready()
        eventually(lambda: len(model.requests) > 1)
        request = pool.submit(
            network.client(network.token()).post, "/api/v1/models/test", json={"name": "compatible:m"}
        )
        eventually(lambda: any(map(is_trial, model.requests[1:])))
        with live(network) as page, pytest.raises(ConnectionClosed, match="4012"):
            eventually(
                lambda: "wunderland_sockets 1.0" in network.client(network.token()).get("/metrics").text
            )
            stopped = pool.submit(server.stop)
            while True:
                page.recv(30)
        stopping.set()
        assert (request.result().status_code, stopped.result()) == (200, 0)
    jobs = sqlite3.connect(tmp_path / "world.sqlite3").execute(
        "SELECT state, attempt FROM runtime_job WHERE name = 'society.write'"
    )
    assert set(jobs) == {("queued", 0)}
