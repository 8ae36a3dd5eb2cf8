"""A progress bar with the time left, for a terminal or a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def bar() -> Iterator[Callable[[float, str], None]]:
    """Gives a function to be told how much is done, from 0 to 1, and a few words."""
    layout = "{percentage:3.0f}% |{bar}| {desc} [{elapsed}, {remaining} left]"
    interval = 0.2 if sys.stderr.isatty() else 10
    with tqdm(total=1.0, bar_format=layout, mininterval=interval, miniters=0, smoothing=0) as shown:
        told = False

        def show(done: float, words: str) -> None:
            nonlocal told
            if not told:  # what was done before says nothing of the speed
                shown.initial, told = done if done < 1 else 0, True
            shown.set_description_str(words, refresh=False)
            shown.n = min(1.0, done)
            shown.update(0)

        yield show
