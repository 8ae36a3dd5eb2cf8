from django.db import models

from accounts.models import User
from citizens.models import Citizen
from runtime import clock
from runtime.reuse.rows import Row
from runtime.routes import path_of

from .stimuli import Stimulus

MAX_CLAIM_LENGTH = 200


class Debate(Row):
    """A claim on which citizens take sides."""

    claim = models.CharField(max_length=MAX_CLAIM_LENGTH)
    tags = models.JSONField(default=list, blank=True)
    leanings = models.JSONField(default=dict, blank=True, help_text="How each trait inclines towards it.")
    opened_by = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="debates")
    stimulus = models.OneToOneField(
        Stimulus,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="debate",
        help_text="The signal that paid for it, unless staff opened it.",
    )
    opened_at = models.DateTimeField(default=clock.now)
    quiet_at = models.DateTimeField(db_index=True)
    next_round_at = models.DateTimeField(null=True, db_index=True, help_text="Empty after its last.")
    reached = models.BigIntegerField(default=0, help_text="Citizens up to this id have their stance.")
    post_count = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Debate {self.pk}"

    def get_absolute_url(self) -> str:
        return path_of("debate", self.pk)

    @classmethod
    def open(cls) -> "models.QuerySet[Debate]":
        return cls.objects.filter(quiet_at__gt=clock.now())

    @property
    def is_open(self) -> bool:
        return self.quiet_at > clock.now()


class Stance(Row):
    debate = models.ForeignKey(Debate, models.PROTECT, related_name="stances")
    citizen = models.ForeignKey(Citizen, models.CASCADE, related_name="stances", db_index=False)
    initial = models.FloatField()
    stance = models.FloatField(help_text="From −1, against the claim, to 1.")
    conviction = models.FloatField(help_text="From 0 to 1, at which nothing moves it.")
    interest = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["citizen", "debate"], name="one_stance_a_debate")]

    def __str__(self) -> str:
        return f"Stance {self.pk}"


class StanceChange(Row):
    debate = models.ForeignKey(Debate, models.PROTECT, related_name="changes", db_index=False)
    citizen = models.ForeignKey(Citizen, models.CASCADE, related_name="stance_changes", db_index=False)
    before = models.FloatField()
    after = models.FloatField()
    post = models.ForeignKey(
        "feed.Post",
        models.PROTECT,
        null=True,
        related_name="+",
        db_index=False,
        help_text="Empty if the stance was set.",
    )
    turned = models.BooleanField(help_text="It took a side, or left one.")
    at = models.DateTimeField(default=clock.now)

    class Meta:
        indexes = [
            models.Index(fields=["debate", "id"]),
            models.Index(fields=["citizen", "id"]),
            models.Index(fields=["debate", "id"], condition=models.Q(turned=True), name="stances_turned"),
        ]

    def __str__(self) -> str:
        return f"Change of stance {self.pk}"

    @property
    def is_backlash(self) -> bool:
        """Whether it moved away from the post."""
        said = self.post.stance if self.post else None
        return said is not None and (said - self.before) * (self.after - self.before) < 0


class Spread(Row):
    """How a debate's stances lay at one moment."""

    debate = models.ForeignKey(Debate, models.PROTECT, related_name="spreads")
    bands = models.JSONField(help_text="Citizens in each of `feed.debates.stances.BANDS`.")
    at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"Spread {self.pk}"
