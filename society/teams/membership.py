"""Making teams, and deciding who is in them."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from accounts.access import require_owner
from accounts.models import User
from citizens.models import Seed
from citizens.queries import require_native
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import InvalidField, clean_text, save_valid
from society.models.teams import Assignment, Team, TeamMember

from . import progress
from .records import Capability

MAX_TEAMS = 100
MAX_CAPABILITIES = 50
SETTINGS = {
    "name": str,
    "strategy": str,
    "personality_routing": bool,
    "max_seeds": int,
    "max_depth": int,
    "max_calls": int,
}
_KINDS = {str: "a text", bool: "true or false", int: "a whole number"}

Capabilities = Sequence[Capability | Mapping[str, Any]]


@write()
def create_team(owner: User, name: str, **settings: Any) -> Team:
    if owner.teams.count() >= MAX_TEAMS:
        raise Refusal("too_many_teams", f"You can have {MAX_TEAMS} teams; delete one first.", status=409)
    return _configure(Team(owner=owner), {"name": name, **settings})


@write()
def update_team(team: Team, *, by: User, **changes: Any) -> Team:
    """Tasks that are under way keep the bounds that they started with."""
    require_owner(by, team.owner_id)
    return _configure(Team.objects.get(pk=team.pk), changes)


def _configure(team: Team, settings: dict[str, Any]) -> Team:
    for field, value in settings.items():
        if field not in SETTINGS:
            raise InvalidField(field, "this is not a setting of a team.")
        if value is not None:
            if type(value) is not SETTINGS[field]:
                raise InvalidField(field, f"give {_KINDS[SETTINGS[field]]}.")
            setattr(team, field, value)
    team.name = _line("name", team.name)
    clean_strategy(team.strategy)
    if team.owner.teams.filter(name__iexact=team.name).exclude(pk=team.pk).exists():
        raise InvalidField("name", "you already have a team of that name.", code="name_taken")
    if team.pk and team.max_seeds < (size := team.members.count()):
        raise InvalidField("max_seeds", f"the team already has {size}; remove some first.")
    save_valid(team)
    return team


def clean_strategy(strategy: str) -> str:
    if strategy not in Team.Strategy.values:
        raise InvalidField("strategy", f"choose one of {', '.join(Team.Strategy.values)}.")
    return strategy


@write()
def delete_team(team: Team, *, by: User) -> None:
    """Its tasks and messages go with it. Its seeds stay."""
    require_owner(by, team.owner_id)
    progress.stop(Assignment.objects.filter(task__team=team))
    Team.objects.filter(pk=team.pk).delete()


@write()
def add_member(team: Team, seed: Seed, *, by: User, role: str = "", capabilities: Capabilities = ()) -> None:
    require_owner(by, team.owner_id)
    if seed.owner_id != team.owner_id:
        raise InvalidField("seed", "a team holds only its owner's seeds.", code="other_owner")
    if citizen := getattr(seed, "citizen", None):
        require_native(citizen)
    members = TeamMember.objects.filter(team=team)
    if members.filter(seed=seed).exists():
        raise Refusal("already_member", f"{seed.name} is already in this team.", status=409)
    if members.count() >= team.max_seeds:
        raise Refusal("team_full", f"This team is full: its limit is {team.max_seeds}.", status=409)
    role = _line("role", role, required=False)
    members.create(team=team, seed=seed, role=role, capabilities=_clean_capabilities(capabilities))


@write()
def update_member(
    member: TeamMember,
    *,
    by: User,
    role: str | None = None,
    capabilities: Capabilities | None = None,
    is_active: bool | None = None,
) -> None:
    """`capabilities` replace those that it had."""
    require_owner(by, member.team.owner_id)
    changes: dict[str, object] = {}
    if role is not None:
        changes["role"] = _line("role", role, required=False)
    if capabilities is not None:
        changes["capabilities"] = _clean_capabilities(capabilities)
    if is_active is not None:
        changes["is_active"] = bool(is_active)
        if not is_active:
            progress.recall(member)
    TeamMember.objects.filter(pk=member.pk).update(**changes)


@write()
def remove_member(member: TeamMember, *, by: User) -> None:
    """Its inbox goes with it. What it has answered stays."""
    require_owner(by, member.team.owner_id)
    progress.recall(member)
    TeamMember.objects.filter(pk=member.pk).delete()


def _line(field: str, text: str, *, required: bool = True) -> str:
    return clean_text(field, " ".join(text.split()), 60, required=required)


def _clean_capabilities(given: Capabilities) -> list[dict[str, Any]]:
    field = "capabilities"
    if not isinstance(given, list | tuple) or len(given) > MAX_CAPABILITIES:
        raise InvalidField(field, f"give a list of at most {MAX_CAPABILITIES}.")
    cleaned: dict[str, dict[str, Any]] = {}
    for number, each in enumerate(given, 1):
        try:
            capability = Capability.model_validate(each)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ", ".join([f"number {number}", *map(str, fault["loc"])])
            raise InvalidField(field, f"{place}: {fault['msg'].lower()}.") from error
        name = _line(field, capability.capability_id)
        if name in cleaned:
            raise InvalidField(field, f"{name} is declared twice.")
        domain, proficiency = _line(field, capability.domain), capability.proficiency
        if not 0 <= proficiency <= 1:
            raise InvalidField(field, f"number {number}, proficiency: give a number from 0 to 1.")
        cleaned[name] = {"capability_id": name, "domain": domain, "proficiency": proficiency}
    return list(cleaned.values())
