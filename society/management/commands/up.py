import errno
import ipaddress
import os
import socket
import sys
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.utils.module_loading import import_string
from filelock import FileLock, Timeout

from citizens.inference import budgets, ledger
from feed.provenance import signing
from runtime import commands, jobs, workers
from runtime.llm import current
from runtime.models import Network
from society import control, founding, scheduler

from .init import how_to_sign_in


class Command(commands.Command):
    help = "Run the site, the scheduler and the workers in one process."
    needs_world = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)"
        )
        parser.add_argument("--port", type=int, default=8000)

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        from daphne.endpoints import build_endpoint_description_strings
        from daphne.server import Server

        address, port = _free_address(options["host"], options["port"])
        model = current.model()
        try:
            only_one = FileLock(settings.WUNDERLAND_HOME / "up.lock", timeout=0)
            only_one.acquire()
        except Timeout:
            raise CommandError(f"Wunderland is already running on {settings.WUNDERLAND_HOME}.") from None
        password = founding.initialize()
        if not signing.keys_can_be_opened():
            self.stderr.write(f"{signing.WRONG_SECRET} {signing.WRONG_SECRET_FIX}")
        jobs.release_leases()
        control.wake_gently(Network.current())
        current.start()
        budget = budgets.in_a_line(model, ledger.tariff_of(model), Network.current()) if model else ""

        def ready() -> None:
            self.say(f"Wunderland   {_site_url(options['host'], address, port)}/world")
            for line in how_to_sign_in(password):
                self.say(line)
            self.say(
                f"Model        {model.name if model else 'none: citizens read and vote, but nobody writes'}"
            )
            if budget:
                self.say(f"Budget       {budget}")
            self.say(f"Data folder  {settings.WUNDERLAND_HOME}")
            if ipaddress.ip_address(address).is_unspecified and not settings.WUNDERLAND_URL:
                self.say(
                    "Set WUNDERLAND_URL to the address that other machines will use, or they are refused."
                )
            self.say("Stop with Ctrl-C; nothing is lost.")
            workers.start(scheduler.tick)

        if not ipaddress.ip_address(address).is_unspecified:
            settings.ALLOWED_HOSTS += [options["host"], f"[{address}]" if ":" in address else address]
        server = Server(
            application=import_string(settings.ASGI_APPLICATION),
            endpoints=build_endpoint_description_strings(host=address, port=port),
            ready_callable=ready,
            websocket_timeout=-1,
            server_name="Wunderland",
            verbosity=0,
        )
        server.run()
        # A thread may be deep in the model, which aborts if Python shuts down round it. Its job is a row.
        sys.stdout.flush()
        os._exit(1 if server.abort_start else 0)


def _free_address(host: str, port: int) -> tuple[str, int]:
    """Tried before anything else, so that a port in use changes nothing."""
    if not 0 <= port <= 65535:
        raise CommandError("A port is a number from 1 to 65535.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            address, port = probe.getsockname()[:2]
            return address, port
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(f"Port {port} is already in use; choose another with --port.") from error
        raise CommandError(f"Cannot listen on {host} port {port}: {error.strerror}.") from error


def _site_url(host: str, address: str, port: int) -> str:
    if ipaddress.ip_address(address).is_unspecified:
        host = "127.0.0.1"
    return settings.WUNDERLAND_URL or f"http://{f'[{host}]' if ':' in host else host}:{port}"
