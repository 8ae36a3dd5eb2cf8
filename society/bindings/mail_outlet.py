"""What Apprise's email plugin gets in place of `smtplib`: the same, with the limits of `runtime.http`."""

import smtplib
import socket
import threading
from contextlib import ExitStack, suppress
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

from runtime.addresses import is_public

from . import faults

MAX_REPLY_BYTES = 100_000
CONNECT_SECONDS = 5
_ADVICE = {
    530: "It wants a user and password, or TLS.",
    535: "Check the user and password.",
    550: "Check the sender's and the recipient's address.",
}


class MailOutlet:
    def __init__(self, *, public_only: bool, cleanup: ExitStack) -> None:
        self.fault: faults.Undelivered | None = None
        self._public_only = public_only
        self._cleanup = cleanup

    def SMTP(self, host: str, port: int, _name: None, **options: Any) -> smtplib.SMTP:
        return _Plain(self, host, port, **options)

    def SMTP_SSL(self, host: str, port: int, _name: None, **options: Any) -> smtplib.SMTP:
        return _Secure(self, host, port, **options)

    def connect(self, host: str, port: int) -> socket.socket:
        """To an address that was checked, so a second DNS answer cannot swap it."""
        self.fault = faults.Undelivered(f"The name {host} could not be looked up.", passing=True)
        addresses = [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
        if self._public_only and not all(map(is_public, addresses)):
            self.fault = faults.private_host(host)
            raise OSError
        self.fault = faults.Undelivered(f"Could not connect to {host}.", passing=True)
        for address in addresses[:3]:
            with suppress(OSError):
                connection = socket.create_connection((address, port), CONNECT_SECONDS)
                self._limit_time(connection)
                problem = f"The exchange with {host} broke off. Check its port, TLS mode and certificate."
                self.fault = faults.Undelivered(problem, passing=True)
                return connection
        raise OSError

    def note_reply(self, host: str, code: int) -> None:
        if code >= 400:
            problem = f"{host} answered with code {code}. {_ADVICE.get(code, '')}".strip()
            self.fault = faults.Undelivered(problem, passing=code < 500)

    def _limit_time(self, connection: socket.socket) -> None:
        """A socket's own time-out restarts with every byte. The copy outlives the switch to TLS."""
        connection.settimeout(faults.SECONDS)
        copy = self._cleanup.enter_context(connection.dup())

        def hang_up() -> None:
            with suppress(OSError):
                copy.shutdown(socket.SHUT_RDWR)

        timer = threading.Timer(faults.SECONDS, hang_up)
        timer.daemon = True
        timer.start()
        self._cleanup.callback(timer.cancel)


class _Replies:
    """smtplib limits the length of a line, but not how many a reply has."""

    def __init__(self, connection: socket.socket) -> None:
        self._file = connection.makefile("rb")
        self._left = MAX_REPLY_BYTES
        self.close = self._file.close

    def readline(self, size: int) -> bytes:
        line = self._file.readline(min(size, self._left))
        self._left -= len(line)
        return line


class _Plain(smtplib.SMTP):
    file: Any

    def __init__(self, outlet: MailOutlet, host: str, port: int, **options: Any) -> None:
        self._outlet, self._server = outlet, host
        # Without a name, smtplib would look up this machine's and tell it to the server.
        name = urlsplit(settings.WUNDERLAND_URL).hostname or "localhost"
        super().__init__(host, port, name, **options)

    def _get_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        return self._outlet.connect(host, port)

    def getreply(self) -> tuple[int, bytes]:
        if self.file is None and self.sock:
            self.file = _Replies(self.sock)
        code, text = super().getreply()
        self._outlet.note_reply(self._server, code)
        return code, text


class _Secure(_Plain, smtplib.SMTP_SSL):
    def _get_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        return self.context.wrap_socket(super()._get_socket(host, port, timeout), server_hostname=host)
