"""What every step of a task ends with."""

from runtime import clock, jobs
from runtime.live.events import publish
from society.models.teams import Assignment, TeamTask

State = Assignment.State
JOB = "society.advance_task"


def spare_calls(task: TeamTask) -> int:
    """One call is kept back for each seed that still owes an answer."""
    return task.max_calls - task.calls - task.assignments.filter(state__in=Assignment.OPEN).count()


def close(part: Assignment, *, error: str = "") -> None:
    """Whoever handed it on resumes, with its answer or without."""
    part.state, part.error = State.FAILED if error else State.ANSWERED, error
    part.save()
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
    announce(task)
    if task.is_open:
        jobs.enqueue(JOB, task=task.pk)


def announce(task: TeamTask) -> None:
    publish("team", user_id=task.team.owner_id, team=task.team_id)
