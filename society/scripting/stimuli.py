"""`network.stimuli`, and `network.sources`, where the news among them comes from."""

from collections.abc import Iterator, Sequence
from typing import TypedDict, Unpack

from feed import models
from feed.actions import news, signals
from feed.payments import queries as payments
from feed.payments.actions import request_payment
from feed.queries import sources, stimuli
from feed.records import Payment, Source, Stimulus
from runtime.validation import InvalidField
from society.life.records import Story

from .caller import Part
from .paging import iterate


class Stimuli(Part):
    def all(self, *, kind: str | None = None, mine: bool = False) -> Iterator[Stimulus]:
        if kind is not None and kind not in models.Stimulus.Kind.values:
            raise InvalidField("kind", "choose news or signal.")
        user = self._caller.user
        found = stimuli.sent_by(user) if mine else stimuli.visible_to(user)
        return iterate(found.filter(kind=kind) if kind else found, lambda row: Stimulus.of(row, user))

    def get(self, stimulus: Stimulus | int) -> Story:
        user = self._caller.user
        return Story.of(stimuli.by_id(stimulus if isinstance(stimulus, int) else stimulus.id, user), user)

    def send_signal(
        self,
        text: str,
        *,
        tier: str = "normal",
        private: bool = False,
        anonymous: bool = False,
        idempotency_key: str = "",
    ) -> Story:
        """A text that is one URL has its page read."""
        sent = signals.send_signal(
            self._caller.user,
            text,
            tier=tier,
            private=private,
            anonymous=anonymous,
            idempotency_key=idempotency_key,
        )
        return self.get(sent.pk)

    def request_payment(
        self, text: str, *, tier: str = "normal", private: bool = False, anonymous: bool = False
    ) -> Payment:
        """A signal that is released once its `pay_link` is paid in SOL."""
        asked = request_payment(self._caller.user, text, tier=tier, private=private, anonymous=anonymous)
        return self.payment(asked.pk)

    def payment(self, payment: Payment | int) -> Payment:
        return Payment.of(
            payments.by_id(payment if isinstance(payment, int) else payment.id, self._caller.user)
        )


class SourceChanges(TypedDict, total=False):
    name: str
    url: str
    categories: Sequence[str]
    is_active: bool
    interval_minutes: int


class Sources(Part):
    def all(self) -> Iterator[Source]:
        return iterate(sources.sources(self._caller.user), Source.of, "id")

    def add(
        self, name: str, url: str, *, categories: Sequence[str] = (), interval_minutes: int = 30
    ) -> Source:
        user = self._caller.user
        return Source.of(
            news.add_source(name, url, by=user, categories=categories, interval_minutes=interval_minutes)
        )

    def update(self, source: Source | int, **changes: Unpack[SourceChanges]) -> Source:
        return Source.of(news.update_source(self._row(source), by=self._caller.user, **changes))

    def remove(self, source: Source | int) -> None:
        news.remove_source(self._row(source), by=self._caller.user)

    def poll_soon(self, source: Source | int) -> None:
        news.poll_soon(self._row(source), by=self._caller.user)

    def _row(self, source: Source | int) -> models.Source:
        return sources.by_id(source if isinstance(source, int) else source.id, self._caller.user)
