"""Full-text search by the database's own engine: FTS5 on SQLite, a GIN index on PostgreSQL."""

import re

from django.db import connection
from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from runtime.validation import clean_text

from .models import Post

MAX_QUERY = 200
_BARE = (
    r"regexp_replace(regexp_replace(normalize({}, NFD), '[\u0300-\u036f]', '', 'g'),"
    " '[!-/:-@[-`{{-~]', ' ', 'g')"
)
"""Without accents or punctuation, exactly as PostgreSQL's index has it."""


def index(post: Post) -> None:
    """Call when a post's text is stored or erased.

    Not a trigger, because SQLite loses those whenever a migration rebuilds the table.
    """
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute(
                "REPLACE INTO feed_post_search (rowid, text) VALUES (%s, %s)", [post.pk, post.text]
            )


def rebuild() -> None:
    """After posts were stored in bulk."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("REPLACE INTO feed_post_search (rowid, text) SELECT id, text FROM feed_post")


def matching(posts: QuerySet[Post], query: str, *, newest: int | None = None) -> QuerySet[Post]:
    """Posts with every word of the query, in any inflection. Punctuation and operators mean nothing.

    With `newest`, it may leave out all but that many of the newest matches.
    """
    words = re.findall(r"[^\W_]+", clean_text("search", query, MAX_QUERY, required=False))
    if not words:
        return posts.none()
    if connection.vendor == "sqlite":
        found = "SELECT rowid FROM feed_post_search WHERE feed_post_search MATCH %s"
        found += f" ORDER BY rowid DESC LIMIT {newest:d}" if newest else ""
        return posts.filter(id__in=RawSQL(found, [" ".join(f'"{word}"' for word in words)]))
    text, asked = _BARE.format("feed_post.text"), _BARE.format("%s")
    test = f"to_tsvector('wunderland', {text}) @@ plainto_tsquery('wunderland', {asked})"
    return posts.filter(RawSQL(test, [" ".join(words)], output_field=BooleanField()))
