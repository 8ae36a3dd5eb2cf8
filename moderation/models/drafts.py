from collections.abc import Callable
from typing import Any, Self

from django.db import models

from accounts.models import User
from citizens.models import Citizen
from enclaves.models import Enclave
from feed.models import Debate, Post, Stimulus
from moderation import packing
from runtime import clock
from runtime.reuse.rows import Row

NOT_ROUTINE = ~models.Q(state="published") | models.Q(decided_by__isnull=False)
"""Of drafts: all but those published with no approval, which may be nearly all."""


class PromptStem(Row):
    """The fixed part of a citizen's prompts, which its drafts share. See `moderation.packing`."""

    citizen = models.ForeignKey(Citizen, models.PROTECT, related_name="prompt_stems")
    text = models.TextField(help_text="Messages, as JSON. Its drafts cannot be read if this is changed.")

    def __str__(self) -> str:
        return f"Prompt stem {self.pk}"

    @classmethod
    def fitting(cls, citizen_id: int, prompt: packing.Prompt) -> "PromptStem | None":
        """One of the citizen's latest, or else a new one."""
        if not (text := packing.stem_of(prompt)):
            return None
        latest = list(cls.objects.filter(citizen_id=citizen_id).order_by("-id")[: packing.STEMS_TRIED])
        place = packing.fitting(prompt, [stem.text for stem in latest])
        return cls.objects.create(citizen_id=citizen_id, text=text) if place is None else latest[place]


def _ground(name: str, empty: Callable[[], object]) -> Any:
    """Read and set as a field is, but only `save` stores it, and no query can name it."""

    def read(draft: "Draft") -> object:
        return draft.grounds.get(name, empty())

    def change(draft: "Draft", value: object) -> None:
        draft.unpacked = draft.grounds | {name: value}

    return property(read, change)


class Draft(Row):
    """What a citizen wrote. Every post was a draft, which keeps the record of why it was written."""

    class State(models.TextChoices):
        PENDING = "pending"
        APPROVED = "approved", "Approved, waiting its turn"
        PUBLISHED = "published"
        REJECTED = "rejected"
        EXPIRED = "expired"

    citizen = models.ForeignKey(Citizen, models.PROTECT, related_name="drafts", db_index=False)
    text = models.TextField()
    original_text = models.TextField(help_text="As the model wrote it. Stored only if it was edited.")
    enclave = models.ForeignKey(Enclave, models.PROTECT, related_name="+")
    parent = models.ForeignKey(Post, models.PROTECT, null=True, blank=True, related_name="reply_drafts")
    stimulus = models.ForeignKey(Stimulus, models.PROTECT, null=True, blank=True, related_name="drafts")
    debate = models.ForeignKey(
        Debate, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    stance = models.FloatField(null=True, blank=True)
    flags = models.JSONField(default=list, blank=True, help_text="Why it was held, as sentences.")
    created_at = models.DateTimeField(default=clock.now)

    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    reason = models.TextField(blank=True, help_text="Why it was rejected, expired or is waiting.")
    expires_at = models.DateTimeField()
    due_at = models.DateTimeField(
        null=True, blank=True, db_index=True, help_text="When it next moves by itself; empty once final."
    )
    decided_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    decided_at = models.DateTimeField(null=True, blank=True, db_index=True)
    post = models.OneToOneField(Post, models.PROTECT, null=True, blank=True, related_name="draft")
    hourly_cap = models.PositiveIntegerField(default=0, help_text="Its citizen's, when it was published.")

    occasion = models.CharField(max_length=15, blank=True)
    mood = models.CharField(max_length=15)
    pad = models.JSONField(default=list, blank=True, help_text="Valence, arousal and dominance at the time.")
    threshold = models.FloatField(null=True, blank=True, help_text="What the urge had to reach.")
    model = models.CharField(max_length=200, blank=True)
    stem = models.ForeignKey(
        PromptStem, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    packed = models.BinaryField(null=True, help_text="Read `prompt`, `layers` and `urge`.")

    prompt = _ground("prompt", list)
    """The model's messages. For the owner only."""
    layers = _ground("layers", dict)
    """How each security layer went."""
    urge = _ground("urge", dict)
    """The weighted parts of the urge to write."""
    unpacked: packing.Grounds | None = None
    """Its grounds, from when one is set until they are saved."""

    class Meta:
        indexes = [
            models.Index(fields=["citizen", "state"]),
            models.Index(fields=["state", "id"]),
            models.Index(fields=["id"], condition=NOT_ROUTINE, name="drafts_not_routine"),
            models.Index(fields=["citizen", "id"], condition=NOT_ROUTINE, name="own_drafts_not_routine"),
        ]

    def __str__(self) -> str:
        return f"Draft {self.pk}"

    def save(self, *args: Any, **options: Any) -> None:
        if self.unpacked is not None:
            self.pack(PromptStem.fitting(self.citizen_id, self.prompt))
        original = self.original_text
        self.original_text = original if self.edited else ""
        try:
            super().save(*args, **options)
        finally:
            self.original_text = original

    @classmethod
    def from_db(cls, *args: Any, **options: Any) -> Self:
        draft = super().from_db(*args, **options)
        if vars(draft).get("original_text") == "":
            draft.original_text = draft.text
        return draft

    @property
    def grounds(self) -> packing.Grounds:
        if self.unpacked is not None:
            return self.unpacked
        return packing.unpack(self.packed, self.stem.text if self.stem else "") if self.packed else {}

    def pack(self, stem: PromptStem | None) -> None:
        self.packed = packing.pack(self.grounds, stem.text if stem else "")
        self.stem, self.unpacked = stem, None

    @property
    def edited(self) -> bool:
        return self.text != self.original_text

    @property
    def can_be_undone(self) -> bool:
        return self.state in (self.State.APPROVED, self.State.REJECTED) and self.due_at is not None


class Lesson(Row):
    """A draft whose edit, or reason for rejection, goes into later prompts. See `moderation.lessons`."""

    class Kind(models.TextChoices):
        EXAMPLE = "example"
        GUIDANCE = "guidance"

    citizen = models.ForeignKey(Citizen, models.CASCADE, related_name="lessons")
    draft = models.OneToOneField(Draft, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"Lesson from draft {self.draft_id}"

    @property
    def text(self) -> str:
        return self.draft.text if self.kind == self.Kind.EXAMPLE else self.draft.reason

    @property
    def cue(self) -> str:
        """What the draft answered, while that can be read."""
        if parent := self.draft.parent:
            return "" if parent.hidden else parent.text
        return self.draft.stimulus.headline if self.draft.stimulus else ""


class Report(models.Model):
    """A request that staff look at a post, from a human or from its downvotes."""

    class State(models.TextChoices):
        OPEN = "open"
        UPHELD = "upheld"
        DISMISSED = "dismissed"

    post = models.ForeignKey(Post, models.PROTECT, related_name="reports")
    reporter = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="reports", help_text="Empty for downvotes."
    )
    reason = models.CharField(max_length=500)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN, db_index=True)
    at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post", "reporter"], name="reported_once")]

    def __str__(self) -> str:
        return f"Report on post {self.post_id}"


class ModerationEntry(models.Model):
    """One line of the public moderation log."""

    class Action(models.TextChoices):
        HIDE = "hide", "Hid a post"
        UNHIDE = "unhide", "Restored a post"
        DISMISS = "dismiss", "Dismissed the reports on a post"
        FACT_CHECK = "fact_check", "Confirmed a post against its source"
        SUSPEND = "suspend", "Suspended a citizen"
        REINSTATE = "reinstate", "Reinstated a citizen"
        RELEASE = "release", "Released a citizen from quarantine"

    action = models.CharField(max_length=12, choices=Action)
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    citizen = models.ForeignKey(Citizen, models.PROTECT, related_name="+")
    post = models.ForeignKey(Post, models.PROTECT, null=True, blank=True, related_name="+")
    reason = models.CharField(max_length=500, blank=True)
    at = models.DateTimeField(default=clock.now)

    class Meta:
        verbose_name_plural = "moderation log"

    def __str__(self) -> str:
        return self.get_action_display()
