"""Routes for signals and news."""

import re
from typing import Any, Literal

from ninja import Query, Router
from pydantic import Field

from accounts.bearer import PublicRequest, UserRequest, public, token_required
from feed.actions import signals
from feed.payments import queries as payments
from feed.payments.actions import pay_with_credits, request_payment
from feed.queries import stimuli
from feed.records import Payment, Stimulus, Tier
from runtime.api.shapes import IDEMPOTENCY_KEY, Body, Page, Paging
from runtime.refusals import Refusal
from runtime.validation import InvalidField
from society.life.records import Story

router = Router(tags=["Signals and news"])

_PRICES = ", ".join(f"{name} ({tier.price} credits)" for name, tier in signals.TIERS.items())


class StimulusFilter(Paging):
    kind: Literal["news", "signal"] | None = None
    mine: bool = Field(False, description="Only the signals that the caller sent; needs a token.")


class NewSignal(Body):
    text: str | None = Field(None, description="Up to 2,000 characters. Give this or `url`.")
    url: str | None = Field(None, description="A public web page for citizens to read.")
    tier: Tier = Field("normal", description=_PRICES)
    private: bool = False
    anonymous: bool = False

    def content(self) -> str:
        if self.url is None and self.text is not None:
            return self.text
        if self.url is None or self.text:
            raise Refusal("invalid", "Give either text or url.")
        if not re.fullmatch(r"(?i)https?://\S+", self.url.strip()):
            raise InvalidField("url", "give an address that starts with http or https.")
        return self.url

    def options(self) -> dict[str, Any]:
        return self.model_dump(include={"tier", "private", "anonymous"})


@router.post("signals", response={201: Story})
def send_signal(request: UserRequest, body: NewSignal, key: str = IDEMPOTENCY_KEY) -> Story:
    """Charges the tier's price and looks for citizens to answer. An unanswered signal is refunded."""
    sent = signals.send_signal(request.auth, body.content(), **body.options(), idempotency_key=key)
    return Story.of(stimuli.by_id(sent.pk, request.auth), request.auth)


@router.get("stimuli", response=Page[Stimulus], auth=public)
def list_stimuli(request: PublicRequest, wanted: Query[StimulusFilter]) -> Page[Stimulus]:
    """News and signals. A token adds the private signals that its user may see."""
    found = stimuli.sent_by(token_required(request)) if wanted.mine else stimuli.visible_to(request.auth)
    found = found.filter(kind=wanted.kind) if wanted.kind else found
    return wanted.page(found, lambda stimulus: Stimulus.of(stimulus, request.auth))


@router.get("stimuli/{int:stimulus_id}", response=Story, auth=public)
def get_stimulus(request: PublicRequest, stimulus_id: int) -> Story:
    """With its responses, who it reached, and for a signal its state and any refund."""
    return Story.of(stimuli.by_id(stimulus_id, request.auth), request.auth)


@router.post("payments", response={201: Payment})
def create_payment(request: UserRequest, body: NewSignal, key: str = IDEMPOTENCY_KEY) -> Payment:
    """A signal that is released once its `pay_link` is paid in SOL. A refund is in credits."""
    asked = request_payment(request.auth, body.content(), **body.options(), idempotency_key=key)
    return get_payment(request, asked.pk)


@router.get("payments", response=Page[Payment])
def list_payments(request: UserRequest, paging: Query[Paging]) -> Page[Payment]:
    """The caller's."""
    return paging.page(payments.asked_of(request.auth), Payment.of)


@router.get("payments/{int:payment_id}", response=Payment)
def get_payment(request: UserRequest, payment_id: int) -> Payment:
    """With the transfers that named it, and what came of each."""
    return Payment.of(payments.by_id(payment_id, request.auth))


@router.post("payments/{int:payment_id}/use-credits", response=Payment)
def pay_in_credits(request: UserRequest, payment_id: int) -> Payment:
    """Releases its signal for credits, as after a transfer that was late or too small."""
    pay_with_credits(payments.by_id(payment_id, request.auth), by=request.auth)
    return get_payment(request, payment_id)
