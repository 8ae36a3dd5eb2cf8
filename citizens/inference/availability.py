"""Who could write now, given how each model is doing and what is left of the budgets."""

from collections.abc import Iterable
from functools import cache, cached_property

from django.db.models import Min

from accounts.queries import staff_ids
from citizens.models import Citizen, Seed
from runtime import sealing
from runtime.llm import current, prices
from runtime.llm.base import ModelError
from runtime.models import AllowedModel, Network, Status
from runtime.refusals import Refusal

from . import budgets
from .hierarchy import Hierarchy, resolve

State = Status.State
ORDINARY_WORST_CASE = (8000, 2048)
"""The tokens that a draft may reserve. A budget with less left than that counts as spent."""
NOT_WORKING = "The language model is not working"


class Availability:
    """One reading, good for any number of seeds. A seed of None has the network's models and no owner."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self._allowed = {row.name: row for row in AllowedModel.objects.all()}
        self.names = list(dict.fromkeys([current.network_name(), *self._allowed]))
        self.status = cache(current.status)
        self.shortfall = cache(self._shortfall)
        self._spent_on = cache(budgets.spent_on)

    def hierarchy(self, seed: Seed | None) -> Hierarchy:
        return resolve(seed.inference_hierarchy if seed else {}, self.network, self.names)

    def writers(self, seed: Seed | None) -> list[str]:
        """The models that may be called for it now, in order."""
        owner = seed.owner_id if seed else None
        return [name for name in self.hierarchy(seed).writers if self.may_call(name, owner)]

    def takes_wishes(self, seed: Seed) -> bool:
        """While its model is on trial, more drafts would only be more to pay for."""
        return any(not self.status(name).is_on_trial for name in self.writers(seed)[:1])

    def may_call(self, name: str, owner: int | None) -> bool:
        return not self._stoppage and self.status(name).is_callable and not self.shortfall(name, owner)

    def worth_waiting(self, models: Iterable[str], owner: int | None) -> bool:
        """Whether none can be called now, for a cause that may pass: a pause, loading, a rest or a fault."""
        states = [self.status(name) for name in models if not self.shortfall(name, owner)]
        passing = bool(states) and not self._stoppage and not any(each.is_callable for each in states)
        return self.network.paused or passing

    def worth_waiting_for(self, seed: Seed) -> bool:
        return self.worth_waiting(self.hierarchy(seed).writers, seed.owner_id)

    def hindrance(self, seed: Seed | None) -> str:
        """Why no model will write for it soon, as sentences for anyone; nothing if one will."""
        if self._stoppage:
            return self._stoppage
        owner = seed.owner_id if seed else None
        working = [name for name in self.hierarchy(seed).writers if self.status(name).state != State.FAILED]
        shortfalls = [self.shortfall(name, owner) for name in working]
        if not all(shortfalls):
            return ""
        return shortfalls[0] if shortfalls else f"{NOT_WORKING}."

    def stops(self, seed: Seed) -> str:
        """Its hindrance, unless a model that failed is due another try."""
        return "" if self.network.wordless or self.writers(seed) else self.hindrance(seed)

    def hindrance_to_all(self) -> str:
        if self.network.wordless:
            return ""
        hindrances = [self.hindrance(seed) for seed in kinds_of_seed()] or [self.hindrance(None)]
        return hindrances[0] if all(hindrances) else ""

    def spent_budget(self, owner: int | None) -> str:
        """Why a budget keeps one of the models from being called; nothing if none does."""
        return next(filter(None, (self.shortfall(name, owner) for name in self.names)), "")

    def tariff(self, name: str) -> prices.Tariff | None:
        try:
            return prices.tariff(current.named(name), self._allowed.get(name))
        except ModelError:
            return None

    def _shortfall(self, name: str, owner: int | None, drafts: int = 1) -> str:
        try:
            model = current.named(name)
        except ModelError:
            return ""  # calling it will say what is wrong
        tariff = prices.tariff(model, self._allowed.get(name))
        read, written = ORDINARY_WORST_CASE
        worst = budgets.spend_of(tariff, drafts * read, drafts * written)
        if not any(worst):
            return ""
        limited = None if owner is None or owner in self._staff else owner
        return budgets.shortfall(self.network, limited, self._spent_on(budgets.day_for(model, tariff)), worst)

    @cached_property
    def _staff(self) -> set[int]:
        return staff_ids()

    @cached_property
    def _stoppage(self) -> str:
        """Why no model at all is called."""
        if self.status(self.names[0]).state == State.OFF:
            return current.NO_MODEL
        return "" if sealing.key_fits() else sealing.LOST_KEY


def anyone_can_write(network: Network) -> bool:
    if network.wordless:
        return True
    availability = Availability(network)
    return bool(availability.writers(None)) or (
        len(availability.names) > 1 and any(map(availability.writers, kinds_of_seed()))
    )


def kinds_of_seed() -> Iterable[Seed]:
    """Of the active citizens' seeds, one for each owner and choice of models."""
    active = Seed.objects.filter(citizen__state=Citizen.State.ACTIVE, citizen__outside=False)
    firsts = active.values("owner", "inference_hierarchy").annotate(first=Min("id")).values("first")
    return Seed.objects.filter(pk__in=firsts).order_by("id")


def refusal_for(hindrance: str, consequence: str) -> Refusal:
    if hindrance.endswith(budgets.RENEWAL):
        return Refusal("budget_spent", hindrance, status=503)
    if hindrance == sealing.LOST_KEY:
        return Refusal("no_model", hindrance, status=503)
    return Refusal("no_model", f"No language model is working, so {consequence}.", status=503)
