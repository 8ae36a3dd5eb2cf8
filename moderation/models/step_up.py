import json
from typing import Any

from django.db import models

from accounts.models import User
from citizens.models import Seed
from runtime import clock

REVIEWED, APPROVED = 2, 3
"""The tiers whose calls an owner sees: afterwards, and beforehand."""


class ToolCall(models.Model):
    """A tool that a model asked for, whether or not it ran. See `society.tools`."""

    class State(models.TextChoices):
        REFUSED = "refused"
        WAITING = "waiting"
        DENIED = "denied"
        EXPIRED = "expired"
        READY = "ready"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    seed = models.ForeignKey(Seed, models.CASCADE, related_name="tool_calls")
    errand = models.PositiveBigIntegerField(db_index=True, help_text="The piece of work that it is part of.")
    about = models.CharField(max_length=300, help_text="What the seed was working on.")
    tool = models.CharField(max_length=200)
    arguments_json = models.TextField("arguments", help_text="They never change once they are asked for.")
    tier = models.PositiveSmallIntegerField(null=True, help_text="Empty if it was refused outright.")
    flags = models.JSONField(default=list, blank=True, help_text="Why it was raised to tier 3.")

    state = models.CharField(max_length=10, choices=State, db_index=True)
    code = models.CharField(max_length=40, blank=True, help_text="Stands for `reason`, for programs.")
    reason = models.TextField(blank=True, help_text="Why it did not run, or failed.")
    result = models.TextField(blank=True)
    suspicion = models.TextField(blank=True, help_text="What the input classifier said of the result.")
    created_at = models.DateTimeField(default=clock.now, db_index=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    decided_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    decided_at = models.DateTimeField(null=True, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    reviewed_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Call {self.pk} of {self.tool}"

    @property
    def arguments(self) -> Any:
        """An object; or, in a call refused for being unreadable, the start of what the model wrote."""
        return json.loads(self.arguments_json)

    @property
    def arguments_shown(self) -> str:
        """With invisible characters spelled out, so that what an owner reads is what will be sent."""
        text = json.dumps(self.arguments, ensure_ascii=False, indent=2)
        return "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in text)

    @property
    def standing(self) -> str:
        """Its state, counting a time-out that no job has recorded yet."""
        overdue = self.state == self.State.WAITING and self.expires_at and self.expires_at <= clock.now()
        return self.State.EXPIRED.value if overdue else str(self.state)

    @property
    def is_unsettled(self) -> bool:
        return self.standing in (self.State.WAITING, self.State.READY, self.State.RUNNING)

    @property
    def needs_review(self) -> bool:
        return self.tier == REVIEWED and self.started_at is not None and self.reviewed_at is None
