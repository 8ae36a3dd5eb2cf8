"""Taking in what a person said to a seed on another platform, under the limits of web chat."""

import hmac
from collections.abc import Mapping

from runtime import clock
from runtime.refusals import Refusal
from runtime.sealing import unseal
from runtime.transactions import write
from runtime.validation import clean_text, storable
from society.models.bindings import Binding, ChatTurn

from . import chat, webhook

TOLERANCE_SECONDS = 300


def signed_for(binding_id: int, headers: Mapping[str, str], body: bytes) -> tuple[Binding, str]:
    """The binding, and the message's id, if the headers are as Standard Webhooks has them."""
    key, stamp, given = (headers.get(f"webhook-{name}", "") for name in ("id", "timestamp", "signature"))
    binding = Binding.objects.select_related("seed__owner").filter(pk=binding_id).first()
    fresh = (
        stamp.isdecimal()
        and len(stamp) < 12
        and abs(int(stamp) - clock.real_now().timestamp()) <= TOLERANCE_SECONDS
    )
    if binding and binding.sealed_signing_secret and key and fresh:
        right = webhook.signature(unseal(binding.sealed_signing_secret), key, int(stamp), body).encode()
        if any(hmac.compare_digest(right, each.encode()) for each in given.split()):
            return binding, key
    message = "Send webhook-id, webhook-timestamp and webhook-signature, signed within the last five minutes."
    raise Refusal("bad_signature", message, status=401)


def hear(binding: Binding, message: str, sender: str, text: str, *, telling: bool = False) -> ChatTurn:
    """A message that was heard before gets its turn as it stands.

    With `telling`, the sender can see no refusal, so one that is not for the pace is sent as the answer.
    """
    message, sender = clean_text("webhook-id", message, 200), clean_text("sender", sender, 200)
    objection = chat.objection_to(binding.seed, storable(text)[: chat.MAX_LENGTH])
    with write():
        if earlier := binding.turns.filter(message=message).first():
            return earlier
        if not chat.is_listening(binding):
            raise Refusal("chat_closed", "This binding does not listen.", status=409)
        turns = binding.turns.all()
        chat.require_pace(f"{binding.pk} {sender}", turns.filter(sender=sender), turns, binding)
        turn = binding.turns.create(seed=binding.seed, sender=sender, message=message)
        try:
            turn.text = clean_text("text", text, chat.MAX_LENGTH)
            chat.require_harmless(objection)
            chat.require_a_model(binding.seed)
        except Refusal as refusal:
            if not telling:
                raise
            chat.end(turn.pk, state=ChatTurn.State.FAILED, error=refusal.message)
        else:
            turn.save(update_fields=["text"])
            chat.answer_chat.enqueue(turn=turn.pk)
    return turn
