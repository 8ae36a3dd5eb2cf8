"""Showing how far a download or a conversion has got."""

import sys
import time

from tqdm import tqdm

from runtime.llm.base import Progress

SECONDS_BETWEEN_REPORTS = 1.0
LARGE_BYTES = 10_000_000
"""Less than this is done without a report."""


def in_bytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


class Meter(tqdm):  # type: ignore[type-arg,unused-ignore]
    """A bar for a terminal, a line every tenth of the way for a log, and sentences for `progress`."""

    monitor_interval = 0  # tqdm's watcher thread would outlive the work

    def __init__(self, doing: str, size: int, done: int, progress: Progress) -> None:
        self._doing, self._size, self._done, self._progress = doing, size, done, progress
        self._logged_tenth, self._next_report = -1, 0.0
        hidden = size < LARGE_BYTES or not sys.stderr.isatty()
        super().__init__(desc=doing, total=size, initial=done, unit="B", unit_scale=True, disable=hidden)

    def update(self, n: float | None = 1) -> None:
        super().update(n)
        self._done += int(n or 0)
        if self._size < LARGE_BYTES:
            return
        percent = min(100, 100 * self._done // self._size)
        sentence = f"{self._doing}: {percent}% of {in_bytes(self._size)}."
        if self.disable and percent // 10 > self._logged_tenth:
            self._logged_tenth = percent // 10
            sys.stderr.write(f"{sentence}\n")
        if time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + SECONDS_BETWEEN_REPORTS
            self._progress(sentence)
