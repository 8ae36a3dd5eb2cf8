"""Looking for transfers. A reference is watched for good, less often as it ages, so late money is found."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from time import monotonic

from django.conf import settings
from django.db.models import QuerySet

from feed.models import Payment
from runtime import clock, jobs
from runtime.live.events import emit
from runtime.solana import health, node

from .actions import receive
from .shares import Share, share_of

PAYMENTS_AT_ONCE = 10
TRANSACTIONS_AT_ONCE = 20
"""For each payment. Anyone can mention a reference, and a flood must not hold up other payments."""
RUN_SECONDS = 30
QUICKEST = timedelta(seconds=3)
AFTER_A_FAULT = timedelta(minutes=5)


def due() -> QuerySet[Payment]:
    """With the treasury unset, earlier requests are still followed while there is a node to ask."""
    if not settings.SOLANA_RPC_URL or not health.status("payments").is_callable:
        return Payment.objects.none()
    return Payment.objects.filter(check_at__lte=clock.now())


def _next_check(payment: Payment) -> datetime:
    age = clock.now() - payment.created_at
    wait = max(QUICKEST, age / 60 if payment.state == "waiting" else age / 4 + QUICKEST * 20)
    return clock.now() + (min(wait, AFTER_A_FAULT) if payment.fault else wait)


class _Search:
    """What one run finds. Whatever was found before a fault is kept."""

    def __init__(self) -> None:
        self.found: list[tuple[Payment, str, Share]] = []
        self.checked: list[Payment] = []
        self.fault: node.NodeError | None = None
        self.cluster = ""
        self._deadline = monotonic() + RUN_SECONDS

    def run(self) -> None:
        try:
            self.cluster = node.cluster()
            for payment in due().order_by("check_at")[:PAYMENTS_AT_ONCE]:
                if monotonic() > self._deadline:
                    break
                # To the back of the queue first, so that one which always fails holds up no other.
                payment.check_at, payment.fault = clock.now() + QUICKEST, ""
                self.checked.append(payment)
                if self._examine(payment):
                    payment.check_at = _next_check(payment)
        except node.NodeError as error:
            self.fault = error

    def _examine(self, payment: Payment) -> bool:
        """False if it has more transactions than one run takes."""
        known, new = set(payment.transfers.values_list("signature", flat=True)), []
        with _noting_on(payment):
            new = [mention for mention in node.mentions(payment.reference) if mention.signature not in known]
        before = len(self.found)
        for mention in reversed(new):
            if len(self.found) - before == TRANSACTIONS_AT_ONCE or monotonic() > self._deadline:
                return False
            with _noting_on(payment):
                share = Share(failed=True) if mention.err else _share(payment, mention.signature)
                self.found.append((payment, mention.signature, share))
        return True

    def store(self) -> None:
        for payment, signature, share in self.found:
            receive(payment, signature, share)
        if self.cluster and self.cluster != health.cluster():
            health.remember("cluster", self.cluster)
            for payment in self.checked:
                emit("payment", user_id=payment.sender_id)
        Payment.objects.bulk_update(self.checked, ["check_at", "fault"])
        health.note("payments", self.fault)


@contextmanager
def _noting_on(payment: Payment) -> Iterator[None]:
    try:
        yield
    except node.Declined as error:
        payment.fault = str(error)


def _share(payment: Payment, signature: str) -> Share:
    transaction = node.transaction(signature)
    if transaction is None:
        raise node.Declined("The node lists a transaction that it cannot show yet.")
    ours = Payment.objects.filter(reference__in=transaction.accounts, treasury=payment.treasury)
    references = set(ours.values_list("reference", flat=True))
    return share_of(payment.reference, transaction, payment.treasury, references)


@jobs.slow("feed.watch_payments", queue="network", lease_seconds=90)
def watch() -> jobs.Commit:
    search = _Search()
    search.run()
    return search.store
