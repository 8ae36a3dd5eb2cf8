"""The network's model and the others that the admin allows, and their status for every process."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.conf import settings

from runtime import clock, hooks, jobs, turns
from runtime.live.events import emit
from runtime.models import Status
from runtime.transactions import write

from .base import LanguageModel, ModelError, NoFault
from .choice import build_model

logger = logging.getLogger(__name__)

State = Status.State
NO_MODEL = "No language model is configured (WUNDERLAND_LLM is none)."
PATIENCE = 3
"""Passing faults in a row after which a model counts as not working."""
REST_SECONDS = 600
"""How long a model is left alone after a fault that waiting is unlikely to cure."""
TURN_SECONDS = 180
"""How long others stand back for a trial or a second chance, should its process die."""
ASKING = "Checking that the model answers."
ON_TRIAL = "Its last answers were of no use, so it is being tested."


def model() -> LanguageModel | None:
    """The network's. Raises ModelError if the settings name no usable model."""
    return _build(settings.WUNDERLAND_LLM)


def named(name: str) -> LanguageModel:
    if (found := _build(name)) is None:
        raise ModelError(NO_MODEL)
    return found


def _build(name: str) -> LanguageModel | None:
    return build_model(
        name, base_url=settings.WUNDERLAND_LLM_BASE_URL, api_key=settings.WUNDERLAND_LLM_API_KEY
    )


def network_name() -> str:
    """The full name of the network's model, `none`, or the setting as it stands if it is unusable."""
    try:
        return found.name if (found := model()) else "none"
    except ModelError:
        return str(settings.WUNDERLAND_LLM)


def status(name: str = "") -> Status:
    """Of the network's model, unless another is named. Another counts as ready until it fails."""
    part = _part(name)
    if stored := Status.objects.filter(part=part).first():
        return stored
    if part != "model":
        return Status(part=part, state=State.READY, detail=name)
    if network_name() == "none":
        return Status(part=part, state=State.OFF, detail=NO_MODEL)
    return Status(part=part, state=State.PREPARING, detail="The model has not been started yet.")


def _part(name: str) -> str:
    return f"model:{name}" if name and name != network_name() else "model"


@write()
def start(*, ask: bool = False) -> None:
    """Forget earlier faults and have a worker load the model. Raises ModelError for bad settings.

    With `ask`, the network's model on a server, and any other that had failed, must first give a draft.
    """
    others = Status.objects.filter(part__startswith="model:")
    failed = others.filter(state=State.FAILED).values_list("part", flat=True)
    doubted = [part.removeprefix("model:") for part in failed] if ask else []
    others.delete()
    if (own := model()) is None:
        _record("", State.OFF, NO_MODEL)
        return
    if ask and own.url:
        _record("", State.PREPARING, ASKING)
        hooks.ask_model()
    else:
        _record("", State.PREPARING, "Loading the model.")
        prepare_model.enqueue()
    for name in doubted:
        hooks.ask_model(name=name)
    hooks.embed()


def prepare() -> None:
    """Load the network's model on this thread."""
    with watched(network_name()):
        pass


@jobs.slow("runtime.prepare_model", queue="model", lease_seconds=3600)
def prepare_model() -> jobs.Commit:
    try:
        if model() is not None:
            prepare()
    except ModelError as error:
        fault = error
        return lambda: _give_up_for_now(fault)
    return lambda: None


def _give_up_for_now(error: ModelError) -> None:
    _record("", State.FAILED, str(error))
    prepare_model.enqueue_at(clock.after(seconds=60))


@write()
def take_turn(name: str) -> bool:
    """Whether to call a model that was callable. One that failed gets its second chance from one caller."""
    now = status(name)
    if now.state == State.FAILED and now.is_callable:
        Status.objects.filter(pk=now.pk).update(retry_at=clock.after(seconds=TURN_SECONDS))
        return True
    return now.state != State.FAILED


@dataclass
class Watch:
    """One use of a model, while others may be under way."""

    name: str
    began: Status
    works: bool | None = None
    """Whether it has shown that the model works. Unless this is set, ending without an error shows it."""
    holds_trial: bool = False

    @property
    def model(self) -> LanguageModel:
        return named(self.name)

    @property
    def is_second_chance(self) -> bool:
        return self.began.state == State.FAILED

    def begin_trial(self) -> bool:
        """False if another has begun one, or the model is resting."""
        now = status(self.name)
        self.holds_trial = now.is_callable and not now.is_on_trial
        if self.holds_trial:
            _record(self.name, State.READY, ON_TRIAL, wait=TURN_SECONDS)
        return self.holds_trial

    def is_overtaken(self, now: Status) -> bool:
        """Whether another call has put the model to rest since this one began."""
        return now.state in (State.BUSY, State.FAILED) and now.retry_at != self.began.retry_at


@contextmanager
def watched(name: str) -> Iterator[LanguageModel]:
    with watching(name) as watch:
        yield watch.model


@contextmanager
def watching(name: str) -> Iterator[Watch]:
    """The model is loaded. How the block ends becomes its status. Never use this inside a transaction."""

    def show(sentence: str) -> None:
        # Only the network's model is loaded by a job, for which calls wait; not for another process's copy.
        if _part(name) == "model" and status(name).state != State.READY:
            _record(name, State.PREPARING, sentence)

    watch = Watch(name, status(name))
    try:
        if not watch.model.url:
            with turns.aside(uses_database=True):
                watch.model.prepare(show)
        yield watch
    except NoFault:
        _record_end(watch, works=bool(watch.works))
        raise
    except ModelError as error:
        if name != "none":
            _record_fault(watch, error)
        raise
    _record_end(watch, works=watch.works is not False)


def _record_end(watch: Watch, *, works: bool) -> None:
    if status(watch.name).state == State.READY and not watch.holds_trial:
        return
    with write():
        now = status(watch.name)
        if watch.is_overtaken(now):
            if works and now.state == State.BUSY:  # it works, but must still have its rest
                Status.objects.filter(pk=now.pk).update(failures=0)
        elif works or watch.holds_trial or now.state == State.PREPARING:
            _record(watch.name, State.READY, watch.name)


@write()
def _record_fault(watch: Watch, error: ModelError) -> None:
    """Calls that were under way together fail together, and count as one."""
    before = status(watch.name)
    if error.retry and watch.is_overtaken(before):
        return
    failures = before.failures + 1
    wait = min(error.retry_after or 5 * 2 ** min(failures, 6), 3600) if error.retry else REST_SECONDS
    passing = error.retry and failures < PATIENCE and before.state != State.FAILED
    if not passing and before.state != State.FAILED:
        logger.warning("%s is not working. %s", watch.name, error)
    _record(watch.name, State.BUSY if passing else State.FAILED, str(error), failures=failures, wait=wait)


@write()
def _record(name: str, state: str, detail: str, *, failures: int = 0, wait: float | None = None) -> None:
    retry_at = None if wait is None else clock.after(seconds=wait)
    fields = {"state": state, "detail": detail, "failures": failures, "retry_at": retry_at, "at": clock.now()}
    Status.objects.update_or_create(fields, part=_part(name))
    emit("status")
