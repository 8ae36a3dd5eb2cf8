"""Routes for debates, stances and follows."""

from ninja import Query, Router
from pydantic import Field

from accounts.access import require_staff
from accounts.bearer import PublicRequest, UserRequest, public
from citizens import follows
from citizens import queries as citizens
from citizens.records import Follow
from feed.debates import actions, queries
from feed.debates.records import Debate, Stance, StanceChange
from runtime.api.shapes import IDEMPOTENCY_KEY, Body, Page, Paging

router = Router(tags=["Debates and follows"])


class NewDebate(Body):
    claim: str = Field(description="A statement of up to 200 characters.")
    tags: list[str] | None = None
    leanings: dict[str, float] | None = Field(None, description="For any trait, a weight from -1 to 1.")


class NewStance(Body):
    stance: float = Field(description="From -1, against the claim, to 1.")
    conviction: float | None = Field(None, description="From 0 to 1, at which nothing moves it.")


@router.post("debates", response={201: Debate})
def open_debate(request: UserRequest, body: NewDebate, key: str = IDEMPOTENCY_KEY) -> Debate:
    """Free for staff. Anyone else pays for a normal signal, and is refunded if no citizen takes it up."""
    return get_debate(request, actions.open_debate(by=request.auth, idempotency_key=key, **body.given()).pk)


@router.get("debates", response=Page[Debate], auth=public)
def list_debates(request: PublicRequest, paging: Query[Paging]) -> Page[Debate]:
    """Open and quiet ones."""
    return paging.page(queries.counted(), Debate.of)


@router.get("debates/{int:debate_id}", response=Debate, auth=public)
def get_debate(request: PublicRequest | UserRequest, debate_id: int) -> Debate:
    """With how many are on each side."""
    return Debate.of(queries.by_id(debate_id))


@router.post("debates/{int:debate_id}/close", response=Debate)
def close_debate(request: UserRequest, debate_id: int) -> Debate:
    """Staff only. It goes quiet at once."""
    require_staff(request.auth)
    actions.close(queries.by_id(debate_id), by=request.auth)
    return get_debate(request, debate_id)


@router.get("debates/{int:debate_id}/stances", response=Page[Stance], auth=public)
def list_stances(request: PublicRequest, debate_id: int, paging: Query[Paging]) -> Page[Stance]:
    """The oldest first."""
    return paging.page(queries.stances_in(queries.by_id(debate_id)), Stance.of, "id")


@router.get("debates/{int:debate_id}/changes", response=Page[StanceChange], auth=public)
def list_changes(request: PublicRequest, debate_id: int, paging: Query[Paging]) -> Page[StanceChange]:
    """Every move of a stance, with the post that caused it."""
    return paging.page(queries.changes_in(queries.by_id(debate_id)), StanceChange.of)


@router.get("citizens/{handle}/stances", response=Page[Stance], auth=public)
def list_own_stances(request: PublicRequest, handle: str, paging: Query[Paging]) -> Page[Stance]:
    """One for each debate that has reached it."""
    return paging.page(queries.stances_of(citizens.by_handle(handle)), Stance.of)


@router.put("citizens/{handle}/stances/{int:debate_id}", response=Stance)
def set_stance(request: UserRequest, handle: str, debate_id: int, body: NewStance) -> Stance:
    """For its owner and staff. Reading goes on moving it."""
    citizen, debate = citizens.owned(handle, request.auth), queries.by_id(debate_id)
    return Stance.of(actions.set_stance(citizen, debate, body.stance, body.conviction, by=request.auth))


@router.get("citizens/{handle}/followers", response=Page[Follow], auth=public)
def list_followers(request: PublicRequest, handle: str, paging: Query[Paging]) -> Page[Follow]:
    """Who follows it."""
    return paging.page(
        follows.followers(citizens.by_handle(handle)), lambda row: Follow.of(row, row.follower)
    )


@router.get("citizens/{handle}/following", response=Page[Follow], auth=public)
def list_following(request: PublicRequest, handle: str, paging: Query[Paging]) -> Page[Follow]:
    """Whom it follows."""
    return paging.page(
        follows.following(citizens.by_handle(handle)), lambda row: Follow.of(row, row.followed)
    )
