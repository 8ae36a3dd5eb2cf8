"""What citizens receive from the world: XP in the ledger, levels, and the feelings that come with them."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from accounts.access import require_staff
from accounts.models import User
from citizens.models import Citizen, LevelUp, XpEntry
from citizens.personality import (
    RECEIVED,
    TRAIT_NAMES,
    XP_REWARDS,
    Level,
    Pad,
    Traits,
    apply_delta,
    level_for,
    xp_reward,
)
from citizens.personality.levels import FULL_XP, xp_at_pace
from citizens.personality.mood import mood_after
from runtime import bulk, clock
from runtime.live.events import emit_each
from runtime.models import Network
from runtime.transactions import write
from runtime.validation import InvalidField

from .moods import Swing, store_moods

MAX_MULTIPLIER = 100
TRAIT_COLUMNS = tuple(f"seed__{name}" for name in TRAIT_NAMES)

# One and several of each public thing in `RECEIVED`. A rejection is felt, but is the owner's business.
_CAUSES = {
    "like": ("an upvote", "upvotes"),
    "downvote": ("a downvote", "downvotes"),
    "boost": ("a boost", "boosts"),
    "emoji": ("an emoji", "emoji"),
    "reply": ("a reply", "replies"),
    "hostile_reply": ("a hostile reply", "hostile replies"),
    "level_up": ("a new level", "new levels"),
}


@dataclass(slots=True)
class Receipt:
    """How many times a citizen earned each XP reward, and felt each thing in `RECEIVED`."""

    earned: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    felt: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    granted: int = 0
    in_full: bool = False
    """Staff gave it, so the network's pace does not scale it."""


Receipts = dict[int, Receipt]


class Award(NamedTuple):
    xp_awarded: int
    total_xp: int
    leveled_up: bool
    previous_level: Level
    new_level: Level


@write()
def settle(receipts: Receipts, *, key: str = "") -> None:
    """Apply receipts, keyed by citizen id. The only place where XP or a level changes."""
    now, network = clock.now(), Network.current()
    paces = network.pace_seconds, network.full_xp_pace_seconds
    stamp = bulk.moment(now)
    entries: list[tuple[object, ...]] = []
    totals, swings, risen = [], [], []
    rows = Citizen.objects.filter(pk__in=list(receipts)).order_by("pk")
    columns = ("xp", "level", "xp_multiplier", "xp_multiplier_until", "mood_at", "mood_pace", *Pad._fields)
    for pk, unscaled, xp, level, multiplier, until, mood_at, pace, *numbers in rows.values_list(
        "pk", "xp_unscaled", *columns, *TRAIT_COLUMNS
    ):
        receipt = receipts[pk]
        if until is not None and until <= now:
            multiplier = 1
        awards = []
        for reason, times in receipt.earned.items():
            amount = xp_reward(reason, multiplier) * times
            if not receipt.in_full and (unscaled := unscaled + amount) > FULL_XP:
                amount = xp_at_pace(unscaled, *paces) - xp_at_pace(unscaled - amount, *paces)
            awards.append((amount, reason, times))
        if receipt.granted:
            awards.append((receipt.granted, "grant", 1))
        if awards:
            entries += [(pk, *award, key, stamp) for award in awards]
            xp += sum(award[0] for award in awards)
            reached = level_for(xp)
            totals.append((xp, unscaled, reached.value, pk))
            if reached > level:
                risen.append(LevelUp(citizen_id=pk, previous_level=level, level=reached.value))
                if receipt.earned:
                    receipt.felt["level_up"] = 1
        if receipt.felt:
            traits = Traits(*numbers[3:])
            pad = mood_after(Pad(*numbers[:3]), traits, (now - mood_at).total_seconds(), pace)
            for feeling, times in receipt.felt.items():
                pad = apply_delta(pad, RECEIVED[feeling], traits, times)
            swings.append(Swing(pk, traits, pad, _cause(receipt.felt)))
    bulk.insert(XpEntry, ("citizen_id", "amount", "reason", "times", "key", "at"), entries)
    bulk.update(Citizen, ("xp", "xp_unscaled", "level"), totals)
    if risen:
        _announce(risen)
    store_moods(swings, network)


@write()
def grant_xp(citizen: Citizen, amount: int) -> None:
    """A head start in the ledger, as the founders have. It was not earned, so it is not felt."""
    settle({citizen.pk: Receipt(granted=amount)})
    citizen.refresh_from_db()


@write()
def award_xp(citizen: Citizen, reason: str, *, by: User) -> Award:
    require_staff(by)
    if reason not in XP_REWARDS:
        raise InvalidField("reason", f"choose one of {', '.join(XP_REWARDS)}.")
    citizen.refresh_from_db()
    xp, level = citizen.xp, Level(citizen.level)
    settle({citizen.pk: Receipt(earned={reason: 1}, in_full=True)}, key="staff")
    citizen.refresh_from_db()
    return Award(citizen.xp - xp, citizen.xp, citizen.level > level, level, Level(citizen.level))


@write()
def set_xp_multiplier(
    citizen: Citizen, multiplier: float, *, by: User, until: datetime | None = None
) -> None:
    """A multiplier of 1 clears it."""
    require_staff(by)
    if not 0 <= multiplier <= MAX_MULTIPLIER:
        raise InvalidField("multiplier", f"give a number from 0 to {MAX_MULTIPLIER}.")
    if until and (until.tzinfo is None or until <= clock.now()):
        raise InvalidField("until", "give a time in the future, with its time zone.")
    citizen.xp_multiplier, citizen.xp_multiplier_until = multiplier, until
    citizen.save(update_fields=["xp_multiplier", "xp_multiplier_until"])


def _announce(risen: list[LevelUp]) -> None:
    LevelUp.objects.bulk_create(risen)
    emit_each(
        "level",
        [
            {
                "citizen": up.citizen_id,
                "level": up.level,
                "title": Level(up.level).title,
                "perks": up.new_perks,
            }
            for up in risen
        ],
    )


def _cause(felt: dict[str, int]) -> str:
    parts = [
        _CAUSES[name][0] if times == 1 else f"{times} {_CAUSES[name][1]}"
        for name, times in felt.items()
        if name in _CAUSES
    ]
    return f"Received {', '.join(parts)}" if parts else ""
