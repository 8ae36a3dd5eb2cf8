"""The CPU of an answer on a scale against that of a post, with each citizen's prefix cached.

    python -m benchmarks.question_cost

It uses the embedded model that WUNDERLAND_LLM names, and counts its process too.
"""

import os
from collections.abc import Callable
from functools import partial
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.worlds import cpu_seconds, report
from society import open_network

CITIZENS = ("lemma", "fizz", "tansy")
STATEMENTS = ("I enjoy crowds.", "I keep my promises.", "I worry about small things.", "I like puzzles.")
SIGNALS = ("Are crowds fun?", "Do promises matter?", "What is worth worrying about?", "Why solve puzzles?")


def after_the_first(act: Callable[[str], object], texts: tuple[str, ...]) -> float:
    act(texts[0])
    before = cpu_seconds(os.getpid())
    for text in texts[1:]:
        act(text)
    return (cpu_seconds(os.getpid()) - before) / len(texts[1:])


def main() -> None:
    os.environ["WUNDERLAND_NEWS"] = "off"
    with TemporaryDirectory() as home:
        network = open_network(home)
        network.start_model()
        ask, rehearse = partial(network.surveys.ask, scale=(1, 5)), network.citizens.rehearse
        answer = fmean(after_the_first(partial(ask, citizens=[each]), STATEMENTS) for each in CITIZENS)
        post = fmean(after_the_first(partial(rehearse, each), SIGNALS) for each in CITIZENS)
    report(answer_seconds=round(answer, 2), post_seconds=round(post, 2))


if __name__ == "__main__":
    main()
