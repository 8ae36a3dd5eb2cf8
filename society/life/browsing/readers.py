"""Citizens as browsing needs them, read in bulk and without the write lock."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import Any

from pydantic_core import from_json

from citizens import circles, follows
from citizens.personality import PERK_LEVELS, TRAIT_NAMES, Pad, Traits
from citizens.personality.mood import mood_after
from citizens.personality.opinions import Constants
from citizens.taste import Taste, topic_vectors
from feed import marks
from feed.actions.engagement import BOOST_GAP
from feed.debates import stances
from feed.models import Debate
from runtime import bulk, clock
from runtime.models import Network

from .session import Customs, Reader

# As text, since it is only compared. A session moves the first, and a boost the second.
_TURN = "CAST(next_session_at AS TEXT) || COALESCE(CAST(last_boost_at AS TEXT), '')"
_MOOD = "valence, arousal, dominance, CAST(mood_at AS TEXT), mood_pace"
_MAY_BOOST = """level >= %s AND (quarantine_exempt OR c.created_at <= %s)
    AND (last_boost_at IS NULL OR last_boost_at <= %s)"""

Mood = tuple[float, float, float, str, int]
"""As it is stored."""


class Readers:
    """The active among some citizens, in the order given, and what they were made from."""

    def __init__(self, ids: list[int], network: Network, now: datetime) -> None:
        rows = bulk.select(
            f"""SELECT c.id, {_TURN}, level, topics, CASE WHEN is_staff THEN NULL ELSE owner_id END, evolves,
                {_MAY_BOOST}, {_MOOD}, {", ".join(TRAIT_NAMES)}
            FROM citizens_citizen c JOIN citizens_seed s ON s.id = c.seed_id
            JOIN accounts_user u ON u.id = owner_id WHERE c.id IN {bulk.among(ids)} AND {_ACTIVE}""",
            PERK_LEVELS["can_boost"].value,
            *bulk.moments([clock.ago(seconds=network.quarantine_seconds), now - BOOST_GAP]),
        )
        self.marks, self.ties = marks.packed(ids), circles.packed(ids)
        self.turns: dict[int, str] = {row[0]: row[1] for row in rows}
        self.moods: dict[int, Mood] = {row[0]: row[7:12] for row in rows}
        topics = {row[0]: from_json(row[3]) for row in rows}
        vectors, joined = topic_vectors(topics.values()), _memberships(ids)
        self.customs = _customs(network, now)
        followed, held = follows.load(ids), stances.load(ids, self.customs.attention)
        found = {}
        for row in rows:
            pk, _, level, _, household, evolves, may_boost = row[:7]
            traits = Traits._make(row[12:])
            taste = Taste.by(topics[pk], vectors, circles.unpack(self.ties.get(pk, b"")))
            pad, read = mood_now(row[7:12], traits, now), marks.unpack(self.marks.get(pk))
            found[pk] = Reader(pk, traits, pad, taste, joined[pk], read, level, household, evolves, may_boost)
            found[pk].follows, found[pk].stances = followed[pk], held[pk]
        self.all = [found[pk] for pk in ids if pk in found]


_ACTIVE = "state || '' = 'active'"  # as an expression, so that no planner prefers its index to the ids


def _customs(network: Network, now: datetime) -> Customs:
    debates = Debate.objects.filter(quiet_at__gt=now).values_list("pk", "opened_at", "quiet_at")
    return Customs(
        Constants._make(getattr(network, name) for name in Constants._fields),
        network.follow_rate,
        {pk: (quiet - now) / (quiet - opened) for pk, opened, quiet in debates},
        "" if network.feed_order == Network.FeedOrder.PERSONAL else str(network.feed_order),
        network.scores_visible,
        network.score_sway,
    )


def mood_now(stored: Mood, traits: Traits, now: datetime) -> Pad:
    valence, arousal, dominance, at, pace = stored
    return mood_after((valence, arousal, dominance), traits, (now - bulk.time_of(at)).total_seconds(), pace)


def standing(ids: Collection[int]) -> list[Any]:
    """The id, turn and mood of those that are active."""
    sql = f"SELECT id, {_TURN}, {_MOOD} FROM citizens_citizen WHERE id IN {bulk.among(ids)} AND {_ACTIVE}"
    return bulk.select(sql)


def _memberships(ids: list[int]) -> dict[int, list[int]]:
    joined = defaultdict(list)
    sql = f"SELECT citizen_id, enclave_id FROM enclaves_membership WHERE citizen_id IN {bulk.among(ids)}"
    for citizen_id, enclave_id in bulk.select(f"{sql} ORDER BY citizen_id, enclave_id"):
        joined[citizen_id].append(enclave_id)
    return joined
