"""What runs in a `processes.Worker`: orders come in on standard input, and news goes out, a line each."""

import json
import logging
import os
import sys
import threading
import time
from queue import SimpleQueue
from typing import Any

import django
from django.utils.module_loading import import_string

from runtime.llm.base import ModelError
from runtime.refusals import Refusal

logger = logging.getLogger(__name__)

ORDERS = {
    "trial": "experiments.trial.carry_out",
    "fork": "forks.forking.take_in",
    "advance": "forks.advancing.carry_out",
    "react": "reactions.showing.carry_out",
}
"""Each takes a `Watch` and the order's fields, and returns plain data."""


class _Line:
    """To the process that gives the orders."""

    def __init__(self) -> None:
        self.orders: SimpleQueue[str] = SimpleQueue()
        self.progress: tuple[float, str] | None = (0.0, "")
        self._out, self._sending = os.fdopen(os.dup(1), "w"), threading.RLock()
        os.dup2(2, 1)  # for whatever a library prints
        for task in (self._listen, self._beat):
            threading.Thread(target=task, daemon=True).start()

    def watch(self, done: float, words: str) -> None:
        self.progress = done, words

    def finish(self, *outcome: object) -> None:
        with self._sending:
            self.progress = None
            self._send(*outcome)

    def _send(self, *news: object) -> None:
        try:
            print(json.dumps(news), file=self._out, flush=True)
        except BrokenPipeError:
            os._exit(1)

    def _listen(self) -> None:
        for line in sys.stdin:
            self.orders.put(line)
        os._exit(0)

    def _beat(self) -> None:
        while True:
            time.sleep(0.5)
            with self._sending:
                if self.progress:
                    self._send("progress", *self.progress)


def _outcome(line: _Line, what: str, order: dict[str, Any]) -> tuple[object, ...]:
    try:
        return "done", import_string(f"{__package__}.{ORDERS[what]}")(line.watch, **order)
    except Refusal as refusal:
        return "refused", refusal.code, refusal.message
    except ModelError as error:
        return "refused", "no_model", str(error)
    except Exception as error:
        logger.exception("The order to %s failed", what)
        return "refused", "run_failed", f"{type(error).__name__}: {error}"[:500]


def main() -> None:
    line = _Line()
    django.setup()
    while True:
        what, order = json.loads(line.orders.get())
        line.watch(0.0, "")
        line.finish(*_outcome(line, what, order))


if __name__ == "__main__":
    main()
