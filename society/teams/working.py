"""A task's life, one model call at a time, so that a long task takes turns with the model's other work.

An assignment decides whether to hand a part on, uses its tools, and answers.
"""

from collections.abc import Callable
from functools import partial

from citizens.inference.availability import Availability
from runtime import clock, jobs
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from society.models.teams import Assignment, TeamMember, TeamMessage, TeamTask
from society.models.tools import UNDER_WAY
from society.tools import errands
from society.tools.screening import suspicion_of
from society.writing.speaking import Line, Note, Speech, Speechless, speak

from . import progress, queries, router, screening, strategies, tasks
from .payloads import as_text

State = Assignment.State
Step = Callable[[TeamTask], object]

MESSAGES_READ = 5
TRIES = 2
PATIENCE_MINUTES = 30
MODEL_WAIT_SECONDS = 5
ERRAND_WAIT_SECONDS = 300
"""An errand wakes its task when it ends. This is for one that was deleted with its seed."""


@jobs.slow("society.advance_task", queue="model", lease_seconds=600)
def advance(*, task: int) -> jobs.Commit:
    row = (
        TeamTask.objects.select_related("team__owner", "sender")
        .filter(pk=task, state__in=TeamTask.OPEN)
        .first()
    )
    if row is None:
        return lambda: None
    if Network.current().paused:
        return _later(row, errands.PAUSE_SECONDS)
    if row.state == TeamTask.State.ROUTING:
        return _route(row)
    ready = row.assignments.filter(state__in=[State.WAITING, State.WORKING, State.TOOLS])
    part = ready.exclude(errand__state__in=UNDER_WAY).select_related("errand", "parent").first()
    return _work(row, part) if part else _later(row, ERRAND_WAIT_SECONDS)


def _later(task: TeamTask, seconds: int) -> jobs.Commit:
    return advance.later(seconds, task=task.pk)


def _commit(seen: TeamTask, step: Step, *, calls: int = 0) -> jobs.Commit:
    """Takes the step, unless the task was cancelled or moved on while the model was thinking."""

    def commit() -> None:
        if task := TeamTask.objects.filter(pk=seen.pk).first():
            task.calls += calls
            if task.revision == seen.revision:
                step(task)
            progress.moved(task)

    return commit


def _route(task: TeamTask) -> jobs.Commit:
    name = router.usable(task.team, None)
    reading = router.classify(name, task.team, task.text) if name else strategies.read(task.text)

    def assign(task: TeamTask) -> None:
        try:
            tasks.assign(task, reading)
        except Refusal as refusal:
            task.state, task.error = TeamTask.State.FAILED, refusal.message

    return _commit(task, assign, calls=bool(name))


def _work(task: TeamTask, part: Assignment) -> jobs.Commit:
    if part.state == State.TOOLS:
        return _commit(task, partial(_resume, part), calls=part.errand.rounds if part.errand else 0)
    members = queries.available(task.team)
    member = next((each for each in members if each.seed_id == part.seed_id), None)
    if member is None:
        return _commit(task, lambda task: progress.close(part, error="It is no longer active in this team."))
    availability = Availability(Network.current())
    if not availability.writers(member.seed):
        if _should_wait(task, member):
            return _later(task, MODEL_WAIT_SECONDS)
        error = (
            availability.hindrance(member.seed) or f"No model could be called for {PATIENCE_MINUTES} minutes."
        )
        return _commit(task, lambda task: progress.close(part, error=error))
    if not _show_at_work(task, part):
        return lambda: None
    if (
        not part.considered
        and (others := _teammates(task, part, members))
        and (name := router.usable(task.team, member.seed))
    ):
        handover = router.hand_on(name, member, part.text, others)
        return _commit(task, partial(_hand_on, part, handover), calls=1)
    part.considered = True
    affordable = progress.spare_calls(task) >= errands.MAX_ROUNDS
    if part.errand is None and not part.tries and affordable and errands.is_possible(member.seed):
        return _commit(task, partial(_send_on_errand, part, member))
    return _answer(task, part, member)


def _should_wait(task: TeamTask, member: TeamMember) -> bool:
    patient = task.moved_at > clock.ago(minutes=PATIENCE_MINUTES)
    return patient and Availability(Network.current()).worth_waiting_for(member.seed)


@write()
def _show_at_work(task: TeamTask, part: Assignment) -> bool:
    """False if the task has moved on since it was read."""
    if not TeamTask.objects.filter(pk=task.pk, revision=task.revision).update(revision=task.revision + 1):
        return False
    task.revision, part.state = task.revision + 1, State.WORKING
    progress.store(part)
    progress.emit_task(task)
    return True


def _teammates(task: TeamTask, part: Assignment, members: list[TeamMember]) -> list[TeamMember]:
    """Those to whom it could hand a part, which takes one call to decide and one to answer."""
    if (
        part.depth >= task.max_depth
        or progress.spare_calls(task) < 2
        or task.strategy == strategies.Strategy.BROADCAST
    ):
        return []
    involved = {task.sender_id, *task.assignments.values_list("seed", flat=True)}
    return [each for each in members if each.seed_id not in involved]


def _hand_on(part: Assignment, handover: router.Handover | None, task: TeamTask) -> None:
    part.considered = True
    if handover:
        seed, part.state = handover.to.seed, State.DELEGATED
        task.assignments.create(
            parent=part, depth=part.depth + 1, seed=seed, name=seed.name, text=handover.text
        )
    progress.store(part)


def _send_on_errand(part: Assignment, member: TeamMember, task: TeamTask) -> None:
    text = f"{part.text}\n{as_text(task.context)}".strip()
    part.errand = errands.begin(member.seed, text, then=advance.call(task=task.pk))
    part.state = State.TOOLS
    progress.store(part)


def _resume(part: Assignment, task: TeamTask) -> None:
    part.state = State.WAITING
    progress.store(part)


def _answer(task: TeamTask, part: Assignment, member: TeamMember) -> jobs.Commit:
    seed = member.seed
    inbox = list(member.inbox.filter(read_at=None).select_related("sender").order_by("id")[:MESSAGES_READ])
    try:
        doubt = suspicion_of(seed, part.text)
    except Refusal as refusal:
        error = refusal.message
        return _commit(task, lambda task: progress.close(part, error=error))
    notes, cautions = screening.sift(seed, _notes(task, part, inbox))
    cautions += dict.fromkeys(
        f"Its call of {call.tool} gave nothing. {call.reason}" for call in errands.setbacks(part.errand_id)
    )
    part.caution, part.mood = (
        "\n".join(filter(None, [doubt and f"The task. {doubt}", *cautions])),
        seed.mood.value,
    )
    asker = part.parent.name if part.parent else task.sender.name if task.sender else ""
    try:
        speech = speak(seed, [Line(part.text)], "team", notes=notes, role=member.role, asker=asker)
    except Speechless as why:
        if _should_wait(task, member):
            return _later(task, MODEL_WAIT_SECONDS)
        return _commit(task, partial(_try_again, part, str(why)), calls=1)
    return _commit(task, partial(_file, part, speech, inbox), calls=1)


def _notes(task: TeamTask, part: Assignment, inbox: list[TeamMessage]) -> list[Note]:
    notes = [
        Note(f"A message from {each.sender or 'your owner'}", f"{each.topic}\n{as_text(each.data)}".strip())
        for each in inbox
    ]
    notes += [Note(f"The tool {tool} returned", result) for tool, result in errands.findings(part.errand_id)]
    notes += [
        Note(f"Your teammate {each.name} answered", each.answer) for each in part.handed_on.exclude(answer="")
    ]
    return notes if task.context is None else [*notes, Note("The context", as_text(task.context))]


def _try_again(part: Assignment, error: str, task: TeamTask) -> None:
    part.tries, part.mood = part.tries + 1, ""
    if part.tries < TRIES and progress.spare_calls(task) >= 0:
        _resume(part, task)
    else:
        progress.close(part, error=error)


def _file(part: Assignment, speech: Speech, inbox: list[TeamMessage], task: TeamTask) -> None:
    TeamMessage.objects.filter(pk__in=[each.pk for each in inbox]).update(read_at=clock.now())
    part.answer, part.model, part.messages_read = speech.text, speech.model[:200], len(inbox)
    doubts = [f"Its answer. {doubt}" for doubt in speech.doubts]
    part.caution = "\n".join(filter(None, [part.caution, *doubts]))
    progress.close(part)
