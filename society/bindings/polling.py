"""Asking Telegram for messages. Each long poll has a thread of its own, so that no worker is kept waiting."""

import logging
import threading
from contextlib import suppress
from datetime import datetime

from django.db import connection
from django.db.models import QuerySet

from runtime import clock, jobs
from runtime.refusals import Refusal
from runtime.sealing import unseal
from runtime.transactions import write
from society.models.bindings import Binding

from . import listening, telegram
from .faults import Undelivered

logger = logging.getLogger(__name__)

LEASE_SECONDS = telegram.POLL_SECONDS + 15
REST_SECONDS = 30
AT_ONCE = 50
_DEAF = "It cannot listen. "


def due() -> QuerySet[Binding]:
    return Binding.objects.filter(poll_at__lte=clock.now())


@jobs.slow("society.poll_bots", queue="network", lease_seconds=30, at_once=1)
def poll_bots() -> jobs.Commit:
    with write():
        claimed, lease = (
            list(due().select_related("seed__owner")[:AT_ONCE]),
            clock.after(seconds=LEASE_SECONDS),
        )
        Binding.objects.filter(pk__in=[each.pk for each in claimed]).update(poll_at=lease)
    for binding in () if clock.is_virtual() else claimed:
        threading.Thread(target=_on_its_thread, args=[binding, lease], name="telegram", daemon=True).start()
    return lambda: None


def _on_its_thread(binding: Binding, lease: datetime) -> None:
    try:
        poll(binding, lease)
    except Exception as error:  # its lease lapses, and it is tried again
        logger.warning("Binding %d could not be polled: %s", binding.pk, type(error).__name__)
    finally:
        connection.close()


def poll(binding: Binding, lease: datetime) -> None:
    """Messages are stored before they are confirmed, and one that comes again is known by its id."""
    mine = Binding.objects.filter(pk=binding.pk, poll_at=lease, sealed_destination=binding.sealed_destination)
    try:
        messages, offset = telegram.Bot.at(unseal(binding.sealed_destination)).updates(binding.poll_offset)
    except (Undelivered, Refusal) as fault:
        again = clock.after(seconds=max(REST_SECONDS, getattr(fault, "wait", 0)))
        with write():
            mine.update(poll_at=again, last_error=f"{_DEAF}{fault}", last_error_at=clock.now())
        return
    if (now := mine.select_related("seed__owner").first()) is None or now.listens_since is None:
        return
    for heard in messages:
        if heard.date >= int(now.listens_since.timestamp()):
            with suppress(Refusal):  # too many: a notice for each would be a flood too
                listening.hear(now, heard.message, heard.sender, heard.text, telling=True)
    with write():
        mine.filter(last_error__startswith=_DEAF).update(last_error="", last_error_at=None)
        mine.update(poll_at=clock.now(), poll_offset=offset)
