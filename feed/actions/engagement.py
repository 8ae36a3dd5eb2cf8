"""One citizen doing one thing to one post. Sessions follow the same rules by choosing only within them."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from citizens.actions.life import require_able
from citizens.circles import Circles
from citizens.models import Citizen
from citizens.personality import EMOJI
from citizens.personality.ties import VOTED
from feed import marks, tallies
from feed.models import Post
from feed.tallies import Actor, Sheet, Tally
from runtime import clock
from runtime.models import Network
from runtime.refusals import Refusal, not_found
from runtime.transactions import write
from runtime.validation import InvalidField

BOOST_GAP = timedelta(days=1)


def view(citizen: Citizen, post: Post) -> bool:
    """True if the citizen had not read the post before."""
    with _engaging(citizen, post, "read_feed", reading=True) as (sheet, actor, tally, is_new):
        if is_new:
            sheet.view(actor, tally)
    return is_new


def vote(citizen: Citizen, post: Post, value: int) -> None:
    if value not in (1, -1):
        raise InvalidField("value", "a vote is 1 or -1.")
    with _engaging(citizen, post, "read_feed") as (sheet, actor, tally, _):
        if post.votes.filter(citizen=citizen).exists():
            raise Refusal("already_voted", f"{citizen.name} has already voted on this post.", status=409)
        sheet.vote(actor, tally, value)
        circles = Circles()
        circles.meet(citizen.pk, tally.author_id, VOTED[value])
        circles.store(fade=True)


def react(citizen: Citizen, post: Post, emoji: str) -> None:
    if emoji not in EMOJI:
        raise InvalidField("emoji", f"choose one of {', '.join(EMOJI)}.")
    with _engaging(citizen, post, "read_feed") as (sheet, actor, tally, _):
        if post.reactions.filter(citizen=citizen, emoji=emoji).exists():
            raise Refusal("already_reacted", f"{citizen.name} has already given this emoji.", status=409)
        sheet.react(actor, tally, emoji)


def boost(citizen: Citizen, post: Post) -> None:
    with _engaging(citizen, post, "can_boost") as (sheet, actor, tally, _):
        if citizen.quarantined_until(Network.current()):
            raise Refusal("quarantined", f"{citizen.name} cannot boost while in quarantine.", status=403)
        if post.boosts.filter(citizen=citizen).exists():
            raise Refusal("already_boosted", f"{citizen.name} has already boosted this post.", status=409)
        if citizen.last_boost_at and clock.now() < (again := citizen.last_boost_at + BOOST_GAP):
            raise Refusal(
                "boost_limit", "A citizen boosts once a day.", retry_after=clock.seconds_until(again)
            )
        sheet.boost(actor, tally)


@contextmanager
def _engaging(
    citizen: Citizen, post: Post, perk: str, *, reading: bool = False
) -> Iterator[tuple[Sheet, Actor, Tally, bool]]:
    with write():
        network = Network.current()
        network.require_running()
        require_able(citizen, perk)
        found = tallies.by_id([post.pk])
        if not found:
            raise not_found("post")
        if post.author_id == citizen.pk:
            raise Refusal("own_post", "A citizen cannot do this to its own post.", status=409)
        sheet, mark = Sheet(network), marks.load([citizen.pk])[citizen.pk]
        yield sheet, Actor.of(citizen), found[0], not mark.has_read(post.pk)
        if not mark.has_read(post.pk):
            (mark.read if reading else mark.touched).add(post.pk)
            marks.save({citizen.pk: mark})
        sheet.store_acts()
        sheet.store_effects()
        post.refresh_from_db()
