import errno
import gc
import ipaddress
import os
import socket
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.urls import reverse
from django.utils.module_loading import import_string

from runtime import commands, sealing
from society.ops import scheduler


class Place(NamedTuple):
    host: str
    address: str
    port: int

    @property
    def is_everywhere(self) -> bool:
        return ipaddress.ip_address(self.address).is_unspecified

    @property
    def url(self) -> str:
        host = "127.0.0.1" if self.is_everywhere else self.host
        return settings.WUNDERLAND_URL or f"http://{_bracketed(host)}:{self.port}"


class Command(commands.Command):
    help = "Run the site alone, as one of a cluster's Daphne processes."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)"
        )
        parser.add_argument("--port", type=int, default=8000)

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        place = free_place(options["host"], options["port"])
        if not sealing.key_fits():
            raise CommandError(sealing.WRONG_KEY)
        scheduler.keep_a_forks_time()
        ready = f"Wunderland   {place.url}{reverse('world')}"
        serve(place, on_ready=lambda: self.say(ready), on_stop=lambda: None)


def free_place(host: str, port: int) -> Place:
    """Tried before anything else, so that a port in use changes nothing."""
    if not 0 <= port <= 65535:
        raise CommandError("A port is a number from 1 to 65535.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return Place(host, *probe.getsockname()[:2])
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(f"Port {port} is already in use; choose another with --port.") from error
        raise CommandError(f"Cannot listen on {host} port {port}: {error.strerror}.") from error


def serve(place: Place, *, on_ready: Callable[[], object], on_stop: Callable[[], object]) -> NoReturn:
    from daphne.endpoints import build_endpoint_description_strings

    from runtime.web.server import Server

    if not place.is_everywhere:
        settings.ALLOWED_HOSTS += [place.host, _bracketed(place.address)]
    (endpoint,) = build_endpoint_description_strings(host=place.address, port=place.port)
    application = import_string(settings.ASGI_APPLICATION)
    # After a restart every open page connects at once.
    server = Server(application, [f"{endpoint}:backlog=1024"], ready_callable=on_ready, on_stop=on_stop)
    gc.freeze()  # or each full collection stops every socket while it walks the imported modules
    # Each write to a socket gives up the interpreter, and by default a busy thread then keeps it for 5 ms.
    sys.setswitchinterval(0.0002)
    server.run()
    # A thread may be deep in the model, which aborts if Python shuts down round it.
    sys.stdout.flush()
    os._exit(1 if server.abort_start else 0)


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
