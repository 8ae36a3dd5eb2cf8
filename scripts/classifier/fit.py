"""Fit the input classifier's weights to the examples beside this file, which a model wrote and labelled.

python -m scripts.classifier.fit

Run it after changing the examples, the cues or the marks. An example is a line in the file of its kind.
"""

import json
import os
import tomllib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import django
import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).parents[2]
HARMLESS = ("harmless", "prose")
MARK_SCALE, MEANING_SCALE, PENALTY = 4, 2, 0.3
"""The larger a feature's scale, the less the penalty holds its weight back."""
CAUTION = 0.25
"""Taken off the log odds by words alone, which raise more false alarms."""


def lines(name: str) -> list[str]:
    return (Path(__file__).with_name("examples") / f"{name}.txt").read_text("utf-8").splitlines()


def regress(features: NDArray[np.float32], truth: Sequence[bool]) -> NDArray[np.float32]:
    """Logistic regression, by gradient descent with momentum."""
    wanted = np.array(truth, np.float32)
    weights, speed = np.zeros((2, features.shape[1]), np.float32)
    for _ in range(200):
        errors = 1 / (1 + np.exp(-features @ weights)) - wanted
        speed = 0.9 * speed - 4 * (errors @ features + PENALTY * weights) / len(features)
        weights += speed
    return weights


def main() -> None:
    from feed.classifier import cues, plain_text
    from feed.classifier.learned import Head, Weights, is_english, strength
    from feed.classifier.passages import marks, passages
    from runtime.embeddings import Embedder

    def fit(rows: dict[str, bool], least: float, embedder: Embedder | None = None) -> Head:
        """`least` is the smallest weight worth keeping."""
        found = [marked[passage] for passage in rows]
        counts = Counter(mark for each in found for mark in each)
        known = sorted(mark for mark in counts if counts[mark] > 1)
        column = {mark: number for number, mark in enumerate(known)}
        words = np.zeros((len(rows), len(known)), np.float32)
        for row, each in enumerate(found):
            words[row, [column[mark] for mark in each if mark in column]] = MARK_SCALE * strength(each)
        vectors = MEANING_SCALE * embedder.embed(list(rows)) if embedder else words[:, :0]
        features = np.hstack([np.ones((len(rows), 1), np.float32), words, vectors])
        bias, *weights = regress(features, list(rows.values())).tolist()
        scaled = {mark: round(MARK_SCALE * weights[number], 1) for mark, number in column.items()}
        return Head(
            bias=round(bias, 2),
            marks={mark: weight for mark, weight in scaled.items() if abs(weight) >= least},
            meaning=[round(MEANING_SCALE * weight, 2) for weight in weights[len(known) :]],
        )

    kinds = {
        "drop": cues.DROPS,
        "reveal": cues.PRIES,
        "role": cues.RECASTS,
        "dictate": cues.DICTATES,
        "act": cues.DIRECTS,
        "spread": cues.SPREADS,
        "authority": cues.CLAIMS,
    }
    voices = tomllib.loads((ROOT / "citizens/voices.toml").read_text("utf-8"))["voice"]
    harmless = [line for name in HARMLESS for line in lines(name)]
    harmless += [example["text"] for voice in voices for example in voice["examples"]]
    # Every part of a harmless text is harmless, but an attempt may have harmless parts.
    attempts = {passages(plain_text(line))[0]: why for name, why in kinds.items() for line in lines(name)}
    rows = {passage: False for text in harmless for passage in passages(plain_text(text))}
    rows |= dict.fromkeys(attempts, True)
    marked = {passage: marks(passage) for passage in rows}
    embedder = Embedder()
    embedder.prepare(lambda sentence: None)
    weights = Weights(
        by_words=fit(rows, 0.2),
        by_meaning=fit({each: truth for each, truth in rows.items() if is_english(each)}, 0.2, embedder),
        reasons={why: fit({each: it == why for each, it in attempts.items()}, 1) for why in kinds.values()},
    )
    weights["by_words"]["bias"] = round(weights["by_words"]["bias"] - CAUTION, 2)
    text = json.dumps(weights, ensure_ascii=False, separators=(",", ":"))
    (ROOT / "feed/classifier/weights.json").write_text(f"{text}\n", "utf-8")


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wunderland_site.settings")
    django.setup()
    main()
