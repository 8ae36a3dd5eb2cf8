"""Running many sessions at once: load everything, browse in memory, store in bulk."""

import gc
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import QuerySet

from accounts.queries import staff_ids
from citizens import queries
from citizens.actions.life import require_able
from citizens.actions.moods import Swing, store_moods
from citizens.actions.standing import TRAIT_COLUMNS
from citizens.models import Citizen
from citizens.taste import tastes
from enclaves.models import Enclave, Membership
from feed import marks
from feed.actions.engagement import BOOST_GAP
from feed.models import Nudge, Post
from feed.tallies import Actor, Sheet
from runtime import bulk, clock, jobs
from runtime.models import Network
from runtime.transactions import write
from society.life import memory
from society.life.browsing import perks
from society.models import Session

from . import record
from .drift import evolve_traits
from .impulses import follow_impulses
from .session import Reader, browse
from .shelves import Shelves

BATCH_SIZE = 1000
FIRST_SESSIONS_SECONDS = 60
_NEEDED = (
    *(
        "level",
        "topics",
        "created_at",
        "quarantine_exempt",
        "last_boost_at",
        "seed__owner_id",
        "seed__evolves",
    ),
    *("valence", "arousal", "dominance", "mood_at", "mood_pace", *TRAIT_COLUMNS),
    *("max_posts_per_hour", "cadence_due_at", "rested_at", "last_wrote_at"),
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
    with _not_collecting():
        count = _browse_batch(network)
    if count == BATCH_SIZE:
        browse_due.enqueue()
    return count


def _browse_batch(network: Network) -> int:
    if citizens := list(due().only(*_NEEDED).order_by("next_session_at", "id")[:BATCH_SIZE]):
        run_sessions(citizens, network)
    return len(citizens)


@contextmanager
def _not_collecting() -> Iterator[None]:
    """A batch holds many small objects and few cycles. Looking for those took a sixth of its time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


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

    taste, staff = tastes(citizens, sheet.circles), staff_ids()
    stamp, outcomes, rows, swings = bulk.moment(now), [], [], []
    for citizen in citizens:
        pk, traits = citizen.pk, citizen.traits
        may_boost = _may_boost(citizen, network)
        reader = Reader(pk, traits, citizen.pad, taste[pk], joined[pk], read[pk], may_boost, nudged[pk])
        outcome = browse(reader, shelves.shelf, shelves.replies, rng)
        outcomes.append(outcome)
        votes, emoji, comments = record.enter(sheet, Actor.of(citizen, staff), outcome)
        visited, seen = bulk.as_json([names[enclave] for enclave in outcome.enclaves]), len(outcome.steps)
        rows.append(
            (
                pk,
                stamp,
                outcome.sort,
                visited,
                seen,
                votes,
                emoji,
                comments,
                record.log(traits, outcome.steps),
            )
        )
        if seen:
            swings.append(Swing(pk, traits, outcome.pad, record.summary(seen, votes)))

    bulk.insert(Session, ("citizen_id", "at", *record.COLUMNS), rows)
    marks.save(read)
    store_moods(swings, network)
    sheet.store()
    evolve_traits(zip(citizens, outcomes, strict=True))
    memory.remember(
        [
            kept
            for pk, outcome in zip(ids, outcomes, strict=True)
            if (kept := record.memorable(pk, outcome.steps))
        ]
    )
    if nudges:
        Nudge.objects.filter(citizen_id__in=ids).delete()
    # Until somebody has posted, as while the model downloads, a citizen looks in again soon.
    gap = (
        network.pace_seconds
        if Post.objects.exists()
        else min(network.pace_seconds, FIRST_SESSIONS_SECONDS // 2)
    )
    returns = bulk.moments(now + timedelta(seconds=gap * rng.uniform(0.5, 1.5)) for _ in ids)
    bulk.update(Citizen, ("next_session_at",), list(zip(returns, ids, strict=True)))
    mentoring = {(n.citizen_id, n.post_id) for n in nudges if n.reason == Nudge.Reason.MENTOR}
    follow_impulses(list(zip(citizens, outcomes, strict=True)), mentoring, network, rng)
    for citizen, outcome in zip(citizens, outcomes, strict=True):
        perks.exercise(citizen, outcome, rng)


@write()
def spread_sessions(citizens: QuerySet[Citizen], seconds: float) -> None:
    """Space their next sessions evenly over the coming seconds."""
    ids = list(citizens.order_by("next_session_at", "id").values_list("pk", flat=True))
    times = bulk.moments(clock.after(seconds=seconds * (n + 1) / len(ids)) for n in range(len(ids)))
    bulk.update(Citizen, ("next_session_at",), list(zip(times, ids, strict=True)))


def _memberships(citizen_ids: list[int]) -> tuple[dict[int, list[int]], dict[int, str]]:
    joined = defaultdict(list)
    rows = Membership.objects.filter(citizen_id__in=citizen_ids).order_by("enclave_id")
    for citizen_id, enclave_id in rows.values_list("citizen_id", "enclave_id"):
        joined[citizen_id].append(enclave_id)
    return joined, dict(Enclave.objects.values_list("pk", "name"))


def _may_boost(citizen: Citizen, network: Network) -> bool:
    if not citizen.has_perk("can_boost") or citizen.quarantined_until(network):
        return False
    return citizen.last_boost_at is None or citizen.last_boost_at + BOOST_GAP <= clock.now()


def wake_gently(network: Network) -> None:
    """After a stop or a pause everyone is overdue; they come back over a minute instead of all at once."""
    spread_sessions(due(), min(FIRST_SESSIONS_SECONDS, network.pace_seconds))
