"""Giving a team a task, and taking it back."""

from random import Random
from typing import Any

from accounts import throttle
from accounts.access import require_owner
from accounts.models import User
from citizens.inference.availability import Availability, refusal_for
from citizens.models import Seed
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import InvalidField, clean_text
from society.models.teams import Assignment, Team, TeamMember, TeamTask

from . import progress, queries, router, strategies
from .membership import clean_strategy
from .payloads import as_text, clean_payload
from .records import Routing
from .screening import require_harmless
from .strategies import Reading, Strategy

MAX_TEXT = 4000
PER_HOUR = 120
MAX_OPEN = 20


def find_best_seed(
    team: Team, text: str, *, strategy: str | None = None, sender: str | None = None
) -> Routing:
    """It stores nothing and calls no model. A team that broadcasts is ranked by personality."""
    text = clean_text("text", text, MAX_TEXT)
    usual = Strategy.PERSONALITY_MATCH if team.strategy == Strategy.BROADCAST else team.strategy
    members = _takers(team, queries.member(team, sender).seed if sender else None)
    task = TeamTask(
        team=team, text=text, strategy=clean_strategy(strategy or usual), max_calls=team.max_calls
    )
    routing = _route(task, members, reading := strategies.read(text))
    return routing.model_copy(update={"provisional": _needs_router(task, members, reading)})


@write()
def give_task(
    team: Team,
    text: str,
    *,
    by: User,
    context: Any = None,
    strategy: str | None = None,
    sender: str | None = None,
    to: str | None = None,
) -> TeamTask:
    """To the member named, or else by a strategy. With a `sender`, it is that member's delegation."""
    require_owner(by, team.owner_id)
    if to is not None and strategy:
        raise InvalidField("strategy", "name a member or a strategy, not both.")
    if to is not None and to == sender:
        raise InvalidField("to", "a seed cannot delegate to itself.")
    task = TeamTask(
        team=team,
        text=clean_text("text", text, MAX_TEXT),
        context=clean_payload("context", context),
        sender=queries.available_member(team, sender).seed if sender else None,
        strategy=clean_strategy(strategy or team.strategy) if to is None else "",
        max_calls=team.max_calls,
        max_depth=team.max_depth,
    )
    Network.current().require_running()
    _require_room(team.owner)
    task.save()
    if to is not None:
        _start(task, [queries.available_member(team, to)])
    elif _needs_router(task, _takers(team, task.sender), reading := strategies.read(task.text)):
        progress.moved(task)
    else:
        assign(task, reading)
    return task


def assign(task: TeamTask, reading: Reading) -> None:
    """Route a task and set those chosen to work. Use within a `write()`."""
    members = _takers(task.team, task.sender)
    routing = _route(task, members, reading)
    task.routing = routing.model_dump()
    chosen = {each.seed_id for each in routing.candidates if each.chosen}
    _start(task, [each for each in members if each.seed.seed_id in chosen])


@write()
def cancel(task: TeamTask, *, by: User) -> None:
    """What has been answered stays. Cancelling it again changes nothing."""
    require_owner(by, task.team.owner_id)
    task = TeamTask.objects.get(pk=task.pk)
    if task.is_open:
        progress.stop(task.assignments.all())
        task.state = TeamTask.State.CANCELLED
        progress.moved(task)
    elif task.state != TeamTask.State.CANCELLED:
        raise Refusal("task_finished", "That task has already finished.", status=409)


def _require_room(owner: User) -> None:
    rule = f"You can give {PER_HOUR} tasks an hour"
    throttle.count("tasks", str(owner.pk), limit=PER_HOUR, rule=rule, code="task_rate_limit")
    if TeamTask.objects.filter(team__owner=owner, state__in=TeamTask.OPEN).count() >= MAX_OPEN:
        message = f"You have {MAX_OPEN} unfinished tasks; wait for one, or cancel it."
        raise Refusal("too_many_tasks", message, status=409)


def _takers(team: Team, sender: Seed | None) -> list[TeamMember]:
    if members := [each for each in queries.available(team) if each.seed != sender]:
        return members
    raise Refusal("no_members", "The team has no active member to take this.", status=409)


def _route(task: TeamTask, members: list[TeamMember], reading: Reading) -> Routing:
    """The draw depends on the tasks before it and not on the time, so that a preview draws the same."""
    team = task.team
    earlier = team.tasks.filter(pk__lt=task.pk) if task.pk else team.tasks.all()
    rng = Random(f"{Network.current().random_seed} team {team.pk} {earlier.count()}")
    return strategies.route(team, members, task.text, task.strategy, reading, rng)


def _needs_router(task: TeamTask, members: list[TeamMember], reading: Reading) -> bool:
    """Whether it would go by personality, among several, if only its kind were known."""
    if reading.work or not task.team.personality_routing or len(members) < 2 or task.max_calls < 2:
        return False
    fell_back = _route(task, members, reading).strategy != task.strategy
    return fell_back and bool(router.usable(task.team, None))


def _start(task: TeamTask, members: list[TeamMember]) -> None:
    seeds, availability = [each.seed for each in members], Availability(Network.current())
    if len(seeds) > task.max_calls - task.calls:
        message = f"This needs {len(seeds)} model calls, and the team allows {task.max_calls} for a task."
        raise Refusal("too_many_calls", message, status=409)
    if all(hindrances := [availability.hindrance(seed) for seed in seeds]):
        raise refusal_for(hindrances[0], "nobody can answer")
    require_harmless(seeds, f"{task.text}\n{as_text(task.context)}")
    Assignment.objects.bulk_create(
        Assignment(task=task, seed=seed, name=seed.name, text=task.text) for seed in seeds
    )
    task.state = TeamTask.State.WORKING
    progress.moved(task)
