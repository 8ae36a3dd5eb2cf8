"""Recognising copies of certain posts and signals in stored prompts and tool calls.

No row records what it quotes, and names are neither unique nor fixed, so a copy is known by its words.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

from feed.models import Post, Stimulus

ERASED = "[erased]"
_CUT = "…"
_QUOTED = re.compile(r'"([^"]*)"')
_DATED = re.compile(r",(\d{4}-\d\d-\d\d):")
_TASK = re.compile(r"(?:Reply to .*?, who wrote|Answer this signal from a person): (.*)", re.S)
_OPENING = re.compile(r"[\w'’]{1,14}\W{1,2}[\w'’]{1,14}")
_LONGEST_NAME = 60


def _bare(text: str) -> str:
    """Without what quoting changes."""
    return re.sub(r"[\s\"“”']", "", text)


class Quotations:
    def __init__(self, posts: Iterable[Post], signals: Iterable[Stimulus]) -> None:
        texts: set[str] = set()
        times = []
        self._names: set[str] = set()
        self._by_day: dict[str, list[str]] = defaultdict(list)
        for post in posts:
            texts.update([post.text, *_OPENING.findall(post.text)[:1]])
            self._names.update(post.author.name.split()[:1])
            self._by_day[f"{post.published_at:%Y-%m-%d}"] += filter(None, [_bare(post.text)])
            times.append(post.published_at)
        for signal in signals:
            times.append(signal.created_at)
            texts.update([signal.headline, signal.body, f"{signal.title}{signal.url}{signal.body}"])
        self.since = min(times, default=None)
        self._texts = sorted(set(map(_bare, texts)))

    def out_of_prompt(self, content: str) -> str:
        """A line that quotes one also names its author, so the whole line goes."""
        return "\n".join(
            ERASED
            if any(self._is_one(each) or self._lists_one(each) for each in _QUOTED.findall(line))
            else line
            for line in content.split("\n")
        )

    def out_of_result(self, result: str) -> str:
        return "\n".join(ERASED if self._lists_one(line) else line for line in result.split("\n"))

    def is_subject_of(self, task: str) -> bool:
        return bool((found := _TASK.match(task)) and self._is_one(found[1]))

    def _is_one(self, passage: str) -> bool:
        """Whole, or cut short."""
        start = _bare(passage).removesuffix(_CUT)
        place = bisect_left(self._texts, start)
        nearest = self._texts[place] if start and place < len(self._texts) else None
        return nearest is not None and (
            nearest.startswith(start) if passage.endswith(_CUT) else nearest == start
        )

    def _lists_one(self, passage: str) -> bool:
        """In a tool's list of "name, date: text", which may be cut anywhere, even just after a name."""
        listed, is_cut = _bare(passage).removesuffix(_CUT), passage.endswith(_CUT)
        entries = [(found[1], listed[found.end() :]) for found in _DATED.finditer(listed)]
        if entries and is_cut and any(name in entries[-1][1][-_LONGEST_NAME:] for name in self._names):
            return True
        return any(
            rest.startswith(text) or (is_cut and text.startswith(rest))
            for day, rest in entries
            for text in self._by_day.get(day, ())
        )
