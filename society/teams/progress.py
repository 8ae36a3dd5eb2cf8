"""What every step of a task ends with."""

from django.db.models import QuerySet

from citizens.models import Seed
from runtime import clock, hooks
from runtime.live.events import emit
from society.models.teams import Assignment, TeamMember, TeamTask
from society.tools import errands

State = Assignment.State


def spare_calls(task: TeamTask) -> int:
    """One call is kept back for each seed that still owes an answer, and more if it is using its tools."""
    states = list(task.assignments.filter(state__in=Assignment.OPEN).values_list("state", flat=True))
    return task.max_calls - task.calls - len(states) - errands.MAX_ROUNDS * states.count(State.TOOLS)


def store(part: Assignment) -> None:
    """Its seed may have been deleted since it was read, and its errand with it."""
    if part.seed_id is None or not Seed.objects.filter(pk=part.seed_id).exists():
        part.seed = part.errand = None
    part.save()


def stop(parts: QuerySet[Assignment]) -> None:
    """Nothing is left waiting for the owner's approval."""
    for errand in parts.filter(state=State.TOOLS).exclude(errand=None).values_list("errand", flat=True):
        errands.cancel(errand)
    parts.filter(state__in=Assignment.OPEN).update(state=State.CANCELLED)


def recall(member: TeamMember) -> None:
    """For one that leaves or stops: its tools' work ends, and its tasks go on without it."""
    busy = Assignment.objects.filter(task__team=member.team_id, seed=member.seed_id, state=State.TOOLS)
    for errand, task in busy.exclude(errand=None).values_list("errand", "task"):
        errands.cancel(errand)
        hooks.advance_task(task=task)


def close(part: Assignment, *, error: str = "") -> None:
    """Whoever handed it on resumes, with its answer or without."""
    part.state, part.error = State.FAILED if error else State.ANSWERED, error
    store(part)
    if part.parent_id:
        Assignment.objects.filter(pk=part.parent_id, state=State.DELEGATED).update(state=State.WAITING)


def moved(task: TeamTask) -> None:
    """Store a task, tell its owner's pages, and queue its next step. Use within a `write()`."""
    parts = Assignment.objects.filter(task=task)
    if task.state == TeamTask.State.WORKING and not parts.filter(state__in=Assignment.OPEN).exists():
        answered = parts.filter(depth=0, state=State.ANSWERED).exists()
        task.state = TeamTask.State.ANSWERED if answered else TeamTask.State.FAILED
        task.error = "" if answered else parts[0].error
    task.revision, task.moved_at = task.revision + 1, clock.now()
    task.save()
    emit_task(task)
    if task.is_open:
        hooks.advance_task(task=task.pk)


def emit_task(task: TeamTask) -> None:
    emit("team", user_id=task.team.owner_id, team=task.team_id)
