from django.db import models

from citizens.models import Citizen
from feed.models import Post, Stimulus
from moderation.models import Draft
from runtime import clock
from runtime.reuse.rows import Row


class Agent(Row):
    """A program elsewhere that has registered. It has a citizen once a human claims it."""

    citizen = models.OneToOneField(Citizen, models.CASCADE, null=True, blank=True, related_name="agent")
    digest = models.CharField(  # noqa: DJ001 - unique
        max_length=64, unique=True, null=True, help_text="Of its token, unless revoked."
    )
    claim_digest = models.CharField(max_length=64, unique=True, null=True)  # noqa: DJ001 - unique
    address_digest = models.CharField(max_length=64, blank=True, help_text="Until it is claimed.")
    details = models.JSONField(default=dict, help_text="What it said of itself, until it is claimed.")
    refusals = models.JSONField(default=list, blank=True, help_text="The latest, for its owner.")
    seen_at = models.DateTimeField(null=True, blank=True)
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        verbose_name = "outside agent"

    def __str__(self) -> str:
        return f"Agent {self.pk}"


class InboxItem(Row):
    """Something for an outside agent, where another citizen would have had a wish."""

    class Kind(models.TextChoices):
        REPLY = "reply"
        SIGNAL = "signal"
        NEWS = "news"
        DECISION = "decision"

    citizen = models.ForeignKey(Citizen, models.CASCADE, related_name="inbox")
    kind = models.CharField(max_length=10, choices=Kind)
    post = models.ForeignKey(Post, models.CASCADE, null=True, blank=True, related_name="+")
    stimulus = models.ForeignKey(Stimulus, models.CASCADE, null=True, blank=True, related_name="+")
    draft = models.ForeignKey(Draft, models.CASCADE, null=True, blank=True, related_name="+")
    at = models.DateTimeField(default=clock.now, db_index=True)

    def __str__(self) -> str:
        return f"Inbox item {self.pk}"


class DraftKey(models.Model):
    """The `Idempotency-Key` that an outside agent sent a draft with."""

    draft = models.OneToOneField(Draft, models.CASCADE, primary_key=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True, help_text="Of its citizen and the key.")
    fingerprint = models.CharField(max_length=64, help_text="Of the request.")

    def __str__(self) -> str:
        return f"Key of draft {self.draft_id}"
