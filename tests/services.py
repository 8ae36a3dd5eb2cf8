"""Real PostgreSQL and Redis servers on loopback, and processes that can be killed and started again.

`python -m tests.services COMMAND…` runs a command with TEST_DATABASE_URL naming a new PostgreSQL server.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest
import redis

from tests.server import eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Process:
    """In a process group of its own, so that a kill takes its children too."""

    def __init__(self, words, log, *, is_ready=lambda: True, stop_signal=signal.SIGTERM, **options):
        self.words, self.log, self.options = [str(word) for word in words], Path(log), options
        self.is_ready, self.stop_signal, self.running = is_ready, stop_signal, None

    def start(self):
        with self.log.open("a") as log:
            self.running = subprocess.Popen(
                self.words, stdout=log, stderr=log, start_new_session=True, **self.options
            )
        return self

    def wait_until_ready(self):
        def look():
            assert self.running.poll() is None, self.log.read_text()[-3000:]
            with suppress(Exception):
                return self.is_ready()

        eventually(look)
        return self

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.running.pid, signal.SIGKILL)
        self.running.wait()

    def stop(self, how=None):
        self.running.send_signal(how or self.stop_signal)
        with suppress(subprocess.TimeoutExpired):
            self.running.wait(20)
        self.kill()
        return self.running.returncode

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


def _program(name):
    found = shutil.which(name) or max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), default=None)
    if found is None:
        pytest.skip(f"{name} is not installed")
    return Path(found)


@contextmanager
def postgresql(within=None, *, durable=False):
    """Gives the process, with `.url`, and `.new_database()` for the URL of an empty one."""
    initdb, port = _program("initdb").resolve(), free_port()
    with tempfile.TemporaryDirectory(prefix="wunderland-postgresql-", dir=within) as folder:
        runner = {"cwd": folder}
        if os.geteuid() == 0:  # which PostgreSQL refuses
            shutil.chown(folder, runner.setdefault("user", "nobody"))
        options = ["--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run([initdb, *options, "data"], check=True, capture_output=True, **runner)
        words = [initdb.with_name("postgres"), "-D", "data", "-p", port, "-h", "127.0.0.1", "-k", ""]
        address = f"postgres://postgres@127.0.0.1:{port}"

        def run(sql):
            with psycopg.connect(f"{address}/postgres", autocommit=True) as connection:
                return connection.execute(sql)

        def new_database():
            run(f"CREATE DATABASE {(name := f'world_{os.urandom(4).hex()}')}")
            return f"{address}/{name}"

        with (
            tempfile.NamedTemporaryFile(suffix=".log") as log,
            Process(
                [*words, *([] if durable else ["-F"])], log.name, stop_signal=signal.SIGINT, **runner
            ) as server,
        ):
            server.is_ready = lambda: run("SELECT 1")
            server.url, server.new_database = f"{address}/postgres", new_database
            yield server.wait_until_ready()


@contextmanager
def redis_server(*options):
    """It saves nothing, so a restart loses every message."""
    words = [_program("redis-server"), "--bind", "127.0.0.1", "--port", port := free_port(), "--save", ""]
    with (
        tempfile.TemporaryDirectory() as folder,
        Process(
            [*words, *options], Path(folder, "log"), is_ready=redis.Redis("127.0.0.1", port).ping, cwd=folder
        ) as server,
    ):
        server.url = f"redis://127.0.0.1:{port}/0"
        yield server.wait_until_ready()


@pytest.fixture(scope="module")
def postgres():
    with postgresql() as server:
        yield server


if __name__ == "__main__":
    with postgresql() as started:
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | {"TEST_DATABASE_URL": started.url}))
