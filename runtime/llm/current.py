"""The network's model and the others that the admin allows, and their status for every process."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings

from runtime import clock, hooks, jobs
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
def start() -> None:
    """Forget earlier faults and have a worker load the model. Raises ModelError for bad settings."""
    Status.objects.filter(part__startswith="model:").delete()
    if model() is None:
        _record("", State.OFF, NO_MODEL)
    else:
        _record("", State.PREPARING, "Loading the model.")
        prepare_model.enqueue()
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


@contextmanager
def watched(name: str) -> Iterator[LanguageModel]:
    """The model, loaded. How the block ends becomes its status. Never use this inside a transaction."""

    def show(sentence: str) -> None:
        # Only the network's model is loaded by a job, for which calls wait; not for another process's copy.
        if _part(name) == "model" and status(name).state != State.READY:
            _record(name, State.PREPARING, sentence)

    try:
        loaded = named(name)
        loaded.prepare(show)
        yield loaded
    except NoFault:
        if status(name).state == State.PREPARING:
            _record(name, State.READY, name)
        raise
    except ModelError as error:
        if name != "none":
            _record_fault(name, error)
        raise
    if status(name).state != State.READY:
        _record(name, State.READY, name)


def _record_fault(name: str, error: ModelError) -> None:
    before = status(name)
    failures = before.failures + 1
    wait = min(error.retry_after or 5 * 2 ** min(failures, 6), 3600) if error.retry else REST_SECONDS
    state = State.BUSY if error.retry and failures < PATIENCE else State.FAILED
    if state == State.FAILED != before.state:
        logger.warning("%s is not working. %s", name, error)
    _record(name, state, str(error), failures=failures, wait=wait)


@write()
def _record(name: str, state: str, detail: str, *, failures: int = 0, wait: float | None = None) -> None:
    retry_at = None if wait is None else clock.after(seconds=wait)
    Status(part=_part(name), state=state, detail=detail, failures=failures, retry_at=retry_at).save()
    emit("status")
