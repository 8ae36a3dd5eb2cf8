"""Drafts and tool calls, for their owners and staff; the log, for everyone."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.access import require_staff
from accounts.models import User, Viewer
from citizens.models import Citizen
from feed.models import Post
from runtime import clock
from runtime.paging import DEFAULT_LIMIT, Page
from runtime.refusals import one
from runtime.sieve import Sieve, Way

from .models import Draft, ModerationEntry, Report
from .models.drafts import NOT_ROUTINE
from .models.step_up import REVIEWED, ToolCall


def drafts(user: User, *, everyone: bool = False) -> QuerySet[Draft]:
    """The drafts of the user's citizens. Staff may ask for everyone's. A `parent` may be hidden."""
    rows = Draft.objects.select_related(
        "debate", "citizen__seed", "enclave", "stimulus__signal", "parent__author__seed", "decided_by"
    ).defer("packed")
    if everyone:
        require_staff(user)
        return rows
    return rows.filter(citizen__seed__owner=user)


def pending(user: User, *, everyone: bool = False) -> QuerySet[Draft]:
    return drafts(user, everyone=everyone).filter(state=Draft.State.PENDING, expires_at__gt=clock.now())


def history(
    user: User,
    *,
    everyone: bool = False,
    state: str = "",
    cursor: str | None = None,
    limit: int = DEFAULT_LIMIT,
) -> Page[Draft]:
    """Drafts that left the queue, or wait their turn; not those that were published with no approval."""
    ranking, own = Draft.objects.filter(NOT_ROUTINE), Citizen.objects.filter(seed__owner=user)
    rows, filters = ranking.exclude(state=Draft.State.PENDING), []
    if not everyone:
        rows = rows.filter(Exists(own.filter(pk=OuterRef("citizen"))))
        filters.append(ranking.filter(citizen__in=own))
    if state:
        rows = rows.filter(state=state)
        filters.append(Draft.objects.filter(state=state))
    sieve = Sieve(
        rows, drafts(user, everyone=everyone), ranking, [Way.through(each, rows) for each in filters]
    )
    return sieve.page(cursor=cursor, limit=limit)


def waiting_their_turn(user: User, *, everyone: bool = False) -> QuerySet[Draft]:
    """Approved, and held back by a cap or a pause."""
    approved = drafts(user, everyone=everyone).filter(state=Draft.State.APPROVED)
    return approved.exclude(reason="").order_by("due_at", "id")


def just_decided(user: User, *, everyone: bool = False) -> QuerySet[Draft]:
    """The last ten minutes' decisions, newest first, but for those that wait their turn."""
    # As a subquery, or SQLite reads all that the owner's citizens ever wrote.
    lately = Draft.objects.filter(decided_at__gt=clock.ago(minutes=10)).values("pk")
    recent = drafts(user, everyone=everyone).filter(pk__in=lately)
    return recent.filter(~Q(state=Draft.State.APPROVED) | Q(reason="")).order_by("-decided_at", "-id")


def draft_by_id(draft_id: int, user: User) -> Draft:
    return one(drafts(user, everyone=user.is_staff).filter(pk=draft_id), "draft")


def draft_behind(post: Post) -> Draft:
    """For anyone who may see the post. Its `prompt` and `original_text` are for its owner only."""
    return one(
        Draft.objects.select_related("citizen__seed", "stem").filter(post=post),
        "record of why this post was written",
    )


def tool_calls(user: User, *, everyone: bool = False) -> QuerySet[ToolCall]:
    """The calls of the user's seeds. Staff may ask for everyone's."""
    rows = ToolCall.objects.select_related("seed__citizen", "decided_by")
    if everyone:
        require_staff(user)
        return rows
    return rows.filter(seed__owner=user)


def waiting(calls: QuerySet[ToolCall]) -> QuerySet[ToolCall]:
    return calls.filter(state=ToolCall.State.WAITING, expires_at__gt=clock.now())


def awaiting(user: User) -> int:
    """How many drafts and calls wait for the user's decision."""
    calls = waiting(tool_calls(user)).values("pk")
    return pending(user).values("pk").union(calls, all=True).count()


def unreviewed(calls: QuerySet[ToolCall]) -> QuerySet[ToolCall]:
    return calls.filter(tier=REVIEWED, started_at__isnull=False, reviewed_at=None)


def tool_call_by_id(call_id: int, user: User) -> ToolCall:
    return one(tool_calls(user, everyone=user.is_staff).filter(pk=call_id), "tool call")


def open_reports(viewer: Viewer) -> QuerySet[Report]:
    require_staff(viewer)
    return Report.objects.filter(state=Report.State.OPEN).select_related("post__author__seed", "reporter")


def log() -> QuerySet[ModerationEntry]:
    """Without what concerns private posts."""
    return ModerationEntry.objects.select_related("by", "citizen__seed").exclude(post__private=True)
