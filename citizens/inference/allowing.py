"""The admin's list of models, and testing one."""

from contextlib import suppress
from decimal import Decimal
from functools import partial

from accounts.access import require_staff
from accounts.models import User
from runtime import jobs
from runtime.live.events import emit
from runtime.llm import current
from runtime.llm.base import ModelError
from runtime.models import AllowedModel, Network, Status
from runtime.refusals import Refusal, not_found
from runtime.transactions import write
from runtime.validation import InvalidField, clean_text, save_valid

from . import health
from .availability import Availability, refusal_for
from .hierarchy import allowed_names

Price = Decimal | float | str | None


@write()
def allow_model(
    name: str, *, by: User, prompt_price: Price = None, completion_price: Price = None
) -> AllowedModel:
    """Let owners choose a model, or set the prices of one that they already may."""
    require_staff(by)
    try:
        name = current.named(clean_text("name", name, 200)).name
    except ModelError as error:
        raise InvalidField("name", str(error)) from error
    if (prompt_price is None) != (completion_price is None):
        missing = "prompt_price" if prompt_price is None else "completion_price"
        raise InvalidField(missing, "give both prices, or neither.")
    row = AllowedModel.objects.filter(name=name).first() or AllowedModel(name=name)
    # As text, because the float 0.1 has more decimal places than a price may.
    for field, price in (("prompt_price", prompt_price), ("completion_price", completion_price)):
        setattr(row, field, None if price is None else str(price))
    save_valid(row)
    emit("status")
    return row


@write()
def disallow_model(name: str, *, by: User) -> None:
    """Seeds that chose it go back to the network's models."""
    require_staff(by)
    network = Network.current()
    has_role = name in (network.router_model, network.auditor_model, *network.fallback_models)
    if has_role and name != current.network_name():
        raise Refusal(
            "model_in_use", "The network's settings name this model; change them first.", status=409
        )
    if not AllowedModel.objects.filter(name=clean_text("name", name, 200)).delete()[0]:
        raise not_found("model")
    emit("status")


def try_model(name: str, *, by: User) -> str:
    """What it drafts in a trial, which is charged to the network and sets the model's status."""
    require_staff(by)
    if name not in allowed_names():
        raise not_found("model")
    try:
        with current.watched(name) as model:
            return health.try_out(model)
    except ModelError as error:
        raise Refusal("model_failed", str(error), status=503) from error


@write()
def retry_model(*, by: User) -> None:
    """Have a worker load and test the network's model. Its fault stands until it has answered."""
    require_staff(by)
    try:
        name = current.named(current.network_name()).name
    except ModelError as error:
        raise Refusal("model_failed", str(error), status=503) from error
    if shortfall := Availability(Network.current()).shortfall(name, None):
        raise refusal_for(shortfall, "it cannot be tried")
    ask_again.enqueue()


@jobs.slow("citizens.ask_model_again", queue="model", lease_seconds=3600)
def ask_again(*, name: str = "") -> jobs.Commit:
    if name in ("", *allowed_names()):
        with suppress(ModelError), current.watched(name or current.network_name()) as model:
            health.try_out(model)  # the status says why it failed
        if (status := current.status(name)).state == Status.State.BUSY and status.retry_at:
            return partial(ask_again.enqueue_at, status.retry_at, name=name)
    return lambda: None
