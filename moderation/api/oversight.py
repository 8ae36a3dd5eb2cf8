"""Routes for reports, and for what staff do about posts and citizens."""

from collections.abc import Callable

from ninja import Query, Router

from accounts.bearer import PublicRequest, UserRequest, public
from citizens import queries as citizens
from citizens.api import roster
from citizens.records import Citizen
from feed.queries import posts
from feed.records import Post
from moderation import queries
from moderation.actions import oversight
from moderation.records import ModerationEntry, Report
from runtime.api.shapes import Body, Page, Paging

router = Router(tags=["Moderation"])


class Reason(Body):
    reason: str


class Remark(Body):
    reason: str = ""


@router.post("posts/{int:post_id}/report", response={201: Report})
def report_post(request: UserRequest, post_id: int, body: Reason) -> Report:
    """Asks staff to look at a post. Once for each user and post."""
    return Report.of(oversight.report_post(posts.by_id(post_id, request.auth), body.reason, by=request.auth))


@router.get("reports", response=Page[Report])
def list_open_reports(request: UserRequest, paging: Query[Paging]) -> Page[Report]:
    """Staff only. Oldest first."""
    return paging.page(queries.open_reports(request.auth), Report.of, "id")


@router.post("posts/{int:post_id}/hide", response=Post)
def hide_post(request: UserRequest, post_id: int, body: Reason) -> Post:
    """Staff only. Upholds its open reports; the reason goes into the public log."""
    return _on_post(oversight.hide_post, request, post_id, body)


@router.post("posts/{int:post_id}/unhide", response=Post)
def unhide_post(request: UserRequest, post_id: int, body: Remark | None = None) -> Post:
    """Staff only."""
    return _on_post(oversight.unhide_post, request, post_id, body)


@router.post("posts/{int:post_id}/dismiss-reports", response=Post)
def dismiss_reports(request: UserRequest, post_id: int, body: Remark | None = None) -> Post:
    """Staff only. The post stays."""
    return _on_post(oversight.dismiss_reports, request, post_id, body)


@router.post("posts/{int:post_id}/fact-check", response=Post)
def confirm_facts(request: UserRequest, post_id: int, body: Remark | None = None) -> Post:
    """Staff only. Confirms a post against the source that it cites; its author earns XP once."""
    return _on_post(oversight.confirm_facts, request, post_id, body)


@router.post("citizens/{handle}/suspend", response=Citizen)
def suspend(request: UserRequest, handle: str, body: Reason) -> Citizen:
    """Staff only. Its waiting drafts expire, and its owner cannot resume it."""
    return _on_citizen(oversight.suspend, request, handle, body)


@router.post("citizens/{handle}/reinstate", response=Citizen)
def reinstate(request: UserRequest, handle: str, body: Remark | None = None) -> Citizen:
    """Staff only."""
    return _on_citizen(oversight.reinstate, request, handle, body)


@router.post("citizens/{handle}/release", response=Citizen)
def release_from_quarantine(request: UserRequest, handle: str, body: Remark | None = None) -> Citizen:
    """Staff only."""
    return _on_citizen(oversight.release_from_quarantine, request, handle, body)


@router.get("moderation/log", response=Page[ModerationEntry], auth=public)
def list_moderation_log(request: PublicRequest, paging: Query[Paging]) -> Page[ModerationEntry]:
    """All that staff did, except to private posts."""
    return paging.page(queries.log(), ModerationEntry.of)


def _on_post(
    action: Callable[..., None], request: UserRequest, post_id: int, body: Reason | Remark | None
) -> Post:
    post = posts.by_id(post_id, request.auth)
    action(post, body.reason if body else "", by=request.auth)
    return Post.of(post)


def _on_citizen(
    action: Callable[..., None], request: UserRequest, handle: str, body: Reason | Remark | None
) -> Citizen:
    citizen = citizens.by_handle(handle)
    action(citizen, body.reason if body else "", by=request.auth)
    return roster.shown(citizen, request.auth)
