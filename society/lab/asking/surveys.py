"""Planning a survey, starting it, stopping it and taking it up again."""

from collections.abc import Sequence
from datetime import timedelta
from random import Random

from django.db.models import QuerySet

from accounts.access import owns
from accounts.models import User, Viewer
from citizens import queries
from citizens.inference import ledger, places
from citizens.inference.availability import Availability, refusal_for
from feed.classifier import classify
from runtime.llm import current, prices
from runtime.models import Network
from runtime.rates import require_room
from runtime.refusals import Refusal, not_found
from runtime.transactions import write
from runtime.validation import InvalidField, storable
from society.models import Survey

from .answering import answer_survey, halt
from .interview import tokens_for
from .questions import Form, clean_form, clean_questions
from .records import Estimate

State = Survey.State
MOST_ANSWERS, MOST_FOR_OTHERS = 1_000_000, 500
"""In one survey: by staff, and by anyone else."""
PER_HOUR = 10


def unsaved_survey(
    questions: str | Sequence[str],
    *,
    by: User,
    scale: Sequence[int] | None = None,
    choices: Sequence[str] | None = None,
    citizens: Sequence[str] | None = None,
    sample: int | None = None,
) -> Survey:
    """Of the citizens with these handles, of a sample, or else of everyone who is active."""
    asked, form = clean_questions(questions), clean_form(scale, choices)
    survey = Survey(owner=by, questions=asked, citizens=_whom(citizens, sample), **form._asdict())
    if survey.size > (most := MOST_ANSWERS if by.is_staff else MOST_FOR_OTHERS):
        message = f"A survey has at most {most:,} answers, and this would have {survey.size:,}; ask a sample."
        raise Refusal("survey_too_large", message)
    for text in () if by.is_staff else (*asked, *form.choices):
        if (verdict := classify(text)).malicious:
            raise InvalidField(
                "question", f"this was refused, because {verdict.why}.", code="malicious_input"
            )
    survey.model = current.network_name()
    if survey.model == "none":
        raise refusal_for(current.NO_MODEL, "nobody could answer")
    return survey


def _whom(handles: Sequence[str] | None, sample: int | None) -> list[int]:
    if handles and sample is not None:
        raise InvalidField("sample", "name citizens or give a sample, not both.")
    if handles:
        wanted = [storable(each).lstrip("@").lower() for each in handles]
        ids = dict(queries.living().filter(handle__in=wanted[:10_000]).values_list("handle", "pk"))
        if unknown := [each for each in wanted if each not in ids]:
            raise InvalidField("citizens", f"there is no citizen @{unknown[0][:40]}.")
        for outsider in queries.living().filter(pk__in=ids.values(), outside=True):
            queries.require_native(outsider)
        return sorted(ids.values())
    if sample is not None and sample < 1:
        raise InvalidField("sample", "give a number from 1 up.")
    if not (everyone := list(queries.native().order_by("pk").values_list("pk", flat=True))):
        raise Refusal("no_citizens", "There is no active citizen to ask.", status=409)
    return everyone if sample is None else drawn(everyone, sample, Network.current().fate("sample"))


def drawn(ids: Sequence[int], count: int, rng: Random) -> list[int]:
    """A larger sample holds every smaller one."""
    return sorted(sorted(ids, key=lambda _: rng.random())[:count])


def estimate(survey: Survey) -> Estimate:
    """Of what is left to answer. A model that reasons writes more."""
    few = list(queries.citizens().filter(pk__in=survey.citizens[:5]))
    read, written = tokens_for(few, survey.questions[:3], Form(survey.scale, survey.choices))
    left, tariff = survey.size - survey.answered, ledger.tariff_of(current.named(current.network_name()))
    return Estimate(
        model=survey.model,
        citizens=len(survey.citizens),
        answers=left,
        tokens=left * (read + written),
        dollars=prices.dollars(left * tariff(read, written)) if tariff else None,
    )


@write()
def start(survey: Survey) -> Survey:
    if not survey.owner.is_staff:
        rule = f"You can start {PER_HOUR} surveys an hour"
        require_room(
            survey.owner.surveys.all(), "created_at", PER_HOUR, timedelta(hours=1), "survey_limit", rule
        )
    return _run(survey)


@write()
def resume(survey: Survey) -> Survey:
    """What has been answered is not asked again."""
    survey.refresh_from_db()
    return survey if survey.state == State.DONE else _run(survey)


def _run(survey: Survey) -> Survey:
    network, name = Network.current(), current.network_name()
    if name != survey.model:
        message = f"It was begun with {survey.model}, and the network's model is {name}; ask anew."
        raise Refusal("model_changed", message, status=409)
    if spent := Availability(network).shortfall(name, survey.owner_id):
        raise refusal_for(spent, "nobody could answer")
    # Half of a server's places are left to the citizens' own drafts.
    lanes = 1 if places.is_embedded(name) else max(1, places.of(name, network, current.status()) // 2)
    survey.state, survey.note, survey.run = State.RUNNING, "", survey.run + 1
    survey.lanes_left = lanes = min(lanes, len(survey.citizens))
    survey.save()
    for lane in range(lanes):
        answer_survey.enqueue(survey=survey.pk, run=survey.run, place=lane, lanes=lanes)
    return survey


@write()
def stop(survey: Survey) -> Survey:
    survey.refresh_from_db()
    halt(survey.pk, survey.run, "It was stopped.")
    survey.refresh_from_db()
    return survey


def of(viewer: Viewer) -> QuerySet[Survey]:
    return Survey.objects.filter(owner=viewer.pk or 0)


def by_id(survey_id: int, viewer: Viewer) -> Survey:
    survey = Survey.objects.filter(pk=survey_id).first()
    if survey is None or not owns(viewer, survey.owner_id):
        raise not_found("survey")
    return survey
