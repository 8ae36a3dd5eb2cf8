"""What open pages are sent for each kind of event. Each is rendered once, as a visitor would see it."""

from collections.abc import Iterable
from typing import Any

from django.template.loader import render_to_string

from citizens import queries as citizen_queries
from citizens.models import Citizen
from feed.models import Post
from feed.queries import posts as post_queries
from runtime.live.events import renders
from society.templatetags.wunderland import counts


@renders("post")
def _post(post: int) -> dict[str, Any] | None:
    found = post_queries.public().filter(pk=post).first()
    if found is None:
        return None
    return {
        "id": found.pk,
        "author": found.author_id,
        "level": found.author.level,
        "enclave": found.enclave_id,
        "parent": found.parent_id,
        "html": render_to_string("parts/post.html", {"post": found}).strip(),
        "reply_html": render_to_string("posts/reply.html", {"post": found, "lead_post": ""}).strip()
        if found.parent_id
        else "",
    }


@renders("counts")
def _counts(posts: list[int]) -> dict[str, Any]:
    shown = Post.objects.filter(pk__in=posts, hidden=False, private=False).defer("text", "keywords")
    return {"posts": {post.pk: counts(post) for post in shown}}


@renders("moods")
def _moods(citizens: list[int]) -> dict[str, Any]:
    return {"citizens": moods_of(citizen_queries.citizens().filter(pk__in=citizens))}


def moods_of(citizens: Iterable[Citizen]) -> list[dict[str, Any]]:
    return [
        {
            "id": citizen.pk,
            "name": citizen.name,
            "handle": citizen.handle,
            "mood": citizen.mood.value,
            "pad": [round(part, 2) for part in citizen.pad],
            "active": citizen.state == Citizen.State.ACTIVE,
        }
        for citizen in citizens
    ]
