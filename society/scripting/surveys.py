"""`network.surveys`"""

from collections.abc import Iterator, Sequence
from typing import Any, TypedDict, Unpack

from runtime.refusals import Refusal
from society import models
from society.lab.asking import results, surveys
from society.lab.asking.answering import see_through
from society.lab.asking.records import Answer, Estimate, Survey

from .caller import CitizenRef, Part
from .paging import iterate


class How(TypedDict, total=False):
    scale: Sequence[int]
    choices: Sequence[str]
    citizens: Sequence[CitizenRef]
    sample: int


class Surveys(Part):
    def estimate(self, questions: str | Sequence[str], **how: Unpack[How]) -> Estimate:
        return surveys.estimate(self._unsaved(questions, how))

    def ask(self, questions: str | Sequence[str], **how: Unpack[How]) -> list[Answer]:
        """Waits for the answers. If it stops short, the refusal names the survey to `resume`."""
        survey = surveys.start(self._unsaved(questions, how))
        see_through(survey, lambda _: None)
        if survey.state != survey.State.DONE:
            raise Refusal("survey_stopped", f"{survey} stopped. {survey.note}", status=503)
        return [Answer.of(each, survey) for each in results.answers(survey)]

    def start(self, questions: str | Sequence[str], **how: Unpack[How]) -> Survey:
        """It is answered while the network runs."""
        return Survey.of(surveys.start(self._unsaved(questions, how)))

    def all(self) -> Iterator[Survey]:
        return iterate(surveys.of(self._caller.user), Survey.of)

    def get(self, survey: Survey | int) -> Survey:
        return Survey.of(self._row(survey))

    def answers(self, survey: Survey | int) -> Iterator[Answer]:
        row = self._row(survey)
        return iterate(results.answers(row), lambda each: Answer.of(each, row), "id")

    def stop(self, survey: Survey | int) -> Survey:
        return Survey.of(surveys.stop(self._row(survey)))

    def resume(self, survey: Survey | int) -> Survey:
        return Survey.of(surveys.resume(self._row(survey)))

    def _unsaved(self, questions: str | Sequence[str], how: How) -> models.Survey:
        handles = [each if isinstance(each, str) else each.handle for each in how.get("citizens") or ()]
        given: dict[str, Any] = {**how, "citizens": handles}
        return surveys.unsaved_survey(questions, by=self._caller.user, **given)

    def _row(self, survey: Survey | int) -> models.Survey:
        return surveys.by_id(survey if isinstance(survey, int) else survey.id, self._caller.user)
