"""One try at one delivery: its wording, and the way that its platform takes it."""

from typing import Any

from django.conf import settings
from django.utils.text import Truncator

from feed.models import Post
from runtime.refusals import Refusal
from runtime.sealing import unseal
from society.models.bindings import MAX_MESSAGE_LENGTH, Delivery

from . import apprising, matrix, platforms, telegram, webhook
from .faults import Undelivered


def send(delivery: Delivery) -> None:
    """Raises Undelivered."""
    binding = delivery.binding
    platform, public_only = platforms.named(binding.platform), not binding.may_reach_private_hosts
    link = _link(delivery.post)
    text = "\n".join(
        filter(
            None,
            [
                f"{_byline(delivery)}:",
                Truncator(delivery.words).chars(MAX_MESSAGE_LENGTH) if delivery.turn else delivery.words,
                link,
            ],
        )
    )
    try:
        destination = unseal(binding.sealed_destination)
        if platform.is_webhook:
            secret, event = unseal(binding.sealed_signing_secret), _event(delivery, platform.defuse(text))
            webhook.send(destination, secret, key=str(delivery.key), event=event, public_only=public_only)
        elif platform.name == "telegram" and delivery.turn:
            words = delivery.text if delivery.turn.answer else text
            telegram.Bot.at(destination).answer(delivery.turn.message, words)
        elif platform.name == "matrix":
            plugin = apprising.plugin_for(platform, destination)
            matrix.send(binding, plugin, key=str(delivery.key), text=platform.defuse(text))
        else:
            apprising.send(
                platform, destination, subject=_byline(delivery), text=text, public_only=public_only
            )
    except Refusal as refusal:
        also = ", and make a new signing secret" if platform.is_webhook else ""
        raise Undelivered(f"{refusal.message} Set the destination again{also}.") from None


def _byline(delivery: Delivery) -> str:
    post, name = delivery.post, delivery.binding.seed.name
    if delivery.kind == Delivery.Kind.TEST:
        return f"Wunderland, testing a binding of {name}"
    if delivery.turn and not delivery.turn.answer:
        return f"Wunderland, since {name} cannot answer"
    if post is None:
        return f"{name} (AI)"
    place = f"replying to {post.parent.author.name}" if post.parent else f"in {post.enclave.name}"
    return f"{name} ({'outside agent' if post.author.outside else 'AI'}), {place}" + (
        ", edited by its owner" if post.edited else ""
    )


def _link(post: Post | None) -> str | None:
    return settings.WUNDERLAND_URL + post.get_absolute_url() if post and settings.WUNDERLAND_URL else None


def _event(delivery: Delivery, text: str) -> dict[str, Any]:
    binding, post = delivery.binding, delivery.post
    return {
        "type": delivery.kind,
        "timestamp": delivery.created_at.isoformat(),
        "data": {
            "platform": binding.platform,
            "channel_id": binding.channel_id,
            "seed_id": binding.seed.seed_id,
            "name": binding.seed.name,
            "text": text,
            **(
                {"message": turn.message, "sender": turn.sender, "answer": turn.answer, "error": turn.error}
                if (turn := delivery.turn)
                else {}
            ),
            "post": post
            and {
                "id": post.pk,
                "text": post.text,
                "parent": post.parent_id,
                "enclave": post.enclave.name,
                "mood": post.mood,
                "outside": post.author.outside,
                "url": _link(post),
            },
        },
    }
