"""A real SMTP server on loopback, as the network's outgoing mail."""

import email
import email.policy
import socket
import ssl
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import environ
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests import certificates


@dataclass
class Mailbox:
    mails: list = field(default_factory=list)
    channels: list = field(default_factory=list)
    reply: str = "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.reply.startswith("250"):
            self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            encrypted = server.transport.get_extra_info("ssl_object") is not None
            self.channels.append({"encrypted": encrypted, "signed_in": bool(session.authenticated)})
        return self.reply


@contextmanager
def _serve(**options):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(Mailbox(), hostname="127.0.0.1", port=port, server_hostname="localhost", **options)
    server.start()
    yield server.handler, port
    server.stop()


def send_through(settings, url):
    for name, value in {"EMAIL_URL": url, **environ.Env.email_url_config(url)}.items():
        setattr(settings, name, value)


@pytest.fixture
def mailbox(settings):
    with _serve() as (received, port):
        send_through(settings, f"smtp://127.0.0.1:{port}")
        yield received


@pytest.fixture
def secure_mailbox(tmp_path, monkeypatch):
    """`secure_mailbox("ssl" or "starttls")` gives a mailbox and its port. It is trusted as `localhost`."""
    path = certificates.for_localhost(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(path)
    modes = {"ssl": {"ssl_context": tls, "auth_require_tls": False}, "starttls": {"tls_context": tls}}

    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=(given.login, given.password) == (b"ada", b"pw"), handled=False)

    with ExitStack() as servers:
        yield lambda mode: servers.enter_context(_serve(authenticator=check, **modes[mode]))
