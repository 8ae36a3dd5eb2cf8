"""Models and their cost."""

from collections.abc import Iterator

from citizens.inference import allowing, costs
from citizens.inference.allowing import Price
from citizens.inference.availability import Availability
from citizens.inference.records import Call, Costs, LanguageModel

from .caller import Part
from .paging import iterate


class Models(Part):
    def all(self) -> list[LanguageModel]:
        return LanguageModel.all(Availability(self._caller.network), self._caller.user)

    def allow(
        self, name: str, *, prompt_price: Price = None, completion_price: Price = None
    ) -> LanguageModel:
        """Prices are dollars for a million tokens."""
        user = self._caller.user
        row = allowing.allow_model(
            name, by=user, prompt_price=prompt_price, completion_price=completion_price
        )
        return LanguageModel.of(row.name, Availability(self._caller.network), user)

    def disallow(self, name: str) -> None:
        allowing.disallow_model(name, by=self._caller.user)

    def test(self, name: str) -> str:
        return allowing.try_model(name, by=self._caller.user)

    def costs(self) -> Costs:
        return Costs.of(self._caller.user, self._caller.network)

    def calls(self) -> Iterator[Call]:
        user = self._caller.user
        return iterate(costs.calls_seen_by(user), lambda call: Call.of(call, user))
