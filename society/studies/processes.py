"""A process with a data folder of its own, cut off as a fork is, which carries out orders one at a time."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from django.conf import settings

from runtime.isolation import CUT_OFF
from runtime.refusals import Refusal

ROOT = Path(__file__).resolve().parents[2]

Order = dict[str, Any]
Watch = Callable[[float, str], None]
"""Told, about twice a second, how much is done, from 0 to 1, and a few words. It may raise to stop it."""


def unwatched(done: float, words: str) -> None:
    pass


class Worker:
    """It starts with its first order, and again if it has died. It ends when this process does."""

    def __init__(self, home: Path, *, words: bool = True) -> None:
        self._child: subprocess.Popen[str] | None = None
        self._changing, self._closed = threading.Lock(), False
        self._environment = {
            **os.environ,
            **CUT_OFF,
            "DJANGO_SETTINGS_MODULE": "wunderland_site.settings",
            "PYTHONPATH": str(ROOT),
            "WUNDERLAND_HOME": str(home),
            "WUNDERLAND_LLM": settings.WUNDERLAND_LLM if words else "none",
            "WUNDERLAND_LLM_BASE_URL": settings.WUNDERLAND_LLM_BASE_URL,
            "WUNDERLAND_LLM_API_KEY": settings.WUNDERLAND_LLM_API_KEY,
            "WUNDERLAND_EMBEDDINGS": str(settings.WUNDERLAND_EMBEDDINGS),
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._changing:
            self._closed = True
            if self._child:
                self._child.kill()
                self._child.wait()
                for pipe in filter(None, (self._child.stdin, self._child.stdout)):
                    with suppress(OSError):
                        pipe.close()

    def do(self, what: str, order: Order, watch: Watch = unwatched) -> dict[str, Any]:
        """`what` is a name in `worker.ORDERS`. Whatever goes wrong there is a `Refusal` here."""
        child = self._started()
        assert child.stdin and child.stdout
        with suppress(BrokenPipeError):
            print(json.dumps([what, order]), file=child.stdin, flush=True)
        for line in child.stdout:
            match json.loads(line):
                case ["progress", done, words]:
                    watch(done, words)
                case ["done", result]:
                    return dict(result)
                case ["refused", code, message]:
                    raise Refusal(code, message)
        raise Refusal("run_failed", f"Its process ended early, with status {child.wait()}.")

    def _started(self) -> "subprocess.Popen[str]":
        with self._changing:
            if self._closed:
                raise Refusal("run_failed", "It was stopped.")
            if self._child is None or self._child.poll() is not None:
                self._child = subprocess.Popen(
                    [sys.executable, "-P", "-m", f"{__package__}.worker"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                    env=self._environment,
                    start_new_session=True,  # Ctrl-C is for this process, which ends it
                )
            return self._child
