"""What a batch of sessions leaves its citizens wanting to write."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from citizens import queries
from citizens.actions.standing import TRAIT_COLUMNS
from citizens.inference.availability import anyone_can_write
from citizens.models import Citizen
from citizens.personality import Action
from citizens.personality.urge import ADDRESSED_THRESHOLD, CADENCE_THRESHOLD
from feed.models import Post
from runtime import clock
from runtime.models import Network
from society.life import routing, wishes
from society.life.wishes import Impulse
from society.models import Wish

from .session import Outcome, Reader

OWN_TOPIC_RELEVANCE = 0.6
NEWS_OVER_MUSING = 0.8
CUTTING_IN = 0.76
"""Scales the relevance of replying to a reply. Otherwise the same few pile into every exchange."""
_MUSING = Impulse(Wish.Occasion.MUSING, OWN_TOPIC_RELEVANCE, unprompted=True)
_CADENCE_TICK = replace(_MUSING, priority="low", threshold=CADENCE_THRESHOLD)
_NEEDED = ("level", "max_posts_per_hour", "cadence_due_at", "rested_at", "last_wrote_at", *TRAIT_COLUMNS)


class Felt(NamedTuple):
    rank: float
    citizen_id: int
    impulse: Impulse
    post_id: int | None


def strongest(
    sessions: Sequence[tuple[Reader, Outcome]], mentoring: Set[tuple[int, int]], network: Network
) -> list[Felt]:
    """Each citizen's strongest impulse, if it has one, the highest first. It only reads."""
    if not sessions or not anyone_can_write(network):
        return []
    felt, outcomes = [], {reader.id: outcome for reader, outcome in sessions}
    for citizen in queries.citizens().filter(pk__in=outcomes).only(*_NEEDED):
        outcome = outcomes[citizen.pk]
        weighed = [
            (wishes.urge_of(citizen, outcome.pad, impulse).total - impulse.threshold, impulse, post_id)
            for impulse, post_id in _impulses(citizen, outcome, mentoring, network)
        ]
        if weighed and (best := max(weighed, key=lambda entry: entry[0]))[0] >= 0:
            felt.append(Felt(wishes.rank_of(citizen, best[1], best[0]), citizen.pk, *best[1:]))
    return sorted(felt, key=lambda each: (-each.rank, each.citizen_id))


def follow(felt: Sequence[Felt], network: Network) -> None:
    """As many as the model could serve become wishes. Use within a `write()`."""
    places = wishes.backlog_ranks(network)[: network.drafts_per_minute] if felt else []
    # One that does not beat its place would lapse at once.
    placed = [each for each, to_beat in zip(felt, places, strict=False) if each.rank > to_beat]
    citizens = queries.citizens().in_bulk([each.citizen_id for each in placed])
    posts = Post.objects.in_bulk([each.post_id for each in placed if each.post_id])
    for _, citizen_id, impulse, post_id in placed:
        citizen, rng = citizens[citizen_id], network.chance("subject", citizen_id)
        if post_id:
            wishes.consider(citizen, impulse, network, parent=posts[post_id])
        elif rng.random() < NEWS_OVER_MUSING and (news := routing.unclaimed_news_for(citizen)):
            about_news = replace(impulse, occasion=Wish.Occasion.NEWS)
            if wishes.consider(citizen, about_news, network, stimulus=news).state == Wish.State.WAITING:
                routing.mark_routed(news)
        else:
            wishes.consider(citizen, impulse, network)


def _impulses(
    citizen: Citizen, outcome: Outcome, mentoring: Set[tuple[int, int]], network: Network
) -> Iterator[tuple[Impulse, int | None]]:
    now = clock.now()
    for step in outcome.steps if mentoring else ():
        if (citizen.pk, step.post.id) in mentoring:
            welcome = Impulse(
                Wish.Occasion.REPLY, step.relevance, "high", ADDRESSED_THRESHOLD, addressed=True
            )
            yield welcome, step.post.id
    if wishes.ready_at(citizen, outcome.pad, network) > now:
        return
    may_reply, cadence_due = citizen.has_perk("can_reply"), citizen.cadence_due_at <= now
    if cadence_due:
        yield _CADENCE_TICK, None
    for step in outcome.steps:
        if step.action is Action.COMMENT and may_reply:
            relevance = step.relevance * (CUTTING_IN if step.post.parent_id else 1)
            yield Impulse(Wish.Occasion.REPLY, relevance), step.post.id
        elif step.action is Action.CREATE_POST and cadence_due:
            yield replace(_CADENCE_TICK, priority="normal"), None
