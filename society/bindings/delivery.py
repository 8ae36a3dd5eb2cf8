"""Queuing messages for a binding."""

from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import clean_text
from society.models.bindings import Binding, Delivery

MAX_MESSAGE_LENGTH = 2000


@write()
def send_message(binding: Binding, text: str) -> Delivery:
    """Queue one delivery. Refused unless `binding.can_deliver`."""
    text = clean_text("text", text, MAX_MESSAGE_LENGTH)
    if not binding.is_active:
        raise Refusal("binding_inactive", "That binding is switched off.", status=409)
    if not binding.has_destination:
        raise Refusal("no_destination", "That binding has no destination, so it cannot deliver.", status=409)
    return binding.deliveries.create(kind=Delivery.Kind.MESSAGE, text=text)
