"""What a plan may say. Each part checks itself, with no database."""

from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from string import ascii_lowercase
from typing import Annotated, Any, Self

from django.core.exceptions import ValidationError
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

from citizens.personality import TRAIT_NAMES
from feed.actions.signals import TIERS, order_of
from feed.debates.actions import MOST_OPEN, unsaved_debate
from feed.news.item import MAX_SUMMARY
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.validation import InvalidField, clean_number, clean_text, not_one_of
from society.lab.asking.questions import clean_form, clean_questions
from society.lab.simulation.plan import MAX_CITIZENS, MAX_HOURS, MAX_SEED
from society.ops.network_settings import SETTINGS

from .measures import MEASURES

MOST_ARMS, MOST_RUNS, MOST_EVENTS = 50, 1000, 1000
_OTHER_MODELS = ("router_model", "auditor_model", "fallback_models")
_KINDS: dict[str, tuple[str, tuple[type, ...]]] = {
    "BooleanField": ("true or false", (bool,)),
    "FloatField": ("a number", (int, float)),
    "DecimalField": ("a number", (int, float)),
    "CharField": ("a text", (str,)),
    "SlugField": ("a text", (str,)),
}


@contextmanager
def _as_value_error() -> Iterator[None]:
    """Pydantic then says where in the plan it is."""
    try:
        yield
    except InvalidField as error:
        raise ValueError(f"{error.field}: {error.problem}") from None
    except Refusal as refusal:
        raise ValueError(refusal.message) from None


def _check_settings(settings: dict[str, Any]) -> dict[str, Any]:
    fields: Any = {field.name: field for field in Network._meta.fields}
    for name, value in settings.items():
        if name not in SETTINGS:
            raise ValueError(not_one_of(name, SETTINGS, "setting"))
        if name in _OTHER_MODELS:
            raise ValueError(f"{name}: a run has only the model that WUNDERLAND_LLM names.")
        field = fields[name]
        wanted, kinds = _KINDS.get(field.get_internal_type(), ("a whole number", (int,)))
        if field.choices and value not in (choices := [each for each, _ in field.choices]):
            raise ValueError(f"{name}: {not_one_of(value, choices, 'choice')}")
        if type(value) not in kinds or value != value:
            raise ValueError(f"{name}: give {wanted}, not {value!r:.40}.")
        try:
            field.clean(str(value) if type(value) is float else value, None)
        except ValidationError as error:
            raise ValueError(f"{name}: {error.messages[0]}") from None
    return settings


Settings = Annotated[dict[str, Any], AfterValidator(_check_settings)]
Hours = Annotated[float, Field(ge=0, le=MAX_HOURS)]


class Part(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: object) -> object:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(not_one_of(key, cls.model_fields, "key"))
        return given

    @model_validator(mode="after")
    def _checked(self) -> Self:
        with _as_value_error():
            self.check()
        return self

    def check(self) -> None:
        """Raises ValueError or Refusal."""


class Population(Part):
    citizens: int | None = Field(default=None, ge=1, le=MAX_CITIZENS)
    file: str | None = None
    scale: str = ""
    traits: dict[str, Any] = {}
    """Each a value for everyone, or the range into which the citizens' own are squeezed."""

    def check(self) -> None:
        if self.citizens and self.file:
            raise ValueError("give citizens or file, not both.")
        for name, given in self.traits.items():
            if name not in TRAIT_NAMES:
                raise ValueError(f"traits: {not_one_of(name, TRAIT_NAMES, 'trait')}")
            ends = [clean_number(name, each, 0, 1) for each in (given if type(given) is list else [given])]
            if type(given) is list and (len(ends) != 2 or ends[0] > ends[1]):
                raise ValueError(f"{name}: give one number, or a range such as [0.2, 0.6].")

    def under(self, own: "Population") -> "Population":
        """As an arm changes it."""
        source = own if own.citizens or own.file else self
        return source.model_copy(update={"traits": self.traits | own.traits})


class Debate(Part):
    claim: str
    tags: list[str] = []
    leanings: dict[str, Any] = {}
    at_hours: Hours = 0

    def check(self) -> None:
        unsaved_debate(self.claim, self.tags, self.leanings)


class Event(Part):
    at_hours: Hours
    news: str | None = None
    signal: str | None = None
    settings: Settings | None = None
    tags: list[str] = []
    tier: str = "breaking"

    def check(self) -> None:
        if sum(each is not None for each in (self.news, self.signal, self.settings)) != 1:
            raise ValueError("give one of news, signal and settings.")
        if self.tier not in TIERS:
            raise ValueError(not_one_of(self.tier, TIERS, "tier"))
        if self.news is not None:
            clean_text("news", self.news, MAX_SUMMARY)
        if self.signal is not None:
            order_of(self.signal, self.tier, False, False, "")


class Survey(Part):
    at_hours: Hours
    question: str | None = None
    questions: list[str] = []
    scale: list[int] | None = None
    choices: list[str] | None = None
    sample: int | None = Field(default=None, ge=1)

    @property
    def asked(self) -> list[str]:
        return clean_questions([*filter(None, [self.question]), *self.questions])

    def measures(self, number: int) -> list[str]:
        """For each question, a scale gives one, and each choice one."""
        endings = [""] if self.scale else list(ascii_lowercase[: len(self.choices or ())])
        return [f"survey_{number}_{n}{end}" for n in range(1, len(self.asked) + 1) for end in endings]

    def check(self) -> None:
        if self.asked:
            clean_form(self.scale, self.choices)


class Arm(Part):
    settings: Settings = {}
    population: Population = Population()
    debates: list[Debate] = []
    events: list[Event] = Field(default=[], max_length=MOST_EVENTS)


class Trial(Arm):
    """All that one run needs but its seed."""

    hours: Hours
    words: bool = True
    surveys: list[Survey] = Field(default=[], max_length=100)

    def check(self) -> None:
        for name in ("debates", "events", "surveys"):
            if late := [each.at_hours for each in getattr(self, name) if each.at_hours > self.hours]:
                raise ValueError(f"{name}: at_hours is {late[0]:g}, but a run ends after {self.hours:g}.")
        claims = {" ".join(each.claim.casefold().split()) for each in self.debates}
        if len(claims) < len(self.debates) or len(claims) > MOST_OPEN:
            raise ValueError(f"debates: give at most {MOST_OPEN}, all different.")
        if self.surveys and not self.words:
            raise ValueError("surveys: a model answers them, so they need words = true.")


class Plan(Trial):
    runs: int = Field(default=10, ge=1, le=MOST_RUNS)
    seed: int = Field(default=0, ge=-MAX_SEED, le=MAX_SEED)
    paired: bool = True
    measures: list[str] = []
    """Those that the experiment is about. Without any, all are."""
    arms: dict[str, Arm] = Field(default={"control": Arm()}, min_length=1, max_length=MOST_ARMS)

    @field_validator("arms")
    @classmethod
    def _folder_names(cls, arms: dict[str, Arm]) -> dict[str, Arm]:
        for name in arms:
            if not (name[:1].isalnum() and len(name) <= 60 and all(c.isalnum() or c in "_-. " for c in name)):
                raise ValueError(f"“{name[:60]}” cannot name an arm; use letters, digits, _ and -.")
        if len({name.casefold() for name in arms}) < len(arms):
            raise ValueError("two names differ only in their case.")
        return arms

    def check(self) -> None:
        known = [*MEASURES, *(name for n, each in enumerate(self.surveys, 1) for name in each.measures(n))]
        for name in self.measures:
            if name not in known:
                raise ValueError(f"measures: {not_one_of(name, known, 'measure')}")
        super().check()
        for name in self.arms:
            trial = self.trial(name)
            if not (trial.population.citizens or trial.population.file):
                raise ValueError("population: give citizens or file.")
            try:
                trial.check()
            except ValueError as error:
                raise ValueError(f"arms.{name}.{error}") from None

    def trial(self, arm: str) -> Trial:
        own = self.arms[arm]
        return Trial.model_construct(
            hours=self.hours,
            words=self.words,
            surveys=self.surveys,
            settings=self.settings | own.settings,
            population=self.population.under(own.population),
            debates=self.debates + own.debates,
            events=self.events + own.events,
        )

    def seed_of(self, arm: str, run: int) -> int:
        """Paired arms share it. No two plans' seeds give overlapping runs."""
        return Random(f"{self.seed} {run} {'' if self.paired else arm}").getrandbits(48)
