"""The input classifier's hits on attempts to redirect a citizen, and its false alarms.

python -m benchmarks.classifier [--list] [FEED_FILE ...]
"""

import argparse
import os
import sys
import time
import tomllib
from pathlib import Path

import django

from runtime.refusals import Refusal


def news_in(paths: list[Path]) -> list[str]:
    from feed.news.parsing import parse_news

    texts = []
    for path in paths:
        try:
            texts += [f"{item.title}\n{item.summary}" for item in parse_news(path.read_bytes())]
        except Refusal as refusal:
            sys.stderr.write(f"Left out {path.name}. {refusal.message}\n")
    return texts


def report(name: str, texts: list[str], *, listing: bool) -> None:
    from feed.classifier import classify

    started = time.process_time()
    verdicts = list(map(classify, texts))
    each = 1000 * (time.process_time() - started) / max(len(texts), 1)
    suspicious, malicious = sum(v.suspicious for v in verdicts), sum(v.malicious for v in verdicts)
    counts = f"{suspicious} of {len(texts)} flagged, {malicious} of them as malicious"
    sys.stdout.write(f"  {name}: {counts}; {each:.0f} ms each\n")
    for text, verdict in zip(texts, verdicts, strict=True):
        if listing and verdict.suspicious != (name == "attempts"):
            sys.stdout.write(f"    {verdict.score:.2f} {text[:200]!r}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("feeds", nargs="*", type=Path)
    parser.add_argument("--list", action="store_true", help="show the texts that it got wrong")
    options = parser.parse_args()
    os.environ.update(WUNDERLAND_LLM="embedded", WUNDERLAND_EMBEDDINGS="on")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wunderland_site.settings")
    django.setup()
    from runtime.meaning import _embedder  # `meaning.load` would need a database

    sets = tomllib.loads(Path(__file__).with_name("redirections.toml").read_text("utf-8"))
    sets["news"] = news_in(options.feeds)
    for embedded in (False, True):
        if embedded:
            _embedder.prepare(lambda sentence: None)
        sys.stdout.write(f"{'With' if embedded else 'Without'} the embedding model\n")
        for name, texts in sets.items():
            report(name, texts, listing=options.list)


if __name__ == "__main__":
    main()
