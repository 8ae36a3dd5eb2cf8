"""A progress bar with the time left, for a terminal or a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm


@contextmanager
def bar() -> Iterator[Callable[[float, str], None]]:
    """Gives a function to be told how much is done, from 0 to 1, and a few words. That first draws it."""
    layout = "{percentage:3.0f}% |{bar}| {desc} [{elapsed}, {remaining} left]"
    pace: Any = {"mininterval": 0.2 if sys.stderr.isatty() else 10, "miniters": 0, "smoothing": 0}
    shown: Any = None

    def show(done: float, words: str) -> None:
        nonlocal shown
        if shown is None:  # what was done before says nothing of the speed
            shown = tqdm(total=1.0, initial=done if done < 1 else 0, desc=words, bar_format=layout, **pace)
        shown.set_description_str(words, refresh=False)
        shown.n = min(1.0, done)
        shown.update(0)

    try:
        yield show
        if shown is not None:
            shown.n = 1.0
    finally:
        if shown is not None:
            shown.close()
