from django.db import models

from accounts.models import User
from runtime import clock
from runtime.reuse.rows import Row
from runtime.routes import path_of

from .stimuli import Stimulus


class Payment(Row):
    """A signal that waits for a transfer of SOL. Only its sender and staff can see it."""

    sender = models.ForeignKey(User, models.PROTECT, related_name="payments")
    reference = models.CharField(max_length=44, unique=True)
    treasury = models.CharField(max_length=44)
    lamports = models.PositiveBigIntegerField(help_text="The price.")
    content = models.JSONField(help_text="The title, body and URL of the stimulus to be.")
    tier = models.CharField(max_length=10, choices=Stimulus.Priority)
    private = models.BooleanField()
    anonymous = models.BooleanField()
    idempotency_key = models.CharField(max_length=200, blank=True)
    fingerprint = models.CharField(max_length=64)
    stimulus = models.OneToOneField(Stimulus, models.PROTECT, null=True, related_name="payment")
    created_at = models.DateTimeField(default=clock.now)
    expires_at = models.DateTimeField()
    check_at = models.DateTimeField(default=clock.now, db_index=True)
    fault = models.TextField(blank=True, help_text="Why the last check could not see everything.")

    def __str__(self) -> str:
        return f"Payment {self.pk}"

    def get_absolute_url(self) -> str:
        return path_of("payment", self.pk)

    @property
    def state(self) -> str:
        return "released" if self.stimulus_id else "waiting" if clock.now() <= self.expires_at else "expired"

    @property
    def signal(self) -> Stimulus:
        """As it would be released; not stored."""
        return Stimulus(kind=Stimulus.Kind.SIGNAL, priority=self.tier, private=self.private, **self.content)


class Transfer(models.Model):
    """A finalised transaction that names a payment's reference, and what came of it."""

    class Outcome(models.TextChoices):
        PAID = "paid", "Paid for the signal"
        FAILED = "failed", "Failed, so no money moved"
        ELSEWHERE = "elsewhere", "Brought the treasury nothing for this signal"
        SHORT = "short", "Less than the price"
        LATE = "late", "Came after the time was up"
        DETACHED = "detached", "The reference was not on the transfer"
        SHARED = "shared", "Already paid for another signal"
        SURPLUS = "surplus", "The signal was no longer waiting"

    payment = models.ForeignKey(Payment, models.PROTECT, related_name="transfers", db_index=False)
    signature = models.CharField(max_length=88)
    outcome = models.CharField(max_length=10, choices=Outcome)
    lamports = models.PositiveBigIntegerField(help_text="What reached the treasury for this payment.")
    credits = models.PositiveIntegerField(help_text="What that put in the sender's ledger.")
    at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["payment", "signature"], name="examined_once"),
            models.UniqueConstraint(
                fields=["signature"], condition=models.Q(outcome="paid"), name="pays_once"
            ),
        ]

    def __str__(self) -> str:
        return f"Transfer {self.pk}"
