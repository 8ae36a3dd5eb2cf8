"""Stances in bulk: dealing them out, reading them for a session, and storing what it moved."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from pydantic_core import from_json

from citizens.models import Citizen
from citizens.personality import TRAIT_NAMES, Traits, opinions
from citizens.personality.opinions import UNDECIDED, side
from citizens.personality.relevance import interests, keywords, relevance
from feed.models import Debate, Post, Spread, Stance, StanceChange, Stimulus
from runtime import bulk, clock
from runtime.models import Network

DEALT_AT_ONCE = 1000
BANDS = ("strongly against", "against", "undecided", "for", "strongly for")
_EDGES = (UNDECIDED, 0.6)


class Held(NamedTuple):
    """A stance, as a session needs it."""

    id: int
    stance: float
    conviction: float
    interest: float


class Move(NamedTuple):
    debate_id: int
    before: float
    after: float
    post_id: int | None


def deal(debate: Debate, network: Network) -> bool:
    """Give the next citizens that it has not reached their stances. True if more are left."""
    rows = bulk.select(
        f"""SELECT c.id, topics, {", ".join(TRAIT_NAMES)} FROM citizens_citizen c
        JOIN citizens_seed s ON s.id = c.seed_id WHERE c.id > %s AND state != 'retired' AND NOT outside
        ORDER BY c.id LIMIT %s""",
        debate.reached,
        DEALT_AT_ONCE,
    )
    words, dealt = keywords(debate.claim, *debate.tags), []
    for pk, topics, *numbers in rows:
        traits = Traits(*numbers)
        stance = opinions.initial(traits, debate.leanings, network.fate("stance", debate.claim, pk))
        interest = opinions.interest(relevance(interests(from_json(topics)), words), stance)
        dealt.append((debate.pk, pk, stance, stance, opinions.conviction(traits, stance), interest))
    columns = ("debate_id", "citizen_id", "initial", "stance", "conviction", "interest")
    bulk.insert(Stance, columns, dealt, or_ignore=True)  # an owner may have set one already
    if rows:
        debate.reached = rows[-1][0]
        debate.save(update_fields=["reached"])
    return len(rows) == DEALT_AT_ONCE


def note_spread(debate: Debate) -> None:
    bands = [0] * len(BANDS)
    for (stance,) in bulk.select("SELECT stance FROM feed_stance WHERE debate_id = %s", debate.pk):
        bands[2 + bisect(_EDGES, abs(stance)) * (1 if stance > 0 else -1)] += 1
    Spread.objects.create(debate=debate, bands=bands)


def load(
    citizen_ids: Collection[int], debate_ids: Collection[int], *, locking: bool = False
) -> defaultdict[int, dict[int, Held]]:
    """By citizen, then by debate."""
    held: defaultdict[int, dict[int, Held]] = defaultdict(dict)
    if citizen_ids and debate_ids:
        # With the sum, no planner prefers the debate's index, and reads everyone's.
        sql = f"""SELECT citizen_id, debate_id, id, stance, conviction, interest FROM feed_stance
            WHERE citizen_id IN {bulk.among(citizen_ids)} AND debate_id + 0 IN {bulk.among(debate_ids)}"""
        for row in bulk.select(sql, locking=locking):
            held[row[0]][row[1]] = Held._make(row[2:])
    return held


def store(moved: Sequence[tuple[int, dict[int, Held], Sequence[Move]]]) -> None:
    """For each citizen: its id, its stances as they were, and their moves in order."""
    now, changes, latest = bulk.moment(clock.now()), [], {}
    for pk, held, moves in moved:
        for move in moves:
            changes.append((pk, *move, side(move.before) != side(move.after), now))
            latest[held[move.debate_id].id] = move.after
    columns = ("citizen_id", "debate_id", "before", "after", "post_id", "turned", "at")
    bulk.insert(StanceChange, columns, changes)
    bulk.update(Stance, ("stance",), [(stance, pk) for pk, stance in latest.items()])


def debate_around(parent: Post | None, stimulus: Stimulus | None) -> Debate | None:
    """The open debate that an answer to this post or signal belongs to."""
    if parent:
        return Debate.open().filter(pk=parent.debate_id).first() if parent.debate_id else None
    if stimulus and stimulus.kind == Stimulus.Kind.SIGNAL:
        return Debate.open().filter(stimulus=stimulus).first()
    return None


def stance_of(citizen: Citizen, debate: Debate) -> float | None:
    return Stance.objects.filter(citizen=citizen, debate=debate).values_list("stance", flat=True).first()
