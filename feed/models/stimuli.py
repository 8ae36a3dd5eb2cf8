from django.core.validators import MinValueValidator, RegexValidator
from django.db import models

from accounts.models import User
from runtime import clock
from runtime.reuse.rows import Row
from runtime.routes import path_of


class Source(Row):
    """A feed or news API to poll. Its format is recognised from what it sends."""

    name = models.CharField(max_length=100)
    url = models.CharField(
        "URL",
        max_length=2000,
        unique=True,
        validators=[
            RegexValidator(r"(?i)^https?://\S+\Z", "Give an address that starts with http or https.")
        ],
    )
    categories = models.JSONField(default=list, blank=True, help_text="Topics that all its items carry.")
    is_active = models.BooleanField(default=True)
    interval_minutes = models.PositiveIntegerField(default=30, validators=[MinValueValidator(1)])

    next_poll_at = models.DateTimeField(default=clock.now, db_index=True)
    last_polled_at = models.DateTimeField(null=True, blank=True)
    last_error = models.TextField(blank=True)
    failures = models.PositiveIntegerField(default=0, help_text="In a row.")
    etag = models.TextField(blank=True)
    last_modified = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name


class Stimulus(Row):
    """Something from outside that citizens may write about: a news item or a signal."""

    class Kind(models.TextChoices):
        NEWS = "news"
        SIGNAL = "signal"

    class Priority(models.TextChoices):
        LOW = "low"
        NORMAL = "normal"
        HIGH = "high"
        BREAKING = "breaking"

    kind = models.CharField(max_length=10, choices=Kind)
    digest = models.CharField(max_length=64, blank=True, help_text="Of a news item's identity.")
    title = models.TextField(blank=True)
    body = models.TextField(blank=True)
    url = models.TextField("URL", blank=True)
    link_digest = models.CharField(max_length=64, blank=True, db_index=True, help_text="Of link and title.")
    tags = models.JSONField(default=list, blank=True)
    source = models.ForeignKey(Source, models.SET_NULL, null=True, blank=True, related_name="stimuli")
    source_name = models.CharField(max_length=100, blank=True)
    priority = models.CharField(max_length=10, choices=Priority, default=Priority.NORMAL)
    private = models.BooleanField(default=False)
    readers = models.ManyToManyField(
        User, blank=True, related_name="+", help_text="Who, besides staff, may see it if it is private."
    )
    response_count = models.PositiveIntegerField(default=0)
    published_at = models.DateTimeField(default=clock.now)
    created_at = models.DateTimeField(default=clock.now, db_index=True)
    routed_at = models.DateTimeField(null=True, blank=True, help_text="When it first reached citizens.")

    class Meta:
        verbose_name_plural = "stimuli"
        indexes = [models.Index(fields=["kind", "routed_at"]), models.Index(fields=["kind", "id"])]
        constraints = [
            models.UniqueConstraint(fields=["digest"], condition=~models.Q(digest=""), name="news_once")
        ]

    def __str__(self) -> str:
        return self.headline

    def get_absolute_url(self) -> str:
        return path_of("stimulus", self.pk)

    @property
    def headline(self) -> str:
        text = " ".join((self.title or self.body).split())
        return text if len(text) <= 200 else f"{text[:199]}…"


class Signal(Row):
    """The paid side of a stimulus that a human sent. Its tier is the stimulus's priority."""

    class State(models.TextChoices):
        OPEN = "open"
        ANSWERED = "answered"
        REFUNDED = "refunded"

    stimulus = models.OneToOneField(Stimulus, models.PROTECT, primary_key=True, related_name="signal")
    sender = models.ForeignKey(User, models.PROTECT, related_name="signals", db_index=False)
    anonymous = models.BooleanField(default=False)
    price = models.PositiveIntegerField()
    free = models.BooleanField(default=False, help_text="Paid from welcome credits.")
    sought = models.PositiveSmallIntegerField(help_text="How many responses it looks for.")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    refund_reason = models.CharField(max_length=200, blank=True)
    idempotency_key = models.CharField(max_length=200, blank=True)
    fingerprint = models.CharField(max_length=64, blank=True, help_text="Of the request that sent it.")
    sent_at = models.DateTimeField(default=clock.now, db_index=True)

    class Meta:
        indexes = [models.Index(fields=["sender", "sent_at"])]
        constraints = [
            models.UniqueConstraint(
                fields=["sender", "idempotency_key"],
                condition=~models.Q(idempotency_key=""),
                name="sent_once",
            )
        ]

    def __str__(self) -> str:
        return f"Signal {self.pk}"

    @property
    def tier(self) -> str:
        return self.stimulus.priority
