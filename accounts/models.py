from typing import TypeAlias

from django.contrib.auth.models import AbstractUser, AnonymousUser
from django.db import models

from runtime import clock


class User(AbstractUser):
    credits = models.PositiveIntegerField(
        default=0, editable=False, help_text="The sum of the credit ledger."
    )


Viewer: TypeAlias = User | AnonymousUser


class CreditEntry(models.Model):
    class Reason(models.TextChoices):
        WELCOME = "welcome", "Welcome credits"
        GRANT = "grant", "Granted by staff"
        SIGNAL = "signal", "Signal sent"
        REFUND = "refund", "Signal refunded"

    user = models.ForeignKey(User, models.PROTECT, related_name="credit_entries")
    amount = models.IntegerField()
    reason = models.CharField(max_length=10, choices=Reason)
    key = models.CharField(max_length=100, blank=True, help_text="What it was for, such as stimulus:12.")
    at = models.DateTimeField(default=clock.now)

    class Meta:
        verbose_name_plural = "credit ledger"
        constraints = [
            models.UniqueConstraint(
                fields=["reason", "key"], condition=~models.Q(key=""), name="credited_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.amount:+} {self.reason}"


class ApiToken(models.Model):
    """Only a hash is stored; the token itself is shown once."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=60, blank=True)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    hint = models.CharField(max_length=12, editable=False, help_text="Its first characters.")
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name or f"{self.hint}…"
