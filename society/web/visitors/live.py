"""What open pages are sent for each kind of event. Each is rendered once, as a visitor would see it."""

from typing import Any

from django.db.models import QuerySet
from django.template.loader import render_to_string

from citizens import queries as citizen_queries
from citizens.actions.standing import TRAIT_COLUMNS
from citizens.models import Citizen
from citizens.personality import Pad, Traits, mood_label
from citizens.personality.emoji import emoji_counts
from citizens.personality.mood import mood_after
from feed.models import Post
from feed.queries import posts as post_queries
from runtime import clock
from runtime.live.events import renders


@renders("post")
def _post(post: int) -> dict[str, Any] | None:
    found = post_queries.public().filter(pk=post).first()
    return _described(found) if found else None


@renders("hidden")
def _hidden(post: int, hidden: bool) -> dict[str, Any]:
    """One that is restored comes with all that a page needs to show it again."""
    found = None if hidden else post_queries.public().filter(pk=post).first()
    if found is None:
        return {"post": post, "hidden": True}
    in_thread = render_to_string("parts/post.html", {"post": found, "in_thread": True}).strip()
    return {"post": post, "hidden": False, "text": found.text, "thread_html": in_thread, **_described(found)}


def _described(found: Post) -> dict[str, Any]:
    return {
        "id": found.pk,
        "author": found.author_id,
        "outside": found.author.outside,
        "level": found.author.level,
        "enclave": found.enclave_id,
        "parent": found.parent_id,
        "debate": found.debate_id,
        "html": render_to_string("parts/post.html", {"post": found}).strip(),
        "reply_html": render_to_string("posts/reply.html", {"post": found, "lead_post": ""}).strip()
        if found.parent_id
        else "",
    }


@renders("counts")
def _counts(posts: list[int]) -> dict[str, Any]:
    """Numbers, which `live.js` draws as the `counts` tag does. HTML would be much larger."""
    shown = Post.public().filter(pk__in=posts)
    rows = shown.values_list(
        "pk", "thread_count", "reply_count", "upvotes", "downvotes", "boost_count", "emoji"
    )
    return {
        "posts": {
            pk: [in_thread or replies, *votes, emoji_counts(emoji)]
            for pk, in_thread, replies, *votes, emoji in rows
        }
    }


@renders("moods")
def _moods(citizens: list[int]) -> dict[str, Any]:
    return {"citizens": moods_of(citizen_queries.citizens().filter(pk__in=citizens))}


def moods_of(citizens: QuerySet[Citizen]) -> list[dict[str, Any]]:
    """Without making models of them, since a map has a thousand."""
    now, moods = clock.now(), []
    columns = ("pk", "seed__name", "handle", "state", "mood_at", "mood_pace", *Pad._fields, *TRAIT_COLUMNS)
    for pk, name, handle, state, at, pace, *numbers in citizens.values_list(*columns):
        traits = Traits(*numbers[3:])
        pad = mood_after(Pad(*numbers[:3]), traits, (now - at).total_seconds(), pace)
        mood, rounded = mood_label(pad, traits).value, [round(part, 2) for part in pad]
        moods.append(
            {
                "id": pk,
                "name": name,
                "handle": handle,
                "mood": mood,
                "pad": rounded,
                "active": state == Citizen.State.ACTIVE,
            }
        )
    return moods
