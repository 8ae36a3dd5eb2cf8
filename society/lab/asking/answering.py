"""The job that works through a survey, and waiting for it in a command or a script."""

from collections.abc import Callable
from functools import partial

from django.db.models import F

from citizens import queries
from citizens.inference import calls
from runtime import clock, jobs, leases
from runtime.llm import current
from runtime.llm.base import ModelError
from runtime.rounds import Rounds
from runtime.transactions import write
from society.models import Answer, Survey

from .interview import Interview, Said
from .questions import Form

State = Survey.State
QUESTIONS_A_JOB = 10
TRIES = 4


@jobs.slow("society.answer_survey", queue="model", lease_seconds=1800, at_once=None)
def answer_survey(*, survey: int, run: int, place: int, lanes: int, tries: int = 1) -> jobs.Commit:
    """A few questions for the citizen at this place in the survey. A lane takes every so many citizens."""
    running = Survey.objects.filter(pk=survey, run=run, state=State.RUNNING)
    if (asked := running.select_related("owner").first()) is None:
        return lambda: None
    again = partial(answer_survey.call, survey=survey, run=run, lanes=lanes)
    citizen = queries.living().filter(pk=asked.citizens[place]).first()
    done = set(asked.answers.filter(citizen=citizen).values_list("question", flat=True))
    left = [number for number in range(len(asked.questions)) if citizen and number not in done]
    try:
        if citizen and left:
            interview = Interview(citizen, Form(asked.scale, asked.choices), current.named(asked.model))
            for number in left[:QUESTIONS_A_JOB]:
                if not running.exists():
                    return lambda: None
                _store(asked, citizen.pk, number, interview.ask(asked.questions[number], asked.owner))
    except ModelError as error:
        if not error.retry or tries >= TRIES:
            return partial(halt, survey, run, calls.for_owner(error))
        later = clock.after(seconds=0 if clock.is_virtual() else min(600, error.retry_after or 2**tries))
        return partial(jobs.enqueue, again(place=place, tries=tries + 1), later)
    place += lanes * (len(left) <= QUESTIONS_A_JOB)
    if place < len(asked.citizens):
        return partial(jobs.enqueue, again(place=place))
    return partial(_end_lane, asked)


@write()
def _store(survey: Survey, citizen_id: int, question: int, said: Said) -> None:
    """At once, since it has been paid for. The survey or the citizen may have been erased meanwhile."""
    kept, key = Survey.objects.filter(pk=survey.pk), {"citizen_id": citizen_id, "question": question}
    wanted = kept.exists() and queries.living().filter(pk=citizen_id).exists()
    if wanted and Answer.objects.get_or_create(said._asdict(), survey=survey, **key)[1]:
        kept.update(answered=F("answered") + 1)


def _end_lane(survey: Survey) -> None:
    running = Survey.objects.filter(pk=survey.pk, run=survey.run, state=State.RUNNING)
    running.update(lanes_left=F("lanes_left") - 1)
    running.filter(lanes_left=0).update(state=State.DONE)


def halt(survey_id: int, run: int, why: str) -> None:
    Survey.objects.filter(pk=survey_id, run=run, state=State.RUNNING).update(state=State.STOPPED, note=why)


def see_through(survey: Survey, progress: Callable[[Survey], object], *, working: bool = True) -> None:
    """Until it is done or stopped. Unless this process is `working` on it, another must be."""
    if working and not clock.is_virtual():
        leases.keep()
    with Rounds(only=answer_survey.name) as rounds:
        while survey.state == State.RUNNING:
            if not (working and rounds.begin()):
                rounds.resume_any(0.5)
            survey.refresh_from_db(fields=["state", "note", "answered"])
            progress(survey)
            if not answer_survey.unfinished().exists():  # they failed for good
                halt(survey.pk, survey.run, "It met a fault that staff can see.")
