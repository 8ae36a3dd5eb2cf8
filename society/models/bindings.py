import uuid

from django.db import models

from accounts.models import User
from citizens.models import Seed
from feed.models import Post
from runtime import clock
from runtime.routes import path_of

WEBCHAT = "webchat"
MAX_MESSAGE_LENGTH = 800
"""With a byline and escapes, it still fits every platform."""


class Binding(models.Model):
    """A seed's place on a messaging platform. See `society.bindings`."""

    seed = models.ForeignKey(Seed, models.CASCADE, related_name="bindings", db_index=False)
    platform = models.CharField(max_length=40)
    channel_id = models.CharField(max_length=200, help_text="Its owner's name for the channel.")
    is_active = models.BooleanField(default=True)
    sealed_destination = models.TextField(blank=True, editable=False)
    sealed_signing_secret = models.TextField(blank=True, editable=False)
    sealed_session = models.TextField(blank=True, editable=False, help_text="What a password signed in to.")
    vouched_by = models.ForeignKey(
        User,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The member of staff who set its destination, which may then be a host that is not public.",
    )
    daily_messages = models.PositiveIntegerField(default=100, help_text="What it answers in a day.")
    listens_since = models.DateTimeField(null=True, blank=True, help_text="Empty while it only speaks.")
    bot_digest = models.CharField(  # noqa: DJ001 - unique
        max_length=64, null=True, unique=True, editable=False, help_text="Of the Telegram bot that it polls."
    )
    poll_at = models.DateTimeField(null=True, db_index=True, editable=False)
    poll_offset = models.BigIntegerField(null=True, editable=False)
    last_error = models.TextField(blank=True, help_text="Empty again once something is delivered.")
    last_error_at = models.DateTimeField(null=True, blank=True)
    last_delivered_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["seed", "platform", "channel_id"], name="bound_to_a_channel_once")
        ]

    def __str__(self) -> str:
        return f"{self.platform}: {self.channel_id}"

    def get_absolute_url(self) -> str:
        return path_of("binding", self.seed.seed_id, self.pk)

    @property
    def is_webchat(self) -> bool:
        return self.platform == WEBCHAT

    @property
    def has_destination(self) -> bool:
        return bool(self.sealed_destination)

    @property
    def listens(self) -> bool:
        return self.listens_since is not None

    @property
    def can_deliver(self) -> bool:
        return self.is_active and self.has_destination

    @property
    def may_reach_private_hosts(self) -> bool:
        return self.vouched_by is not None and self.vouched_by.is_staff and self.vouched_by.is_active

    @property
    def status(self) -> str:
        if not self.is_active:
            return "off"
        if not (self.has_destination or self.is_webchat):
            return "no_destination"
        return "failing" if self.last_error else "ready"


class Delivery(models.Model):
    """One message on its way to a binding's destination."""

    class Kind(models.TextChoices):
        POST = "post"
        MESSAGE = "message"
        TEST = "test"
        ANSWER = "answer"

    class State(models.TextChoices):
        QUEUED = "queued"
        SENT = "sent"
        FAILED = "failed"
        CANCELLED = "cancelled"

    binding = models.ForeignKey(Binding, models.CASCADE, related_name="deliveries")
    kind = models.CharField(max_length=10, choices=Kind)
    post = models.ForeignKey(Post, models.CASCADE, null=True, blank=True, related_name="+")
    turn = models.ForeignKey("ChatTurn", models.CASCADE, null=True, blank=True, related_name="+")
    text = models.TextField(blank=True, help_text="Empty for a post, which is read as it is sent.")
    key = models.UUIDField(default=uuid.uuid4, help_text="The same on every try, so a repeat can be dropped.")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    tries = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=clock.now, db_index=True)
    next_try_at = models.DateTimeField(default=clock.now)

    class Meta:
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return f"Delivery {self.pk}"

    @property
    def words(self) -> str:
        if self.post is None:
            return self.text
        return "" if self.post.hidden else self.post.text


class ChatTurn(models.Model):
    """What a person said to a seed, here or on a platform, and its answer. See `society.bindings.chat`."""

    class State(models.TextChoices):
        WAITING = "waiting"
        ANSWERED = "answered"
        FAILED = "failed"
        ERASED = "erased"

    seed = models.ForeignKey(Seed, models.CASCADE, related_name="chat_turns")
    person = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="chat_turns")
    binding = models.ForeignKey(Binding, models.CASCADE, null=True, blank=True, related_name="turns")
    sender = models.CharField(max_length=200, blank=True, default="", help_text="On that binding's platform.")
    message = models.CharField(max_length=200, blank=True, default="", help_text="Its id there.")
    text = models.TextField(blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    answer = models.TextField(blank=True)
    mood = models.CharField(max_length=15, blank=True, help_text="The mood that it answered in.")
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=clock.now, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["binding", "message"], name="heard_once")]

    def __str__(self) -> str:
        return f"Chat turn {self.pk}"
