"""Running many sessions at once: load everything, browse in memory, store in bulk."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import timedelta

from django.db.models import QuerySet

from citizens import queries
from citizens.actions.life import require_able
from citizens.actions.moods import Swing, store_moods
from citizens.models import Citizen
from citizens.personality import ACTIONS, Action, Traits
from citizens.taste import tastes
from enclaves.models import Membership
from feed import marks
from feed.actions.engagement import BOOST_GAP
from feed.models import Nudge, Post
from feed.tallies import Actor, Sheet
from runtime import bulk, clock, jobs
from runtime.models import Network
from runtime.transactions import write
from society import memory, perks
from society.models import Memory, Session

from .drift import evolve_traits
from .impulses import follow_impulses
from .session import Outcome, Reader, browse
from .shelves import Shelves

BATCH_SIZE = 250
MEMORABLE_RELEVANCE = 0.8
FIRST_SESSIONS_SECONDS = 60
_ACTION_NUMBERS = {action: number for number, action in enumerate(ACTIONS)}
_SESSION_COLUMNS = (
    "citizen_id",
    "at",
    "sort",
    "enclaves",
    "posts_read",
    "votes_cast",
    "emoji_given",
    "replies_wanted",
    "log",
)


def due() -> QuerySet[Citizen]:
    return queries.active().filter(next_session_at__lte=clock.now())


@jobs.quick("society.browse")
@write()
def browse_due() -> int:
    """One batch. Returns how many browsed."""
    network = Network.current()
    if network.paused:
        return 0
    unused = ("seed__bio", "seed__prompt", "seed__examples")
    citizens = list(
        due().select_related("seed__owner").defer(*unused).order_by("next_session_at", "id")[:BATCH_SIZE]
    )
    if citizens:
        run_sessions(citizens, network)
    if len(citizens) == BATCH_SIZE:
        jobs.enqueue("society.browse")
    return len(citizens)


@write()
def run_session(citizen: Citizen) -> Session:
    """Have one citizen browse now, due or not."""
    network = Network.current()
    network.require_running()
    require_able(citizen, "read_feed")
    run_sessions([citizen], network)
    citizen.refresh_from_db()
    return citizen.sessions.latest("id")


@write()
def run_sessions(citizens: Sequence[Citizen], network: Network) -> None:
    now, rng = clock.now(), network.chance("browse", citizens[0].pk)
    ids, shelves, sheet = [citizen.pk for citizen in citizens], Shelves(), Sheet(network)
    read, (joined, names) = marks.load(ids), _memberships(ids)
    nudges = list(Nudge.objects.filter(citizen_id__in=ids).order_by("id"))
    nudged_posts = shelves.by_id({nudge.post_id for nudge in nudges})
    nudged = defaultdict(list)
    for nudge in nudges:
        if nudge.post_id in nudged_posts:
            nudged[nudge.citizen_id].append(nudged_posts[nudge.post_id])

    taste = tastes(citizens, sheet.circles)
    stamp, outcomes, rows, swings = bulk.moment(now), [], [], []
    for citizen in citizens:
        pk, traits = citizen.pk, citizen.traits
        may_boost = _may_boost(citizen, network)
        reader = Reader(pk, traits, citizen.pad, taste[pk], joined[pk], read[pk], may_boost, nudged[pk])
        outcome = browse(reader, shelves.shelf, shelves.replies, rng)
        done = _enter(sheet, Actor.of(citizen), outcome)
        outcomes.append(outcome)
        visited = json.dumps([names[enclave] for enclave in outcome.enclaves])
        counts = len(outcome.steps), done["vote"], done["emoji"], done["comment"]
        rows.append((pk, stamp, outcome.sort, visited, *counts, _log(traits, outcome)))
        if outcome.steps:
            swings.append(Swing(pk, traits, outcome.pad, _summary(len(outcome.steps), done["vote"])))

    bulk.insert(Session, _SESSION_COLUMNS, rows)
    marks.save(read)
    store_moods(swings, network)
    sheet.store()
    evolve_traits(zip(citizens, outcomes, strict=True))
    memory.remember(
        [kept for pk, outcome in zip(ids, outcomes, strict=True) if (kept := _memorable(pk, outcome))]
    )
    if nudges:
        Nudge.objects.filter(citizen_id__in=ids).delete()
    # Until somebody has posted, as while the model downloads, a citizen looks in again soon.
    gap = (
        network.pace_seconds
        if Post.objects.exists()
        else min(network.pace_seconds, FIRST_SESSIONS_SECONDS // 2)
    )
    returns = [(bulk.moment(now + timedelta(seconds=gap * rng.uniform(0.5, 1.5))), pk) for pk in ids]
    bulk.update(Citizen, ("next_session_at",), returns)
    mentoring = {(n.citizen_id, n.post_id) for n in nudges if n.reason == Nudge.Reason.MENTOR}
    follow_impulses(list(zip(citizens, outcomes, strict=True)), mentoring, network, rng)
    for citizen, outcome in zip(citizens, outcomes, strict=True):
        perks.exercise(citizen, outcome, rng)


@write()
def spread_sessions(citizens: QuerySet[Citizen], seconds: float) -> None:
    """Space their next sessions evenly over the coming seconds."""
    ids = list(citizens.order_by("next_session_at", "id").values_list("pk", flat=True))
    times = [(bulk.moment(clock.after(seconds=seconds * (n + 1) / len(ids))), pk) for n, pk in enumerate(ids)]
    bulk.update(Citizen, ("next_session_at",), times)


def _memberships(citizen_ids: list[int]) -> tuple[dict[int, list[int]], dict[int, str]]:
    joined, names = defaultdict(list), {}
    rows = Membership.objects.filter(citizen_id__in=citizen_ids).order_by("enclave_id")
    for citizen_id, enclave_id, name in rows.values_list("citizen_id", "enclave_id", "enclave__name"):
        joined[citizen_id].append(enclave_id)
        names[enclave_id] = name
    return joined, names


def _may_boost(citizen: Citizen, network: Network) -> bool:
    rested = citizen.last_boost_at is None or citizen.last_boost_at + BOOST_GAP <= clock.now()
    return rested and citizen.has_perk("can_boost") and not citizen.quarantined_until(network)


def _enter(sheet: Sheet, actor: Actor, outcome: Outcome) -> Counter[str]:
    done = Counter[str]()
    for post, _, _, (action, _), emoji, boosted in outcome.steps:
        sheet.view(actor, post)
        if action is Action.UPVOTE or action is Action.DOWNVOTE:
            sheet.vote(actor, post, 1 if action is Action.UPVOTE else -1)
            done["vote"] += 1
        elif action is Action.COMMENT:
            done["comment"] += 1
        for name in emoji:
            sheet.react(actor, post, name)
            done["emoji"] += 1
        if boosted:
            sheet.boost(actor, post)
    return done


def _memorable(citizen_id: int, outcome: Outcome) -> Memory | None:
    """The post of a session that it boosted, or else upvoted and found closest to its heart."""
    liked = [step for step in outcome.steps if step.decision.action is Action.UPVOTE]
    best = max(liked, key=lambda step: (step.boosted, step.seen.relevance), default=None)
    if best is None or not (best.boosted or best.seen.relevance >= MEMORABLE_RELEVANCE):
        return None
    importance = 0.8 if best.boosted else 0.3
    return Memory(citizen_id=citizen_id, post_id=best.post.id, kind=Memory.Kind.LIKED, importance=importance)


def _log(traits: Traits, outcome: Outcome) -> str:
    """The form that `Session.steps` reads."""
    rows: list[object] = [[round(value * 1000) for value in traits]]
    for post, seen, pad, (action, probability), emoji, boosted in outcome.steps:
        numbers = (probability, seen.relevance, seen.controversy, pad.valence, pad.arousal)
        rows.append(
            [
                post.id,
                _ACTION_NUMBERS[action],
                seen.reply_count,
                int(boosted),
                emoji,
                *[round(n * 1000) for n in numbers],
            ]
        )
    return json.dumps(rows, separators=(",", ":"))


def _summary(read: int, votes: int) -> str:
    return f"Read {read} post{'s' * (read != 1)}" + (f" and voted on {votes}" if votes else "")
