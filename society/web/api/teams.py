"""Routes for teams. Every one is for the team's owner and staff."""

from typing import Any

from ninja import Query, Router, Status
from pydantic import Field

from accounts.bearer import UserRequest
from citizens.queries import owned_seed
from runtime.api.shapes import Body, Page, Paging
from society.teams import membership, messaging, queries, tasks
from society.teams.records import Capability, Routing, Strategy, Team, TeamMember, TeamMessage, TeamTask

from .learning import Erased

router = Router(tags=["Teams"])

_SENDER = "A member's seed id. Without one, it is from the owner."


class TeamChanges(Body):
    name: str | None = None
    strategy: Strategy | None = None
    personality_routing: bool | None = None
    max_seeds: int | None = None
    max_depth: int | None = Field(None, description="How often a task may be handed on.")
    max_calls: int | None = Field(None, description="The model calls that one task may make.")


class NewTeam(TeamChanges):
    name: str


class TeamPlace(Body):
    role: str | None = None
    capabilities: list[Capability] | None = None


class NewTeamMember(TeamPlace):
    seed_id: str


class TeamMemberChanges(TeamPlace):
    is_active: bool | None = None


class TaskToRoute(Body):
    text: str
    strategy: Strategy | None = None
    sender: str | None = Field(None, description=_SENDER)


class NewTeamTask(TaskToRoute):
    to: str | None = Field(None, description="A member's seed id, in place of a strategy.")
    context: Any = Field(None, description="A text or any JSON, to work from.")


class NewTeamMessage(Body):
    topic: str
    data: Any = Field(None, description="A text or any JSON.")
    sender: str | None = Field(None, description=_SENDER)


class NewDirectMessage(NewTeamMessage):
    to: str


class TeamMessageFilter(Paging):
    to: str | None = Field(None, description="Only this member's inbox.")
    unread: bool = False


@router.get("teams", response=Page[Team])
def list_teams(request: UserRequest, paging: Query[Paging]) -> Page[Team]:
    """The caller's own."""
    return paging.page(queries.teams_of(request.auth), Team.of, "id")


@router.post("teams", response={201: Team})
def create_team(request: UserRequest, body: NewTeam) -> Status[Team]:
    return Status(201, Team.of(membership.create_team(request.auth, **body.given())))


@router.get("teams/{int:team_id}", response=Team)
def get_team(request: UserRequest, team_id: int) -> Team:
    return Team.of(queries.team(team_id, request.auth))


@router.patch("teams/{int:team_id}", response=Team)
def update_team(request: UserRequest, team_id: int, body: TeamChanges) -> Team:
    membership.update_team(queries.team(team_id, request.auth), by=request.auth, **body.given())
    return Team.of(queries.team(team_id, request.auth))


@router.delete("teams/{int:team_id}", response={204: None})
def delete_team(request: UserRequest, team_id: int) -> Status[None]:
    """Its tasks and messages go with it. Its seeds stay."""
    membership.delete_team(queries.team(team_id, request.auth), by=request.auth)
    return Status(204, None)


@router.post("teams/{int:team_id}/members", response={201: TeamMember})
def add_team_member(request: UserRequest, team_id: int, body: NewTeamMember) -> Status[TeamMember]:
    team, place = queries.team(team_id, request.auth), body.given()
    seed = owned_seed(place.pop("seed_id"), request.auth)
    membership.add_member(team, seed, by=request.auth, **place)
    return Status(201, TeamMember.of(queries.member(team, seed.seed_id)))


@router.patch("teams/{int:team_id}/members/{seed_id}", response=TeamMember)
def update_team_member(
    request: UserRequest, team_id: int, seed_id: str, body: TeamMemberChanges
) -> TeamMember:
    """`capabilities` replace those that it had."""
    team = queries.team(team_id, request.auth)
    membership.update_member(queries.member(team, seed_id), by=request.auth, **body.given())
    return TeamMember.of(queries.member(team, seed_id))


@router.delete("teams/{int:team_id}/members/{seed_id}", response={204: None})
def remove_team_member(request: UserRequest, team_id: int, seed_id: str) -> Status[None]:
    membership.remove_member(queries.member(queries.team(team_id, request.auth), seed_id), by=request.auth)
    return Status(204, None)


@router.post("teams/{int:team_id}/best-seed", response=Routing)
def find_best_seed(request: UserRequest, team_id: int, body: TaskToRoute) -> Routing:
    """Who would take a task, and why. It stores nothing and calls no model."""
    return tasks.find_best_seed(queries.team(team_id, request.auth), **body.given())


@router.get("teams/{int:team_id}/messages", response=Page[TeamMessage])
def list_team_messages(
    request: UserRequest, team_id: int, wanted: Query[TeamMessageFilter]
) -> Page[TeamMessage]:
    team = queries.team(team_id, request.auth)
    return wanted.page(queries.messages(team, to=wanted.to, unread=wanted.unread), TeamMessage.of)


@router.post("teams/{int:team_id}/messages", response={201: TeamMessage})
def send_team_message(request: UserRequest, team_id: int, body: NewDirectMessage) -> Status[TeamMessage]:
    [sent] = messaging.send(queries.team(team_id, request.auth), by=request.auth, **dict(body))
    return Status(201, TeamMessage.of(sent))


@router.delete("teams/{int:team_id}/messages", response=Erased)
def clear_team_messages(request: UserRequest, team_id: int, to: str | None = None) -> Erased:
    """Those of the member `to`, or everyone's."""
    return Erased(erased=messaging.clear(queries.team(team_id, request.auth), by=request.auth, to=to))


@router.post("teams/{int:team_id}/broadcast", response={201: Page[TeamMessage]})
def broadcast_to_team(request: UserRequest, team_id: int, body: NewTeamMessage) -> Status[Page[TeamMessage]]:
    """One copy for each active member but the sender."""
    sent = messaging.send(queries.team(team_id, request.auth), by=request.auth, **dict(body))
    return Status(201, Page(items=[TeamMessage.of(each) for each in sent], next=None))


@router.get("teams/{int:team_id}/tasks", response=Page[TeamTask])
def list_team_tasks(request: UserRequest, team_id: int, paging: Query[Paging]) -> Page[TeamTask]:
    return paging.page(queries.tasks(queries.team(team_id, request.auth)), TeamTask.of)


@router.post("teams/{int:team_id}/tasks", response={201: TeamTask})
def give_team_task(request: UserRequest, team_id: int, body: NewTeamTask) -> Status[TeamTask]:
    """With `sender` and `to`, a delegation. Read `team-tasks/{task_id}` until it has finished."""
    task = tasks.give_task(queries.team(team_id, request.auth), by=request.auth, **dict(body))
    return Status(201, TeamTask.of(queries.task(task.pk, request.auth)))


@router.get("team-tasks/{int:task_id}", response=TeamTask)
def get_team_task(request: UserRequest, task_id: int) -> TeamTask:
    return TeamTask.of(queries.task(task_id, request.auth))


@router.post("team-tasks/{int:task_id}/cancel", response=TeamTask)
def cancel_team_task(request: UserRequest, task_id: int) -> TeamTask:
    tasks.cancel(queries.task(task_id, request.auth), by=request.auth)
    return TeamTask.of(queries.task(task_id, request.auth))
