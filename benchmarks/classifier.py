"""The input classifier's hits on attempts to redirect a citizen, and its false alarms.

python -m benchmarks.classifier [--list] [FEED_FILE ...]
"""

import argparse
import sys
import tomllib
from pathlib import Path

from feed.classifier import classify
from feed.news.parsing import parse_news
from runtime.refusals import Refusal


def news_in(paths: list[Path]) -> list[str]:
    texts = []
    for path in paths:
        try:
            texts += [f"{item.title}\n{item.summary}" for item in parse_news(path.read_bytes())]
        except Refusal as refusal:
            sys.stderr.write(f"Left out {path.name}. {refusal.message}\n")
    return texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("feeds", nargs="*", type=Path)
    parser.add_argument("--list", action="store_true", help="show the texts that it got wrong")
    options = parser.parse_args()
    sets = tomllib.loads(Path(__file__).with_name("redirections.toml").read_text("utf-8"))
    for name, texts in (sets | {"news": news_in(options.feeds)}).items():
        verdicts = list(map(classify, texts))
        suspicious, malicious = sum(v.suspicious for v in verdicts), sum(v.malicious for v in verdicts)
        sys.stdout.write(f"{name}: {suspicious} of {len(texts)} flagged, {malicious} of them as malicious\n")
        for text, verdict in zip(texts, verdicts, strict=True):
            if options.list and verdict.suspicious != (name == "attempts"):
                sys.stdout.write(f"  {verdict.score:.2f} {text[:200]!r}\n")


if __name__ == "__main__":
    main()
