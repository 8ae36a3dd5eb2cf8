"""A survey's answers: listed, as a spreadsheet, and summed up by trait and enclave."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

from django.db.models import QuerySet

from citizens.personality import TRAIT_NAMES
from enclaves.models import Membership
from runtime.spreadsheets import as_csv
from society.models import Answer, Survey

CAVEAT = "These are a language model's answers, in character. They are no poll of people."


class Group(NamedTuple):
    name: str
    size: int
    """Of those whose answer could be read."""
    mean: float | None
    shares: dict[str, float]
    """For each choice."""


def answers(survey: Survey) -> QuerySet[Answer]:
    return survey.answers.select_related("citizen__seed").order_by("question", "citizen")


def spreadsheet(survey: Survey) -> bytes:
    header = ["citizen", "handle", "question", "value", "text", *TRAIT_NAMES]
    rows = (
        [
            each.citizen_id,
            each.citizen.handle,
            survey.questions[each.question],
            each.value,
            each.text,
            *each.citizen.traits,
        ]
        for each in answers(survey).iterator()
    )
    return as_csv(header, rows)


def summary(survey: Survey, question: int) -> dict[str, list[Group]]:
    """Everyone, those low and high in each trait, and each enclave's members."""
    read = [each for each in answers(survey).filter(question=question) if each.value is not None]
    values = {each.citizen_id: each.value for each in read}
    members: defaultdict[str, list[Any]] = defaultdict(list)
    joined = Membership.objects.filter(citizen__answers__survey=survey, citizen__answers__question=question)
    for name, citizen_id in joined.order_by("enclave__name").values_list("enclave__name", "citizen"):
        members[name] += [values[citizen_id]] if citizen_id in values else []
    halves = {
        f"{half} {name.replace('_', '-')}": [
            each.value for each in read if (each.citizen.traits[place] >= 0.5) == (half == "High")
        ]
        for place, name in enumerate(TRAIT_NAMES)
        for half in ("Low", "High")
    }
    parts = {"overall": {"Everyone": [*values.values()]}, "traits": halves, "enclaves": members}
    return {
        part: [_group(name, given, survey) for name, given in groups.items() if given]
        for part, groups in parts.items()
    }


def _group(name: str, values: Sequence[Any], survey: Survey) -> Group:
    counts = Counter(values)
    shares = {choice: counts[choice] / len(values) for choice in survey.choices}
    return Group(name, len(values), round(fmean(values), 2) if survey.scale else None, shares)
