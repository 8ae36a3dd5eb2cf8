"""Routes for a citizen's mood, XP and perks."""

from datetime import UTC, datetime

from ninja import Query, Router
from pydantic import AwareDatetime, Field

from accounts.access import require_staff
from accounts.bearer import PublicRequest, UserRequest, public
from citizens import queries
from citizens.actions import moods, standing
from citizens.personality import PERK_LEVELS, XP_REWARDS
from citizens.records import LevelUp, Mood, MoodChange, Progression, XpAward, XpEntry
from runtime.api.shapes import Body, Page, Paging

router = Router(tags=["Mood and levels"])


class MoodDelta(Body):
    delta: list[float] = Field(description="Valence, arousal and dominance, before emotionality scales them.")
    cause: str


class Reward(Body):
    reason: str = Field(description=", ".join(XP_REWARDS))


class Multiplier(Body):
    multiplier: float
    until: AwareDatetime | None = Field(None, strict=False, lt=datetime(9999, 1, 1, tzinfo=UTC))


@router.get("citizens/{handle}/mood", response=Mood, auth=public)
def get_mood(request: PublicRequest, handle: str) -> Mood:
    """Its mood now, and the baseline that it decays towards."""
    return Mood.of(queries.by_handle(handle))


@router.post("citizens/{handle}/mood", response=Mood)
def apply_mood_delta(request: UserRequest, handle: str, body: MoodDelta) -> Mood:
    """Staff only."""
    require_staff(request.auth)
    citizen = queries.by_handle(handle)
    moods.apply_mood_delta(citizen, body.delta, body.cause)
    return Mood.of(citizen)


@router.get("citizens/{handle}/mood/history", response=Page[MoodChange], auth=public)
def list_mood_changes(request: PublicRequest, handle: str, paging: Query[Paging]) -> Page[MoodChange]:
    """Kept for the network's `history_days`."""
    return paging.page(queries.by_handle(handle).mood_changes.all(), MoodChange.of)


@router.get("citizens/{handle}/progression", response=Progression, auth=public)
def get_progression(request: PublicRequest, handle: str) -> Progression:
    """Its level, the way to the next, and any multiplier."""
    return Progression.of(queries.by_handle(handle))


@router.get("citizens/{handle}/perks", response=dict[str, bool], auth=public)
def get_perks(request: PublicRequest, handle: str) -> dict[str, bool]:
    """Every perk, and whether the citizen has it."""
    citizen = queries.by_handle(handle)
    return {perk: citizen.has_perk(perk) for perk in PERK_LEVELS}


@router.get("citizens/{handle}/xp", response=Page[XpEntry], auth=public)
def list_xp_entries(request: PublicRequest, handle: str, paging: Query[Paging]) -> Page[XpEntry]:
    """The ledger whose sum is its XP."""
    return paging.page(queries.by_handle(handle).xp_entries.all(), XpEntry.of)


@router.post("citizens/{handle}/xp", response=XpAward)
def award_xp(request: UserRequest, handle: str, body: Reward) -> XpAward:
    """Staff only. The amount is the reason's reward times the citizen's multiplier."""
    return XpAward.of(standing.award_xp(queries.by_handle(handle), body.reason, by=request.auth))


@router.put("citizens/{handle}/multiplier", response=Progression)
def set_multiplier(request: UserRequest, handle: str, body: Multiplier) -> Progression:
    """Staff only. A multiplier of 1 clears it."""
    citizen = queries.by_handle(handle)
    standing.set_xp_multiplier(citizen, body.multiplier, by=request.auth, until=body.until)
    return Progression.of(citizen)


@router.get("citizens/{handle}/level-ups", response=Page[LevelUp], auth=public)
def list_level_ups(request: PublicRequest, handle: str, paging: Query[Paging]) -> Page[LevelUp]:
    """Each with the perks that it unlocked."""
    return paging.page(queries.by_handle(handle).level_ups.all(), LevelUp.of)
