"""One run of one arm, in a worker."""

import time
from base64 import b64decode
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from accounts import credits
from accounts.models import User
from accounts.queries import by_username
from citizens import queries
from citizens.actions.moods import MOOD_COLUMNS
from citizens.actions.standing import grant_xp
from citizens.personality import THRESHOLDS, Level, baseline
from citizens.personas.reading import read_personas
from feed import models
from feed.actions import signals
from feed.actions.news import ingest
from feed.debates.actions import begin, unsaved_debate
from feed.news.item import news_item
from runtime import clock
from runtime.llm import current
from runtime.models import Job
from runtime.refusals import Refusal
from runtime.validation import storable
from society.lab.asking import results, surveys
from society.lab.asking.answering import see_through
from society.lab.simulation import plan as simulation
from society.lab.simulation.run import run
from society.lab.simulation.starting_world import populate
from society.ops import scheduler
from society.ops.network_settings import configure
from society.roster import founding
from society.roster.personas.importing import import_personas
from society.studies import worlds
from society.studies.processes import Watch

from . import measures
from .plan import Debate, Event, Survey, Trial
from .reading import this_version

CHECKPOINTS = 12


def carry_out(
    watch: Watch, *, trial: dict[str, Any], seed: int, personas: str, needs: list[str], folder: str
) -> dict[str, Any]:
    if needs != (here := [this_version(), current.network_name()]):
        message = "It needs version {} with the model {}, and its worker has {} with {}."
        raise Refusal("run_failed", message.format(*needs, *here))
    with clock.virtual(simulation.START) as virtual:
        if not founding.world_exists():
            founding.initialize(founders=False)
        if (planned := Trial.model_validate(trial)).words:
            worlds.loaded_model(watch)
        with worlds.in_a_copy(Path(folder)):
            return _Run(planned, seed, personas).through(virtual, watch)


class _Run:
    def __init__(self, trial: Trial, seed: int, personas: str) -> None:
        self.trial, self.seed, self.personas = trial, seed, personas
        self.admin = by_username(founding.ADMIN)
        self.course: list[measures.Figures] = []
        self.surveyed: measures.Figures = {}
        self.labels: dict[str, str] = {}
        self.answers: list[list[object]] = []

    def through(self, virtual: clock.VirtualClock, watch: Watch) -> dict[str, Any]:
        trial, began = self.trial, time.process_time()
        plan = simulation.Plan(
            citizens=trial.population.citizens or 1,
            hours=trial.hours,
            seed=self.seed,
            words=trial.words,
            debates=[_unsaved(each) for each in trial.debates if not each.at_hours],
            timeline=list(self._timeline()),
        )
        configure(by=self.admin, **trial.settings)
        populate(plan, self._prepare, generated=not self.personas)
        run(plan, virtual, lambda done, posts: watch(done, ""), scheduler.tick)
        if broken := Job.objects.exclude(error="").first():
            raise Refusal("run_failed", f"The job {broken.name} failed: {broken.error}")
        return {
            "measures": measures.at_the_end() | self.surveyed,
            "course": [*self.course, measures.so_far()],
            "labels": self.labels,
            "answers": self.answers,
            "cpu_seconds": round(time.process_time() - began, 1),
        }

    def _prepare(self, admin: User) -> None:
        population = self.trial.population
        if self.personas:
            file = read_personas(b64decode(self.personas))
            import_personas(file, admin, scale=population.scale, require_approval=False, namesakes=True)
            for citizen in queries.citizens().order_by("pk"):  # a Newcomer could not reply
                grant_xp(citizen, THRESHOLDS[Level.RESIDENT])
        for citizen in queries.citizens() if population.traits else ():
            for name, given in population.traits.items():
                low, high = given if isinstance(given, list) else (given, given)
                setattr(citizen.seed, name, round(low + (high - low) * getattr(citizen.seed, name), 4))
            citizen.seed.save()
            citizen.valence, citizen.arousal, citizen.dominance = baseline(citizen.traits)
            citizen.save(update_fields=MOOD_COLUMNS)

    def _timeline(self) -> Iterator[simulation.Timed]:
        trial, timed = self.trial, simulation.Timed
        for debate in filter(lambda each: each.at_hours, trial.debates):
            yield timed(debate.at_hours, partial(begin, _unsaved(debate)))
        for number, event in enumerate(trial.events):
            yield timed(event.at_hours, partial(self._happen, number, event))
        for number, survey in enumerate(trial.surveys, 1):
            yield timed(survey.at_hours, partial(self._ask, number, survey))
        for number in range(CHECKPOINTS):
            yield timed(trial.hours * number / CHECKPOINTS, lambda: self.course.append(measures.so_far()))

    def _happen(self, number: int, event: Event) -> None:
        if event.news:
            title, _, summary = storable(event.news).partition("\n")
            ingest(
                [news_item(f"event {number}", title, summary, "", tags=event.tags)], source_name="The plan"
            )
        elif event.signal:
            credits.record(self.admin, signals.TIERS[event.tier].price, "grant")
            text = {"body": storable(event.signal), "tags": event.tags}
            signals.charge(self.admin, models.Stimulus(kind="signal", priority=event.tier, **text))
        else:
            configure(by=self.admin, **event.settings or {})

    def _ask(self, number: int, planned: Survey) -> None:
        how = planned.model_dump(include={"scale", "choices", "sample"})
        survey = surveys.start(surveys.unsaved_survey(planned.asked, by=self.admin, **how))
        see_through(survey, lambda _: None)
        if survey.state != survey.State.DONE:
            raise Refusal("run_failed", f"Survey {number} stopped. {survey.note}")
        for each in results.answers(survey):
            question = survey.questions[each.question]
            self.answers.append([planned.at_hours, each.citizen_id, question, each.value, each.text])
        for place, question in enumerate(survey.questions):
            name, about = f"survey_{number}_{place + 1}", f"“{question}” at {planned.at_hours:g} hours"
            for overall in results.summary(survey, place)["overall"]:
                if survey.scale:
                    self.surveyed[name], self.labels[name] = overall.mean, f"The mean answer to {about}"
                for letter, (choice, share) in zip("abcdefghijkl", overall.shares.items(), strict=False):
                    self.surveyed[name + letter] = round(share, 4)
                    self.labels[name + letter] = f"The share who answer “{choice}” to {about}"


def _unsaved(debate: Debate) -> models.Debate:
    return unsaved_debate(debate.claim, debate.tags, debate.leanings)
