import asyncio
import gzip
import itertools
import socket
import ssl
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given
from hypothesis import strategies as st

from runtime import http
from runtime.addresses import is_public
from runtime.http import MAX_BYTES, FetchError, PrivateAddress, Reply, fetch
from tests.loopback import serve


def redirect(to, status=302):
    return status, {"Location": to}, b""


def test_a_reply_has_status_lower_case_headers_body_and_final_url():
    with serve({"/old": redirect("new"), "/new": (200, {"ETag": '"1"'}, b"hello")}) as server:
        reply = fetch(server.url + "/old")
    assert (reply.status, reply.body, reply.url) == (200, b"hello", server.url + "/new")
    assert reply.headers["etag"] == '"1"'
    assert "Wunderland" in server.requests[0].headers["user-agent"]


@pytest.mark.parametrize("status", [304, 404, 429, 500])
def test_an_error_status_is_returned(status):
    with serve({"/": (status, {}, b"")}) as server:
        assert fetch(server.url).status == status


@pytest.mark.parametrize(("status", "method", "body"), [(307, "POST", b'{"a":1}'), (303, "GET", b"")])
def test_a_redirect_repeats_a_post_only_when_its_status_says_so(status, method, body):
    with serve({"/a": redirect("/b", status), "/b": b""}) as server:
        fetch(server.url + "/a", method="POST", json={"a": 1})
    assert server.requests[0].json == {"a": 1}
    assert (server.requests[1].method, server.requests[1].body) == (method, body)


@pytest.mark.parametrize(
    ("value", "seconds"), [("30", 30), ("1.2", 2), ("-5", 0), ("soon", None), ("inf", None), ("", None)]
)
def test_retry_after_is_whole_seconds_or_none(value, seconds):
    assert Reply(429, {"retry-after": value}, b"", "").retry_after == seconds


def test_retry_after_may_be_a_date(time_machine):
    now = datetime(2026, 1, 1, tzinfo=UTC)
    time_machine.move_to(now, tick=False)
    date = format_datetime(now + timedelta(seconds=90), usegmt=True)
    assert Reply(503, {"retry-after": date}, b"", "").retry_after == 90


@pytest.mark.parametrize(
    "url", ["", "no scheme", "http://", "ftp://127.0.0.1/", "http://[", "http://127.0.0.1:99999"]
)
def test_a_bad_url_is_refused_before_any_connection(url, monkeypatch):
    monkeypatch.delattr(http, "_follow")
    with pytest.raises(FetchError, match="not a valid http"):
        fetch(url)


def test_a_redirect_to_another_scheme_is_refused(tmp_path):
    with serve({"/": redirect(tmp_path.as_uri())}) as server, pytest.raises(FetchError, match="redirects to"):
        fetch(server.url)


def test_endless_redirects_are_refused():
    with serve({"/": redirect("/")}) as server, pytest.raises(FetchError, match="more than 5 times"):
        fetch(server.url)


def test_a_failure_names_the_host_and_no_secret():
    with socket.socket() as deaf, pytest.raises(FetchError) as caught:
        deaf.bind(("127.0.0.1", 0))
        fetch(f"http://me:secret@127.0.0.1:{deaf.getsockname()[1]}/secret?key=secret")
    assert str(caught.value) == "Could not connect to 127.0.0.1."


def test_a_key_that_cannot_be_sent_is_not_quoted():
    with serve() as server, pytest.raises(FetchError, match="cannot be sent") as caught:
        fetch(server.url, headers={"Authorization": "Bearer secret\n"})
    assert "secret" not in str(caught.value)


def test_a_password_in_the_url_is_sent_but_left_out_of_the_final_url():
    with serve({"/a": b""}) as server:
        reply = fetch(server.url.replace("//", "//me:secret@") + "/a")
    assert server.requests[0].headers["authorization"].startswith("Basic ")
    assert reply.url == server.url + "/a"


def test_keys_follow_a_redirect_only_within_one_host():
    keys = {"Authorization": "Bearer secret", "X-Api-Key": "secret", "Accept": "text/xml"}
    with serve({"/": b""}) as other, serve({"/a": redirect("/b"), "/b": redirect(other.url)}) as first:
        fetch(first.url + "/a", headers=keys)
    assert first.requests[1].headers["x-api-key"] == "secret"
    assert "secret" not in str(other.requests[0].headers)
    assert other.requests[0].headers["accept"] == "text/xml"


def test_cookies_do_not_pass_from_one_call_to_the_next():
    with serve({"/": (200, {"Set-Cookie": "who=first"}, b"")}) as server:
        fetch(server.url)
        fetch(server.url)
    assert "cookie" not in server.requests[1].headers


@pytest.mark.parametrize(
    "start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"], ids=["head", "body"]
)
def test_a_dripping_server_cannot_outlast_the_timeout(start):
    def drip(listener):
        with listener.accept()[0] as connection:
            try:
                connection.sendall(start)
                while True:
                    connection.sendall(b"x")
                    time.sleep(0.01)
            except ConnectionError:
                return

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, args=(listener,), daemon=True).start()
        with pytest.raises(FetchError, match=r"within 0\.5 seconds"):
            fetch(f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=0.5)


@pytest.mark.parametrize(
    "route",
    [
        lambda request: (200, {"Content-Length": MAX_BYTES + 1}, b""),
        lambda request: itertools.repeat(bytes(65536)),
        lambda request: (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(MAX_BYTES + 1))),
    ],
    ids=["declared", "endless", "compressed"],
)
def test_a_body_over_the_limit_is_refused(route):
    with serve({"/": route}) as server, pytest.raises(FetchError, match="larger than 10 MB"):
        fetch(server.url)


def test_a_compressed_body_at_the_limit_is_read():
    with serve({"/": (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(MAX_BYTES)))}) as server:
        assert len(fetch(server.url).body) == MAX_BYTES


@pytest.mark.parametrize("headers", [{"Content-Length": 99}, {"Content-Encoding": "gzip"}])
def test_a_broken_body_is_an_error(headers):
    with serve({"/": (200, headers, b"short")}) as server, pytest.raises(FetchError, match="cut off"):
        fetch(server.url)


def test_calls_work_from_many_threads_and_beside_an_event_loop():
    async def beside_a_loop():
        return fetch(server.url + "/?n=loop").body

    with serve({"/": lambda request: request.query["n"]}) as server, ThreadPoolExecutor(4) as pool:
        bodies = pool.map(lambda n: fetch(f"{server.url}/?n={n}").body, range(20))
        assert [int(body) for body in bodies] == list(range(20))
        assert pool.submit(asyncio.run, beside_a_loop()).result() == b"loop"


def test_a_users_url_never_reaches_a_private_address():
    with serve({"/": b""}) as server, pytest.raises(PrivateAddress):
        fetch(server.url, public_only=True)
    assert server.requests == []


def test_every_redirect_of_a_users_url_is_checked(monkeypatch):
    verdicts = iter([True, False])
    monkeypatch.setattr(http, "is_public", lambda address: next(verdicts))
    with (
        serve({"/": b""}) as private,
        serve({"/": redirect(private.url)}) as public,
        pytest.raises(PrivateAddress),
    ):
        fetch(public.url, public_only=True)
    assert (len(public.requests), private.requests) == (1, [])


@pytest.fixture
def named_server(tmp_path, monkeypatch):
    """An HTTPS server on loopback that counts as public. A stand-in resolver gives it every name."""
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string("CN=news.test"), datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("news.test")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, path = serialization.Encoding.PEM, tmp_path / "server.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(path)
    monkeypatch.setattr(http, "_tls", lambda: ssl.create_default_context(cafile=path))
    monkeypatch.setattr(http, "is_public", lambda address: address == "127.0.0.1")
    with serve({"/a": b"hello"}, tls=tls) as server:
        server.lookups = []

        def resolve(host, port, *args, **kwargs):
            server.lookups.append(host)
            return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", port or 0))]

        monkeypatch.setattr(socket, "getaddrinfo", resolve)
        yield server


def test_a_users_url_is_looked_up_once_and_keeps_its_name(named_server):
    host = f"news.test:{named_server.server_port}"
    reply = fetch(f"https://{host}/a", public_only=True)
    assert (reply.body, reply.url) == (b"hello", f"https://{host}/a")
    assert named_server.lookups == ["news.test"]
    assert named_server.requests[0].headers["host"] == host


def test_a_certificate_for_another_name_is_refused(named_server):
    with pytest.raises(FetchError, match=r"certificate of other\.test"):
        fetch(f"https://other.test:{named_server.server_port}/a", public_only=True)


@pytest.mark.parametrize(
    "network",
    [
        *["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12"],
        *["192.168.0.0/16", "224.0.0.0/3", "::/96", "fc00::/7", "fe80::/9", "ff00::/8"],
    ],
)
@given(data=st.data())
def test_local_and_special_addresses_are_not_public(network, data):
    assert not is_public(str(data.draw(st.ip_addresses(network=network))))


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:2800:21f::1"])
def test_ordinary_addresses_are_public(address):
    assert is_public(address)


@given(st.ip_addresses(v=4))
def test_wrapping_an_address_in_ipv6_does_not_change_the_verdict(ip):
    wrapped = [f"::ffff:{ip}", f"64:ff9b::{ip}", f"2002:{ip.packed[:2].hex()}:{ip.packed[2:].hex()}::"]
    assert {is_public(address) for address in wrapped} == {is_public(str(ip))}
