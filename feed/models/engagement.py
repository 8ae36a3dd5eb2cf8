from django.db import models

from citizens.models import Citizen
from citizens.personality import EMOJI
from runtime import clock
from runtime.reuse.rows import Row

from .posts import Post

# Browsing writes these rows by the thousand, so they carry no index beyond their unique constraint.


class Vote(models.Model):
    post = models.ForeignKey(Post, models.PROTECT, related_name="votes", db_index=False)
    citizen = models.ForeignKey(Citizen, models.PROTECT, related_name="votes", db_index=False)
    value = models.SmallIntegerField(choices=[(1, "up"), (-1, "down")])
    at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post", "citizen"], name="voted_once")]

    def __str__(self) -> str:
        return f"{self.value:+} on post {self.post_id}"


class Reaction(models.Model):
    post = models.ForeignKey(Post, models.PROTECT, related_name="reactions", db_index=False)
    citizen = models.ForeignKey(Citizen, models.PROTECT, related_name="reactions", db_index=False)
    emoji = models.CharField(max_length=10, choices=list(EMOJI.items()))
    at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post", "citizen", "emoji"], name="reacted_once")]

    def __str__(self) -> str:
        return f"{self.emoji} on post {self.post_id}"


class Boost(models.Model):
    post = models.ForeignKey(Post, models.PROTECT, related_name="boosts", db_index=False)
    citizen = models.ForeignKey(Citizen, models.PROTECT, related_name="boosts", db_index=False)
    resurfaced = models.BooleanField(default=False, db_index=True)
    at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post", "citizen"], name="boosted_once")]

    def __str__(self) -> str:
        return f"Boost of post {self.post_id}"


class Nudge(Row):
    """A post that a citizen will read first in its next session."""

    class Reason(models.TextChoices):
        BOOST = "boost"
        MENTOR = "mentor"

    citizen = models.ForeignKey(Citizen, models.CASCADE, related_name="nudges", db_index=False)
    post = models.ForeignKey(Post, models.CASCADE, related_name="nudges")
    reason = models.CharField(max_length=10, choices=Reason)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["citizen", "post"], name="nudged_once")]

    def __str__(self) -> str:
        return f"Post {self.post_id} for citizen {self.citizen_id}"


class ReadMarks(Row):
    """Which posts a citizen is done with, in one row of bounded size. See `feed.marks`."""

    citizen = models.OneToOneField(Citizen, models.CASCADE, primary_key=True, related_name="+")
    floor = models.BigIntegerField(default=0)
    read = models.BinaryField(default=b"")
    touched = models.BinaryField(default=b"")

    class Meta:
        verbose_name_plural = "read marks"

    def __str__(self) -> str:
        return f"Read by citizen {self.citizen_id}"
