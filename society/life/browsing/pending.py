"""Many sessions at once: read and browse without the write lock, then store those that are not outdated."""

from collections.abc import Set
from datetime import timedelta
from random import Random

from citizens import circles, follows
from citizens.actions.moods import MOOD_COLUMNS, Swing, log_moods, mood_row, store_moods
from citizens.models import Citizen
from citizens.personality import Pad, clamp
from feed import marks, tallies
from feed.debates import stances
from feed.models import Nudge, Post
from feed.tallies import Sheet
from runtime import bulk, clock
from runtime.ahead import write_ahead
from runtime.live.events import emit
from runtime.models import Network
from society.life import memory
from society.models import Session

from . import drift, impulses, perks, readers, record
from .session import browse
from .shelves import Shelves

FIRST_SESSIONS_SECONDS = 60


class PendingSessions:
    """Making one reads and thinks, and changes nothing in the world."""

    def __init__(self, ids: list[int], network: Network, shelves: Shelves) -> None:
        self._network, self._now = network, clock.now()
        self._readers = readers.Readers(ids, network, self._now)
        self._nudges = bulk.select(
            f"SELECT id, citizen_id, post_id, reason FROM feed_nudge WHERE citizen_id IN {bulk.among(ids)}"
        )
        nudged = shelves.for_each((citizen_id, post_id) for _, citizen_id, post_id, _ in sorted(self._nudges))
        names, stamp = dict(bulk.select("SELECT id, name FROM enclaves_enclave")), bulk.moment(self._now)
        sessions, self._records = [], dict[int, record.Record]()
        own, moment, waits = Random(), network.chance("sessions").getrandbits(62), []
        for reader in self._readers.all:
            own.seed(moment + reader.id)  # so that nothing that another does changes what this one draws
            waits.append(0.5 + own.random())
            reader.nudged = nudged.get(reader.id, ())
            sessions.append((reader, outcome := browse(reader, shelves, self._readers.customs, own)))
            self._records[reader.id] = record.of(reader, outcome, names, stamp)
        self._sheet = self._fill_sheet()
        self._returns = dict(zip(self._records, self._next_sessions(waits), strict=True))
        mentoring = {(who, post) for _, who, post, reason in self._nudges if reason == Nudge.Reason.MENTOR}
        self._impulses = impulses.strongest(sessions, mentoring, network)
        self._average = drift.network_average(sessions)
        self._moved: dict[int, readers.Mood] = {}

    def store(self) -> int:
        """Returns how many sessions were kept. A citizen whose session was not is as due as it was."""
        write_ahead(self._store_own, lambda: not self._outdated(), self._store_shared)
        return len(self._records)

    def _fill_sheet(self) -> Sheet:
        sheet = Sheet(self._network)
        for each in self._records.values():
            record.enter(sheet, each.reader, each.outcome)
        return sheet

    def _next_sessions(self, waits: list[float]) -> list[object]:
        gap, now = self._network.pace_seconds, self._now
        if not self._sheet.views and not Post.objects.exists():  # as while the model downloads
            gap = min(gap, FIRST_SESSIONS_SECONDS // 2)
        return bulk.moments([now + timedelta(0, gap * wait) for wait in waits])

    def _outdated(self) -> Set[int]:
        """Those that have stopped, browsed or boosted meanwhile, or read a post that has been hidden.

        It also notes whose mood has moved.
        """
        if bulk.select("SELECT 1 FROM runtime_network WHERE paused"):
            return set(self._records)
        turns, moods, rows = self._readers.turns, self._readers.moods, readers.standing(self._records)
        self._moved = {row[0]: row[2:] for row in rows if row[2:] != moods[row[0]]}
        outdated = self._records.keys() - [row[0] for row in rows if row[1] == turns[row[0]]]
        if hidden := tallies.withdrawn([post.id for post in self._sheet.views]):
            for pk, each in self._records.items():
                if any(step.post.id in hidden for step in each.outcome.steps):
                    outdated.add(pk)
        return outdated

    def _store_own(self) -> None:
        """What concerns each citizen alone. Its marks, ties and stances must be as when it began."""
        ids, before = list(self._records), self._readers
        marked, tied = marks.packed(ids, locking=True), circles.packed(ids, locking=True)
        acted = {
            pk for pk in ids if marked.get(pk) != before.marks.get(pk) or tied.get(pk) != before.ties.get(pk)
        }
        swayed = [pk for pk, each in self._records.items() if each.outcome.moves]
        held = stances.load(swayed, before.customs.attention, locking=True)
        acted.update(pk for pk in swayed if held[pk] != self._records[pk].reader.stances)
        if outdated := acted | self._outdated():
            self._records = {pk: each for pk, each in self._records.items() if pk not in outdated}
            self._sheet = self._fill_sheet()
        records = self._records.values()
        bulk.insert(Session, record.COLUMNS, [each.row for each in records])
        marks.save_packed({each.reader.id: each.marks for each in records if each.outcome.steps}, marked)
        circles.save_packed({each.reader.id: each.ties for each in records if each.ties}, tied)
        self._sheet.store_acts()
        self._store_opinions()
        log_moods([each.swing for each in records if each.swing], self._now)
        memory.remember([each.trace for each in records if each.trace])

    def _store_opinions(self) -> None:
        moved, made, dropped = [], [], []
        for pk, each in self._records.items():
            if each.outcome.moves:
                moved.append((pk, each.reader.stances, each.outcome.moves))
            if (now := each.outcome.follows) is not (before := each.reader.follows):
                made += [(pk, other) for other in sorted(now - before)]
                dropped += [(pk, other) for other in before - now]
        stances.store(moved)
        follows.store(made, dropped)

    def _store_shared(self) -> None:
        sessions = [(each.reader, each.outcome) for each in self._records.values()]
        self._store_citizens()
        self._sheet.store_effects()
        if self._average:
            drift.evolve_traits(sessions, self._average)
        if followed := [nudge[0] for nudge in self._nudges if nudge[1] in self._records]:
            Nudge.objects.filter(pk__in=followed).delete()
        felt = [each for each in self._impulses if each.citizen_id in self._records]
        impulses.follow(felt, self._network)
        perks.exercise(sessions, self._network)

    def _store_citizens(self) -> None:
        """A mood that something else has moved meanwhile keeps that change too."""
        plain, others, merged = [], [], []
        stamp, pace = bulk.moment(self._now), self._network.pace_seconds
        for pk, each in self._records.items():
            if each.swing and pk not in self._moved:
                plain.append((self._returns[pk], *mood_row(each.swing, stamp, pace)))
                continue
            others.append((self._returns[pk], pk))
            if each.swing:
                traits = each.reader.traits
                present = readers.mood_now(self._moved[pk], traits, clock.now())
                parts = zip(present, each.outcome.pad, each.reader.pad, strict=True)
                merged.append(Swing(pk, traits, Pad(*(clamp(p + b - a, -1.0) for p, b, a in parts)), ""))
        bulk.update(Citizen, ("next_session_at", *MOOD_COLUMNS), plain)
        bulk.update(Citizen, ("next_session_at",), others)
        store_moods(merged, self._network)
        if plain:
            emit("moods", citizens=[row[-1] for row in plain])
