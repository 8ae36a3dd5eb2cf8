"""Which requests the embedded model works on together.

They share its cores and its context. Ordinary ones go together, as many as fit. One that somebody waits for
has the model to itself: less urgent ones are broken off and sent again, and llama.cpp keeps what it had read.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from . import urgency
from .llama_server import CONTEXT_TOKENS, PLACES
from .urgency import Urgency

T = TypeVar("T")

GRACE_SECONDS = 1.0
"""An urgent request is often followed by another: a second try, an audit, the next signal."""


@dataclass(eq=False)
class _Request:
    tokens: int
    urgency: Urgency
    sent: Future[Any] | None = None


class Batch:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._requests: list[_Request] = []
        self._ended = dict.fromkeys(Urgency, float("-inf"))

    def run(self, tokens: int, send: Callable[[], Future[T]]) -> T:
        """`tokens` is the most that the request and its answer may take."""
        mine = _Request(tokens, urgency.now())
        with self._changed:
            self._requests.append(mine)
            self._requests.sort(key=lambda each: -each.urgency)
            for other in self._requests:
                if other.sent and other.urgency < mine.urgency:
                    other.sent.cancel()
                    other.sent = None
        try:
            while True:
                with self._changed:
                    while not self._may_go(mine):
                        self._changed.wait(GRACE_SECONDS / 4)
                    mine.sent = sent = send()
                with suppress(CancelledError):
                    return sent.result()
        finally:
            with self._changed:
                self._requests.remove(mine)
                self._ended[mine.urgency] = time.monotonic()
                self._changed.notify_all()

    def _may_go(self, mine: _Request) -> bool:
        lately = time.monotonic() - GRACE_SECONDS
        if any(level > mine.urgency and ended > lately for level, ended in self._ended.items()):
            return False
        ahead = self._requests[: self._requests.index(mine)]
        return not ahead or (
            not ahead[0].urgency
            and len(ahead) < PLACES
            and sum(each.tokens for each in [*ahead, mine]) <= CONTEXT_TOKENS
        )
