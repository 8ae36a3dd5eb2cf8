"""Each binding's queue. Its messages leave in order, so one that is waiting to retry holds back the rest."""

from datetime import timedelta
from functools import partial

from django.db.models import F, QuerySet

from accounts import throttle
from accounts.access import require_owner
from accounts.models import User
from feed.models import Post
from runtime import clock, jobs
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import clean_text
from society.models.bindings import MAX_MESSAGE_LENGTH, Binding, ChatTurn, Delivery

from . import platforms, sending
from .faults import Undelivered

Kind, State = Delivery.Kind, Delivery.State

MESSAGES_PER_HOUR = 60
"""Tests and messages together, for all of an owner's bindings."""
PAUSES = (30, 120, 600, 3600, 4 * 3600)
"""The seconds before each further try."""
PATIENCE = timedelta(days=1)
LEASE_SECONDS = 120
CUT_SHORT = "Sending it was cut short. It may have arrived, so it is not sent again."
TEST_TEXT = "If you can read this, the binding works."


@write()
def send_message(binding: Binding, text: str) -> Delivery:
    """Queue one delivery. Refused unless `binding.can_deliver`."""
    text = clean_text("text", text, MAX_MESSAGE_LENGTH)
    if not binding.is_active:
        raise Refusal("binding_inactive", "That binding is switched off.", status=409)
    return _queue_text(binding, Kind.MESSAGE, text)


@write()
def send_test(binding: Binding, *, by: User) -> Delivery:
    """It goes ahead of the queue, is tried once, and works while the binding is switched off."""
    require_owner(by, binding.seed.owner_id)
    return _queue_text(binding, Kind.TEST, TEST_TEXT)


def _queue_text(binding: Binding, kind: str, text: str) -> Delivery:
    if binding.is_webchat:
        raise Refusal("no_destination", "A webchat only answers those who write to it.", status=409)
    if not binding.has_destination:
        raise Refusal("no_destination", "That binding has no destination, so it cannot deliver.", status=409)
    owner = str(binding.seed.owner_id)
    rule = f"An owner's bindings take {MESSAGES_PER_HOUR} tests and messages an hour"
    throttle.count("deliveries", owner, limit=MESSAGES_PER_HOUR, rule=rule, code="delivery_rate_limit")
    deliver.enqueue(binding=binding.pk)
    return binding.deliveries.create(kind=kind, text=text)


def send_answer(turn: ChatTurn) -> None:
    """Or the reason that there is none. Use within a `write()`."""
    if turn.binding and turn.binding.can_deliver:
        turn.binding.deliveries.create(kind=Kind.ANSWER, turn=turn, text=turn.answer or turn.error)
        deliver.enqueue(binding=turn.binding.pk)


@jobs.quick("society.share_post")
def share_post(*, post: int) -> None:
    seed = Post.public().filter(pk=post).values("author__seed")
    for binding in Binding.objects.filter(seed__in=seed, is_active=True).exclude(sealed_destination=""):
        binding.deliveries.create(kind=Kind.POST, post_id=post)
        deliver.enqueue(binding=binding.pk)


def queued(binding: int) -> QuerySet[Delivery]:
    return Delivery.objects.filter(binding=binding, state=State.QUEUED)


def is_sending(binding: int) -> bool:
    """Whether something is on its way now, and not waiting for a retry."""
    head = _head(queued(binding))
    return head is not None and not head.error


def _head(waiting: QuerySet[Delivery]) -> Delivery | None:
    return waiting.filter(kind=Kind.TEST).order_by("id").first() or waiting.order_by("id").first()


def resume(binding: int) -> None:
    """End the pause after a failure. One with no error is either untried or being sent now."""
    queued(binding).exclude(error="").update(next_try_at=clock.now())
    if queued(binding).exists():
        deliver.enqueue(binding=binding)


@jobs.slow("society.deliver", queue="network", lease_seconds=LEASE_SECONDS)
def deliver(*, binding: int) -> jobs.Commit:
    delivery = _claim(binding)
    if delivery is None:
        return lambda: None
    try:
        sending.send(delivery)
    except Undelivered as fault:
        return partial(_note_failure, delivery, fault)
    return partial(_note_success, delivery)


@write()
def _claim(binding: int) -> Delivery | None:
    """Two workers may hold a job for the same binding, so the delivery has a lease of its own."""
    waiting = queued(binding).select_related("binding__seed", "binding__vouched_by", "post", "turn")
    waiting.filter(post__hidden=True).update(state=State.CANCELLED, error="The post was hidden.")
    stale = waiting.filter(created_at__lt=clock.now() - PATIENCE)
    stale.update(state=State.FAILED, error="It could not be delivered within a day.")
    delivery = _head(waiting)
    if delivery is None:
        return None
    if delivery.next_try_at > clock.now():
        deliver.enqueue_at(delivery.next_try_at, binding=binding)
        return None
    if delivery.tries and not delivery.error and _cannot_be_repeated(delivery):
        waiting.filter(pk=delivery.pk).update(state=State.FAILED, error=CUT_SHORT)
        return _claim(binding)
    lease = clock.after(seconds=LEASE_SECONDS)
    waiting.filter(pk=delivery.pk).update(tries=F("tries") + 1, next_try_at=lease, error="")
    delivery.tries += 1
    return delivery


def _cannot_be_repeated(delivery: Delivery) -> bool:
    """Only a webhook's receiver and Matrix can drop a repeat, and a person should not be answered twice."""
    platform = platforms.named(delivery.binding.platform)
    return delivery.kind == Kind.ANSWER and not platform.is_webhook and platform.name != "matrix"


def _note_success(delivery: Delivery) -> None:
    Delivery.objects.filter(pk=delivery.pk).update(state=State.SENT, error="")
    _note_on_binding(delivery, last_error="", last_error_at=None, last_delivered_at=clock.now())
    resume(delivery.binding_id)


def _note_failure(delivery: Delivery, fault: Undelivered) -> None:
    row = queued(delivery.binding_id).filter(pk=delivery.pk)
    again = fault.passing and not (fault.may_have_arrived and _cannot_be_repeated(delivery))
    if again and delivery.kind != Kind.TEST and delivery.tries <= len(PAUSES):
        pause = max(PAUSES[delivery.tries - 1], min(fault.wait, PAUSES[-1]))
        row.update(error=str(fault), next_try_at=clock.after(seconds=pause))
    else:
        row.update(error=str(fault), state=State.FAILED)
    _note_on_binding(delivery, last_error=str(fault), last_error_at=clock.now())
    deliver.enqueue(binding=delivery.binding_id)


def _note_on_binding(delivery: Delivery, **outcome: object) -> None:
    """What became of a try says nothing about a destination that was set meanwhile."""
    binding = delivery.binding
    same = Binding.objects.filter(pk=binding.pk, sealed_destination=binding.sealed_destination)
    same.update(sealed_session=binding.sealed_session, **outcome)
