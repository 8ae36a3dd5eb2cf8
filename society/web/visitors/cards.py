"""The posts of a feed as HTML. A card is drawn again only when what it shows has changed."""

from collections.abc import Sequence
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from feed.queries import posts
from runtime import fragments

VERSION = (
    *("upvotes", "downvotes", "boost_count", "reply_count", "thread_count", "fact_checked", "parent__hidden"),
    *("author__valence", "author__handle", "author__picture_tag", "author__seed__name"),
    Cast("emoji", TextField()),
)
FRESH_SECONDS = 10
"""For what changes with no write: its age, and its author's mood as that fades."""


def cards(rows: Sequence[Any]) -> SafeString:
    """Each row has `pk` first, and ends with `VERSION`."""
    versions = {row[0]: row[-len(VERSION) :] for row in rows}
    drawn = {pk: fragments.find(("card", pk), version) for pk, version in versions.items()}
    if missing := [pk for pk, html in drawn.items() if html is None]:
        for post in (
            posts.public().filter(pk__in=missing).defer("vector", "keywords", "author__seed__examples")
        ):
            html = render_to_string("parts/post.html", {"post": post})
            drawn[post.pk] = fragments.keep(("card", post.pk), versions[post.pk], FRESH_SECONDS, html)
    return mark_safe("".join(filter(None, drawn.values())))  # each was escaped when it was drawn
