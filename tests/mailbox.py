"""A real SMTP server on loopback, as the network's outgoing mail."""

import email
import email.policy
import socket
from dataclasses import dataclass, field

import environ
import pytest
from aiosmtpd.controller import Controller


@dataclass
class Mailbox:
    mails: list = field(default_factory=list)
    reply: str = "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if self.reply.startswith("250"):
            self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return self.reply


@pytest.fixture
def mailbox(settings):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = Controller(Mailbox(), hostname="127.0.0.1", port=port, server_hostname="localhost")
    server.start()
    settings.EMAIL_URL = f"smtp://127.0.0.1:{port}"
    for name, value in environ.Env.email_url_config(settings.EMAIL_URL).items():
        setattr(settings, name, value)
    yield server.handler
    server.stop()
