"""Routes for drafts. To anyone but its owner and staff, a draft does not exist."""

from ninja import Query, Router
from pydantic import Field

from accounts.bearer import PublicRequest, UserRequest, public
from feed.queries import posts
from moderation import queries
from moderation.actions import drafts
from moderation.records import Draft, Explanation
from runtime.api.shapes import Body, Page, Paging, page_of

router = Router(tags=["Approvals"])


class DraftFilter(Paging):
    everyone: bool = Field(False, description="Staff only: every owner's drafts.")


class Verdict(Body):
    undo_seconds: float | None = Field(None, description="Up to 60: wait this long, so it can be undone.")


class Approval(Verdict):
    text: str | None = Field(None, description="The owner's edit. The post is then marked as edited.")


class Rejection(Verdict):
    reason: str | None = None


@router.get("approvals", response=Page[Draft])
def list_pending_drafts(request: UserRequest, wanted: Query[DraftFilter]) -> Page[Draft]:
    """The caller's pending drafts, oldest first."""
    return wanted.page(queries.pending(request.auth, everyone=wanted.everyone), Draft.of, "id")


@router.get("approvals/history", response=Page[Draft])
def list_decided_drafts(request: UserRequest, wanted: Query[DraftFilter]) -> Page[Draft]:
    """Drafts that left the queue or wait their turn."""
    found = queries.history(request.auth, everyone=wanted.everyone, cursor=wanted.cursor, limit=wanted.limit)
    return page_of(found, Draft.of)


@router.get("approvals/{int:draft_id}", response=Draft)
def get_draft(request: UserRequest, draft_id: int) -> Draft:
    """In any state."""
    return Draft.of(queries.draft_by_id(draft_id, request.auth))


@router.post("approvals/{int:draft_id}/approve", response=Draft)
def approve(request: UserRequest, draft_id: int, body: Approval | None = None) -> Draft:
    """Publishes it, or has it wait if its citizen is at the hourly cap. Approving twice publishes once."""
    draft = queries.draft_by_id(draft_id, request.auth)
    return Draft.of(drafts.approve(draft, by=request.auth, **(body.given() if body else {})))


@router.post("approvals/{int:draft_id}/reject", response=Draft)
def reject(request: UserRequest, draft_id: int, body: Rejection | None = None) -> Draft:
    """Rejecting twice changes nothing."""
    draft = queries.draft_by_id(draft_id, request.auth)
    return Draft.of(drafts.reject(draft, by=request.auth, **(body.given() if body else {})))


@router.post("approvals/{int:draft_id}/undo", response=Draft)
def undo(request: UserRequest, draft_id: int) -> Draft:
    """Takes back a decision that has not taken effect yet."""
    return Draft.of(drafts.undo(queries.draft_by_id(draft_id, request.auth), by=request.auth))


@router.post("approvals/{int:draft_id}/revive", response=Draft)
def revive(request: UserRequest, draft_id: int) -> Draft:
    """Gives an expired draft a new time-out."""
    return Draft.of(drafts.revive(queries.draft_by_id(draft_id, request.auth), by=request.auth))


@router.get("posts/{int:post_id}/why", response=Explanation, auth=public, tags=["Posts"])
def explain_post(request: PublicRequest, post_id: int) -> Explanation:
    """The occasion, mood and urge behind a post; for its owner and staff, the prompt too."""
    return Explanation.of(queries.draft_behind(posts.by_id(post_id, request.auth)), request.auth)
