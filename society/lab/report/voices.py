"""Whether citizens can be told apart by their words alone."""

import math
import re
from collections import Counter
from typing import Any

from django.db.models import Count, QuerySet

from citizens.models import Citizen
from feed.models import Post

from .figures import ratio

MOST_AUTHORS = 12
FEWEST_POSTS = 10
MOST_POSTS = 100
FOLDS = 5
OPENING_WORDS = 3
SMOOTHING = 0.5

Posts = dict[int, list[list[str]]]
"""Each author's posts, as words."""


def voices(among: QuerySet[Post]) -> dict[str, Any]:
    """Among the most active authors. A small model is lent its first words, so they are left out once too."""
    written = among.values("author").annotate(posts=Count("id")).filter(posts__gte=FEWEST_POSTS)
    authors = list(written.order_by("-posts", "author").values_list("author", flat=True)[:MOST_AUTHORS])
    known_as = Citizen.objects.filter(pk__in=authors).values_list("handle", "seed__name")
    names = {word for pair in known_as for word in _words(" ".join(pair))}
    posts = {
        author: [
            [word for word in _words(text) if word not in names]
            for text in among.filter(author=author)
            .order_by("-id")
            .values_list("text", flat=True)[:MOST_POSTS]
        ]
        for author in authors
    }
    trimmed = {author: [words[OPENING_WORDS:] for words in texts] for author, texts in posts.items()}
    guessed = _accuracy(posts)
    return {
        "authors": len(authors),
        "author_guessed": guessed,
        "times_chance": guessed and round(guessed * len(authors), 2),
        "author_guessed_without_opening": _accuracy(trimmed),
    }


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+|[!?]", text.casefold())


def _accuracy(posts: Posts) -> float | None:
    """Naive Bayes, trained on four fifths and tried on the rest, in turn. Every author weighs the same."""
    if len(posts) < 2:
        return None
    right = Counter[int]()
    for fold in range(FOLDS):
        seen = {
            author: Counter(word for at, words in enumerate(texts) if at % FOLDS != fold for word in words)
            for author, texts in posts.items()
        }
        vocabulary = set[str]().union(*seen.values())
        sizes = {author: counts.total() + SMOOTHING * len(vocabulary) for author, counts in seen.items()}
        for author, texts in posts.items():
            for words in texts[fold::FOLDS]:
                likelihood = {
                    guess: sum(
                        math.log((counts[w] + SMOOTHING) / sizes[guess]) for w in words if w in vocabulary
                    )
                    for guess, counts in seen.items()
                }
                right[author] += max(likelihood, key=likelihood.__getitem__) == author
    return ratio(sum(right[author] / len(texts) for author, texts in posts.items()), len(posts))
