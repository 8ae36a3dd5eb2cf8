"""What a batch of sessions leaves its citizens wanting to write."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from random import Random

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

from .session import Outcome

OWN_TOPIC_RELEVANCE = 0.6
NEWS_OVER_MUSING = 0.8
_MUSING = Impulse(Wish.Occasion.MUSING, OWN_TOPIC_RELEVANCE, unprompted=True)
_CADENCE_TICK = replace(_MUSING, priority="low", threshold=CADENCE_THRESHOLD)


def follow_impulses(
    sessions: Sequence[tuple[Citizen, Outcome]],
    mentoring: Set[tuple[int, int]],
    network: Network,
    rng: Random,
) -> None:
    """Each citizen puts forward its strongest impulse, and as many as the model could serve become wishes."""
    if not anyone_can_write(network):
        return
    strongest = []
    for citizen, outcome in sessions:
        weighed = [
            (
                wishes.urge_of(citizen, outcome.pad, impulse).total - impulse.threshold,
                citizen.pk,
                impulse,
                post_id,
            )
            for impulse, post_id in _impulses(citizen, outcome, mentoring, network)
        ]
        if weighed and (best := max(weighed, key=lambda entry: entry[0]))[0] >= 0:
            strongest.append((wishes.rank_of(citizen, best[2], best[0]), *best[1:]))
    strongest.sort(key=lambda entry: -entry[0])
    places = wishes.backlog_ranks(network)[: network.drafts_per_minute] if strongest else []
    for (rank, citizen_id, impulse, post_id), to_beat in zip(strongest, places, strict=False):
        if rank <= to_beat:  # it would lapse at once
            break
        citizen = Citizen.objects.select_related("seed").get(pk=citizen_id)
        if post_id:
            wishes.consider(citizen, impulse, network, parent=Post.objects.get(pk=post_id))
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
            yield Impulse(Wish.Occasion.REPLY, step.relevance), step.post.id
        elif step.action is Action.CREATE_POST and cadence_due:
            yield replace(_CADENCE_TICK, priority="normal"), None
