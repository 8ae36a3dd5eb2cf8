"""Looking for transfers. A reference is watched for good, less often as it ages, so late money is found."""

from datetime import datetime, timedelta
from time import monotonic

from django.conf import settings
from django.db.models import QuerySet

from feed.models import Payment
from runtime import clock, jobs
from runtime.solana import health, node

from .actions import receive
from .shares import Share, share_of

PAYMENTS_AT_ONCE = 10
TRANSACTIONS_AT_ONCE = 20
"""For each payment. Anyone can mention a reference, and a flood must not hold up other payments."""
RUN_SECONDS = 30
QUICKEST = timedelta(seconds=3)


def due() -> QuerySet[Payment]:
    """With the treasury unset, earlier requests are still followed while there is a node to ask."""
    if not settings.SOLANA_RPC_URL or not health.status("payments").is_callable:
        return Payment.objects.none()
    return Payment.objects.filter(check_at__lte=clock.now())


def _next_check(payment: Payment) -> datetime:
    age = clock.now() - payment.created_at
    return clock.now() + max(QUICKEST, age / 60 if payment.state == "waiting" else age / 4 + QUICKEST * 20)


class _Search:
    """What one run finds. Whatever was found before a fault is kept."""

    def __init__(self) -> None:
        self.found: list[tuple[Payment, str, Share]] = []
        self.checked: list[tuple[Payment, bool]] = []
        self.fault: node.NodeError | None = None
        self.unreadable: node.NodeError | None = None
        self.cluster = ""
        self._deadline = monotonic() + RUN_SECONDS

    def run(self) -> None:
        try:
            self.cluster = node.cluster()
            for payment in due().order_by("check_at")[:PAYMENTS_AT_ONCE]:
                if monotonic() < self._deadline:
                    self.checked.append((payment, self._examine(payment)))
        except node.NodeError as error:
            self.fault = error

    def _examine(self, payment: Payment) -> bool:
        """True if it had more transactions than one run takes."""
        known = set(payment.transfers.values_list("signature", flat=True))
        new = [mention for mention in node.mentions(payment.reference) if mention.signature not in known]
        before = len(self.found)
        for mention in reversed(new):
            if len(self.found) - before == TRANSACTIONS_AT_ONCE or monotonic() > self._deadline:
                return True
            if share := Share(failed=True) if mention.err else self._share(payment, mention.signature):
                self.found.append((payment, mention.signature, share))
        return False

    def _share(self, payment: Payment, signature: str) -> Share | None:
        try:
            transaction = node.transaction(signature)
        except node.Declined as error:
            self.unreadable = error
            return None
        if transaction is None:
            return None
        ours = Payment.objects.filter(reference__in=transaction.accounts, treasury=payment.treasury)
        references = set(ours.values_list("reference", flat=True))
        return share_of(payment.reference, transaction, payment.treasury, references)

    def store(self) -> None:
        for payment, signature, share in self.found:
            receive(payment, signature, share)
        for payment, has_more in self.checked:
            check_at = clock.now() + QUICKEST if has_more else _next_check(payment)
            Payment.objects.filter(pk=payment.pk).update(check_at=check_at)
        if self.cluster:
            health.remember("cluster", self.cluster)
        health.note("payments", self.fault, warning=self.unreadable)


@jobs.slow("feed.watch_payments", queue="network", lease_seconds=90)
def watch() -> jobs.Commit:
    search = _Search()
    search.run()
    return search.store
