"""The network's model: one instance for the process, and its status for every process."""

from collections.abc import Sequence
from functools import cache

from django.conf import settings

from runtime import clock, jobs
from runtime.live.events import publish
from runtime.models import Status
from runtime.transactions import write

from .base import Completion, LanguageModel, ModelError, Request
from .choice import build_model

State = Status.State
NO_MODEL = "No language model is configured (WUNDERLAND_LLM is none)."
PATIENCE = 3
"""Passing faults in a row after which the model counts as not working."""
REST_SECONDS = 600
"""How long a model is left alone after a fault that waiting is unlikely to cure."""

_build = cache(build_model)


def model() -> LanguageModel | None:
    """Raises ModelError if the settings name no usable model."""
    return _build(
        settings.WUNDERLAND_LLM,
        base_url=settings.WUNDERLAND_LLM_BASE_URL,
        api_key=settings.WUNDERLAND_LLM_API_KEY,
    )


def required() -> LanguageModel:
    if (found := model()) is None:
        raise ModelError(NO_MODEL)
    return found


def status() -> Status:
    stored = Status.objects.filter(part="model").first()
    if stored is None and settings.WUNDERLAND_LLM == "none":
        return Status(part="model", state=State.OFF, detail=NO_MODEL)
    return stored or Status(part="model", state=State.PREPARING, detail="The model has not been started yet.")


def is_callable() -> bool:
    now = status()
    return now.state == State.READY or (now.retry_at is not None and now.retry_at <= clock.now())


@write()
def start() -> None:
    """Forget earlier faults and have a worker load the model. Raises ModelError for bad settings."""
    if model() is None:
        _record(State.OFF, NO_MODEL)
    else:
        _record(State.PREPARING, "Loading the model.")
        jobs.enqueue("runtime.prepare_model")
        jobs.enqueue("society.embed")


@jobs.slow("runtime.prepare_model", queue="model", lease_seconds=3600)
def _prepare() -> jobs.Commit:
    try:
        complete([])
    except ModelError as error:
        fault = error
        return lambda: _give_up_for_now(fault)
    return lambda: None


def _give_up_for_now(error: ModelError) -> None:
    if model() is not None:
        _record(State.FAILED, str(error))
        jobs.enqueue("runtime.prepare_model", at=clock.after(seconds=60))


def complete(requests: Sequence[Request]) -> list[Completion]:
    """Call the model and keep its status true. Never call this inside a transaction."""
    writer = required()
    try:
        writer.prepare(lambda sentence: _record(State.PREPARING, sentence))
        completions = writer.complete(requests) if requests else []
    except ModelError as error:
        _record_fault(error)
        raise
    if status().state != State.READY:
        _record(State.READY, writer.name)
    return completions


def _record_fault(error: ModelError) -> None:
    failures = status().failures + 1
    wait = min(error.retry_after or 5 * 2 ** min(failures, 6), 3600) if error.retry else REST_SECONDS
    state = State.BUSY if error.retry and failures < PATIENCE else State.FAILED
    _record(state, str(error), failures=failures, wait=wait)


@write()
def _record(state: str, detail: str, *, failures: int = 0, wait: float | None = None) -> None:
    retry_at = None if wait is None else clock.after(seconds=wait)
    Status(part="model", state=state, detail=detail, failures=failures, retry_at=retry_at).save()
    publish("status")
