"""A seed's bindings, and its webchat."""

from collections.abc import Iterator

from citizens.models import Seed
from society.bindings import actions, chat, delivery, queries
from society.bindings.records import Binding, ChatTurn, Delivery
from society.models import bindings as models

from .caller import Part, SeedRef
from .paging import iterate

BindingRef = Binding | int


class Bindings(Part):
    def of(self, seed: SeedRef) -> list[Binding]:
        return [Binding.of(row) for row in self._caller.seed(seed).bindings.order_by("id")]

    def get(self, binding: BindingRef) -> Binding:
        return Binding.of(self._row(binding))

    def add(
        self,
        seed: SeedRef,
        platform: str,
        channel_id: str,
        *,
        destination: str = "",
        is_active: bool = True,
        daily_messages: int | None = None,
        listens: bool | None = None,
    ) -> Binding:
        """A webhook's `signing_secret` is in this record only."""
        added = actions.add(
            self._caller.seed(seed),
            by=self._caller.user,
            platform=platform,
            channel_id=channel_id,
            destination=destination,
            is_active=is_active,
            daily_messages=daily_messages,
            listens=listens,
        )
        return Binding.of(*added)

    def update(
        self,
        binding: BindingRef,
        *,
        destination: str | None = None,
        is_active: bool | None = None,
        daily_messages: int | None = None,
        listens: bool | None = None,
    ) -> Binding:
        row, user = self._row(binding), self._caller.user
        actions.change(
            row,
            by=user,
            destination=destination,
            is_active=is_active,
            daily_messages=daily_messages,
            listens=listens,
        )
        return Binding.of(row)

    def remove(self, binding: BindingRef) -> None:
        actions.unbind(self._row(binding), by=self._caller.user)

    def new_signing_secret(self, binding: BindingRef) -> str:
        return actions.new_signing_secret(self._row(binding), by=self._caller.user)

    def test(self, binding: BindingRef) -> Delivery:
        """Queues a test message, which is sent when the network next runs."""
        return Delivery.of(delivery.send_test(self._row(binding), by=self._caller.user))

    def deliveries(self, binding: BindingRef) -> Iterator[Delivery]:
        return iterate(queries.deliveries_of(self._row(binding)), Delivery.of)

    def say(self, seed: SeedRef, text: str) -> ChatTurn:
        """In any open webchat. It is answered when the network next runs."""
        return ChatTurn.of(chat.say(self._host(seed), self._caller.user, text))

    def conversation(self, seed: SeedRef) -> Iterator[ChatTurn]:
        return iterate(chat.conversation(self._host(seed), self._caller.user), ChatTurn.of)

    def erase_conversation(self, seed: SeedRef) -> int:
        return chat.erase(self._host(seed), self._caller.user)

    def _row(self, binding: BindingRef) -> models.Binding:
        return queries.owned_binding(binding if isinstance(binding, int) else binding.id, self._caller.user)

    def _host(self, seed: SeedRef) -> Seed:
        return chat.seed_for(seed if isinstance(seed, str) else seed.seed_id, self._caller.user)
