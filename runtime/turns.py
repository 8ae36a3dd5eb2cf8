"""Jobs that call a model take turns: only their waiting overlaps, and never their own work.

So sixteen of them contend for the interpreter and the write lock no more than one does, and a simulation
can put their turns in an order that repeats.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

StepAside = Callable[[bool], AbstractContextManager[None]]

_thread = threading.local()


@contextmanager
def taking(step_aside: StepAside) -> Iterator[None]:
    """For whatever runs jobs on this thread, with its way to do `aside`."""
    _thread.step_aside = step_aside
    try:
        yield
    finally:
        del _thread.step_aside


def aside(*, uses_database: bool = False) -> AbstractContextManager[None]:
    """Other jobs go on during this block. Never use it inside a transaction."""
    step_aside: StepAside | None = getattr(_thread, "step_aside", None)
    return step_aside(uses_database) if step_aside else nullcontext()
