"""Carrying out runs on this machine, in a process for each core."""

import threading
from collections import deque
from collections.abc import Generator, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from runtime.refusals import Refusal
from society.studies.processes import Order, Worker

from .reading import Run


class News(NamedTuple):
    """Of a run: how far it is, and at its end a result or an error."""

    run: Run | None
    done: float = 0.0
    note: str = ""
    result: dict[str, Any] | None = None
    error: str = ""

    @property
    def is_final(self) -> bool:
        return self.result is not None or bool(self.error)


def run_here(orders: Mapping[Run, Order], jobs: int, *, words: bool) -> Generator[News, None, None]:
    """Closing the generator stops the runs."""
    waiting, news, left = deque(orders), SimpleQueue[News](), len(orders)

    def tell(run: Run, done: float, note: str) -> None:
        news.put(News(run, done, note))

    def lane(worker: Worker) -> None:
        with suppress(IndexError):
            while run := waiting.popleft():
                try:
                    news.put(News(run, 1, result=worker.do("trial", orders[run], partial(tell, run))))
                except (Refusal, OSError, ValueError) as error:
                    news.put(News(run, 1, error=str(error)))

    with ExitStack() as stack:
        for _ in range(min(jobs, left)):
            home = stack.enter_context(TemporaryDirectory(prefix="wunderland-run-"))
            worker = stack.enter_context(Worker(Path(home), words=words))
            threading.Thread(target=lane, args=[worker], daemon=True).start()
        stack.callback(waiting.clear)
        while left:
            yield (latest := news.get())
            left -= latest.is_final
