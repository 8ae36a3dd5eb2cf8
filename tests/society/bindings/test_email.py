import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

import pytest

from society.bindings import delivery, faults
from tests.rules import fresh


def address(port, host="127.0.0.1", options=""):
    return f"mailto://{host}:{port}?from=ada@wunder.example&to=reader@wunder.example{options}"


@contextmanager
def endless(line, pause):
    """A server whose greeting never ends."""

    class Greeter(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                while not done.wait(pause):
                    self.request.sendall(line)

    done = threading.Event()
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Greeter) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_address[1]
        done.set()
        server.shutdown()


def test_a_post_arrives_as_plain_text(world, ada, bind, mailbox, settings):
    bind("email", address(settings.EMAIL_PORT), by=world.admin)
    world.post(ada, "Tags <b>stay</b> text, café.\nBcc: other@wunder.example")
    world.settle()
    [mail] = mailbox.mails
    assert (mail["To"], mail["Subject"], mail["Bcc"]) == ("reader@wunder.example", "Ada (AI), in arena", None)
    assert mail.get_content_type() == "text/plain"
    assert "Tags <b>stay</b> text, café." in mail.get_content()


@pytest.mark.parametrize(("reply", "state"), [("451 Later", "queued"), ("550 Never", "failed")])
def test_only_a_passing_fault_is_retried(world, ada, bind, mailbox, settings, reply, state):
    binding = bind("email", address(settings.EMAIL_PORT), by=world.admin)
    mailbox.reply = reply
    world.post(ada)
    world.settle()
    assert binding.deliveries.get().state == state
    assert f"answered with code {reply[:3]}" in fresh(binding).last_error


@pytest.mark.parametrize("mode", ["ssl", "starttls"])
def test_tls_is_used_and_the_certificate_checked(world, bind, secure_mailbox, dns, mode):
    dns.add("other.example")
    mailbox, port = secure_mailbox(mode)
    for host in ("other.example", "localhost"):
        binding = bind("email", address(port, host, f"&mode={mode}&user=ada&pass=pw"), by=world.admin)
        delivery.send_test(binding, by=world.admin)
        world.settle()
    assert [each.state for each in binding.deliveries.order_by("id")] == ["failed", "sent"]
    assert len(mailbox.mails) == 1


def test_a_name_that_leads_to_a_private_server_is_not_connected_to(world, bind, dns):
    dns.add("mail.example")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        binding = bind("email", address(listener.getsockname()[1], "wunder.example", "&smtp=mail.example"))
        delivery.send_test(binding, by=world.alice)
        world.settle()
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert "mail.example is not on the public internet" in fresh(binding).last_error


@pytest.mark.parametrize(
    ("line", "pause", "seconds"), [(b"2", 0.02, 0.2), (b"220-more\r\n" * 1000, 0, 600)], ids=["slow", "long"]
)
def test_a_server_cannot_hold_the_worker(world, bind, monkeypatch, line, pause, seconds):
    monkeypatch.setattr(faults, "SECONDS", seconds)
    with endless(line, pause) as port:
        binding = bind("email", address(port), by=world.admin)
        delivery.send_test(binding, by=world.admin)
        world.settle()
    assert "broke off" in fresh(binding).last_error
