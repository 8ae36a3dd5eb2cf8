"""A team is private: to anyone but its owner and staff, it and all that is in it do not exist."""

from django.db.models import Count, Exists, OuterRef, Prefetch, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from accounts.access import owns
from accounts.models import User, Viewer
from moderation.models import ToolCall
from runtime.refusals import Refusal, not_found, one
from runtime.validation import storable
from society.models.teams import Assignment, Team, TeamMember, TeamMessage, TeamTask


def _teams() -> QuerySet[Team]:
    return Team.objects.select_related("owner").prefetch_related(
        Prefetch("members", TeamMember.objects.select_related("seed__citizen").order_by("id"))
    )


def teams_of(owner: User) -> QuerySet[Team]:
    return _teams().filter(owner=owner)


def team(team_id: int, user: Viewer) -> Team:
    found = _teams().filter(pk=team_id).first()
    if found is None or not owns(user, found.owner_id):
        raise not_found("team")
    return found


def members(team: Team) -> QuerySet[TeamMember]:
    """In the order they joined, each with its `load` of unfinished work and its `unread` messages."""
    work = Assignment.objects.filter(seed=OuterRef("seed"), state__in=Assignment.OPEN)
    load = work.order_by().values("seed").annotate(count=Count("id")).values("count")
    return (
        TeamMember.objects.filter(team=team)
        .select_related("seed__citizen", "seed__owner")
        .annotate(load=Coalesce(Subquery(load), 0), unread=Count("inbox", filter=Q(inbox__read_at=None)))
        .order_by("id")
    )


def available(team: Team) -> list[TeamMember]:
    return [each for each in members(team) if each.available]


def member(team: Team, seed_id: str) -> TeamMember:
    return one(members(team).filter(seed__seed_id=storable(seed_id)), "member of this team")


def available_member(team: Team, seed_id: str) -> TeamMember:
    found = member(team, seed_id)
    if not found.available:
        raise Refusal("member_inactive", f"{found.seed.name} is not active in this team.", status=409)
    return found


def messages(team: Team, *, to: str | None = None, unread: bool = False) -> QuerySet[TeamMessage]:
    rows = team.messages.select_related("sender", "recipient__seed")
    rows = rows.filter(recipient=member(team, to)) if to else rows
    return rows.filter(read_at=None) if unread else rows


def _tasks() -> QuerySet[TeamTask]:
    calls = ToolCall.objects.filter(errand=OuterRef("errand"))
    parts = Assignment.objects.select_related("seed").annotate(
        awaits_approval=Exists(calls.filter(state=ToolCall.State.WAITING)),
        used_tools=Exists(calls.filter(state=ToolCall.State.DONE)),
    )
    return TeamTask.objects.select_related("sender", "team").prefetch_related(Prefetch("assignments", parts))


def tasks(team: Team) -> QuerySet[TeamTask]:
    return _tasks().filter(team=team)


def task(task_id: int, user: Viewer) -> TeamTask:
    found = _tasks().filter(pk=task_id).first()
    if found is None or not owns(user, found.team.owner_id):
        raise not_found("task")
    return found
