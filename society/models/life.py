from typing import NamedTuple

from django.db import models

from accounts.models import User
from citizens.models import Citizen
from citizens.personality import ACTIONS, Action, Decision, Impression, Pad, Traits, reasoning
from citizens.personality.evolution import Interaction
from feed.models import Debate, Post, Stimulus
from moderation.models import Draft
from runtime import clock
from runtime.reuse.rows import Row

from .tools import Errand


class Wish(Row):
    """A citizen's wish to write, and what became of it. For a signal, also the record of who was reached."""

    class Occasion(models.TextChoices):
        NEWS = "news"
        SIGNAL = "signal"
        REPLY = "reply"
        MUSING = "musing"
        INTRODUCTION = "introduction"
        DEBATE = "debate"

    class State(models.TextChoices):
        WAITING = "waiting"
        WRITING = "writing"
        DRAFTED = "drafted"
        SILENT = "silent"
        LAPSED = "lapsed"

    citizen = models.ForeignKey(Citizen, models.CASCADE, related_name="wishes")
    occasion = models.CharField(max_length=15, choices=Occasion)
    stimulus = models.ForeignKey(Stimulus, models.CASCADE, null=True, blank=True, related_name="wishes")
    parent = models.ForeignKey(Post, models.CASCADE, null=True, blank=True, related_name="wishes")
    debate = models.ForeignKey(Debate, models.CASCADE, null=True, blank=True, related_name="wishes")
    addressed = models.BooleanField(default=False, help_text="It was asked, by a signal or a direct reply.")
    unprompted = models.BooleanField(default=False, help_text="It counts against the citizen's cadence.")
    urgent = models.BooleanField(default=False, help_text="It does not wait for the model's allowance.")
    urge = models.JSONField(default=dict)
    threshold = models.FloatField()
    rank = models.FloatField(help_text="The highest is written first.")

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    reason = models.CharField(max_length=300, blank=True, help_text="Why nothing came of it.")
    tries = models.PositiveSmallIntegerField(default=0)
    draft = models.OneToOneField(Draft, models.SET_NULL, null=True, blank=True, related_name="wish")
    errand = models.ForeignKey(Errand, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=clock.now, db_index=True)
    not_before = models.DateTimeField(default=clock.now)
    expires_at = models.DateTimeField()
    started_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        verbose_name_plural = "wishes"
        indexes = [models.Index(fields=["state", "rank"])]

    def __str__(self) -> str:
        return f"{self.occasion} wish {self.pk}"


class RecordedStep(NamedTuple):
    post_id: int
    action: str
    probability: float
    reasoning: str
    emoji: list[str]
    boosted: bool


class Session(models.Model):
    """One spell of browsing."""

    citizen = models.ForeignKey(Citizen, models.CASCADE, related_name="sessions")
    at = models.DateTimeField(default=clock.now, db_index=True)
    sort = models.CharField(max_length=15)
    enclaves = models.JSONField(default=list, help_text="The names of those visited.")
    posts_read = models.PositiveSmallIntegerField(default=0)
    votes_cast = models.PositiveSmallIntegerField(default=0)
    emoji_given = models.PositiveSmallIntegerField(default=0)
    replies_wanted = models.PositiveSmallIntegerField(default=0)
    log = models.JSONField(default=list, help_text="Its traits, then one row for each post. Read `steps`.")

    def __str__(self) -> str:
        return f"Session {self.pk}"

    @property
    def interactions(self) -> list[Interaction]:
        return [(ACTIONS[action], bool(emoji)) for _, action, _, _, emoji, *_ in self.log[1:]]

    @property
    def acts(self) -> list[tuple[int, Action]]:
        """Each post that it was shown, in order, and what it did."""
        return [(post_id, ACTIONS[action]) for post_id, action, *_ in self.log[1:]]

    @property
    def steps(self) -> list[RecordedStep]:
        """The log holds thousandths as whole numbers, which is cheap to store. The words are made here."""
        traits, steps = Traits(*(value / 1000 for value in self.log[0])), []
        for post_id, action, replies, boosted, emoji, *thousandths in self.log[1:]:
            probability, relevance, controversy, valence, arousal, *agreed = (
                value / 1000 for value in thousandths
            )
            decision, seen = (
                Decision(ACTIONS[action], probability),
                Impression(relevance, controversy, 0, replies),
            )
            words = reasoning(decision, traits, Pad(valence, arousal), seen, *agreed)
            steps.append(
                RecordedStep(post_id, decision.action.value, probability, words, emoji, bool(boosted))
            )
        return steps


class Memory(Row):
    """A post that a citizen remembers. See `society.memory`."""

    class Kind(models.TextChoices):
        SAID = "said", "It said"
        HEARD = "heard", "From an exchange"
        LIKED = "liked", "It cared about"

    citizen = models.ForeignKey(Citizen, models.CASCADE, related_name="memories", db_index=False)
    post = models.ForeignKey(Post, models.CASCADE, related_name="+", db_index=False)
    kind = models.CharField(max_length=5, choices=Kind)
    importance = models.FloatField()
    at = models.DateTimeField(default=clock.now)

    class Meta:
        verbose_name_plural = "memories"
        constraints = [models.UniqueConstraint(fields=["citizen", "post"], name="remembered_once")]

    def __str__(self) -> str:
        return f"Memory of post {self.post_id}"


class Sample(models.Model):
    """A trial post for a seed that is still being designed. It is never published."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="samples")
    details = models.JSONField(default=dict)
    done = models.BooleanField(default=False)
    text = models.TextField(blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"Sample {self.pk}"
