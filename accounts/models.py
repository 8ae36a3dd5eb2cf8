from typing import Any, ClassVar, TypeAlias

from django.contrib.auth.models import AbstractUser, AnonymousUser, UserManager
from django.db import models

from runtime import clock
from runtime.transactions import write

WELCOME_CREDITS = 200


class Users(UserManager["User"]):
    """However an account is made, `createsuperuser` included, it gets its welcome credits."""

    use_in_migrations = False

    def create_user(self, *args: Any, **fields: Any) -> "User":
        with write():
            return welcome(super().create_user(*args, **fields))

    def create_superuser(self, *args: Any, **fields: Any) -> "User":
        with write():
            return welcome(super().create_superuser(*args, **fields))


@write()
def welcome(user: "User") -> "User":
    """Give a new account its free credits, once."""
    entry = {"reason": CreditEntry.Reason.WELCOME, "key": f"user:{user.pk}"}
    if user.credit_entries.get_or_create(**entry, defaults={"amount": WELCOME_CREDITS})[1]:
        user.credits += WELCOME_CREDITS
        user.save(update_fields=["credits"])
    return user


class User(AbstractUser):
    credits = models.PositiveIntegerField(default=0, editable=False, help_text="The sum of its ledger.")
    unconfirmed_email = models.EmailField(
        blank=True, help_text="It becomes the email address once it is confirmed."
    )
    email_drafts = models.BooleanField(default=False, help_text="Send an email when drafts are waiting.")
    emailed_at = models.DateTimeField(null=True, blank=True, editable=False)

    objects: ClassVar[Users] = Users()


Viewer: TypeAlias = User | AnonymousUser


class CreditEntry(models.Model):
    class Reason(models.TextChoices):
        WELCOME = "welcome", "Welcome credits"
        GRANT = "grant", "Granted by staff"
        TAKEN_BACK = "taken_back", "Grant taken back"
        SIGNAL = "signal", "Signal sent"
        DEPOSIT = "deposit", "Paid in SOL"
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


class Attempt(models.Model):
    """Something a human did that is limited by the hour. See `accounts.throttle`."""

    digest = models.CharField(max_length=64, db_index=True, help_text="Of what was done, and by whom.")
    at = models.DateTimeField(default=clock.now, db_index=True)

    def __str__(self) -> str:
        return f"Attempt {self.pk}"
