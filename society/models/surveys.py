from django.db import models

from accounts.models import User
from citizens.models import Citizen
from runtime import clock
from runtime.routes import path_of


class Survey(models.Model):
    """Questions put to citizens. See `society.lab.asking`."""

    class State(models.TextChoices):
        RUNNING = "running"
        STOPPED = "stopped"
        DONE = "done"

    owner = models.ForeignKey(User, models.CASCADE, related_name="surveys")
    questions = models.JSONField()
    scale = models.JSONField(default=list, blank=True, help_text="Its lowest and highest value.")
    choices = models.JSONField(default=list, blank=True)
    citizens = models.JSONField(help_text="The ids of those asked.")
    model = models.CharField(max_length=200)
    fingerprint = models.CharField(max_length=64, blank=True, help_text="Of the command that began it.")
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    note = models.TextField(blank=True, help_text="Why it stopped.")
    run = models.PositiveIntegerField(default=0, help_text="Rises when it is started or resumed.")
    lanes_left = models.PositiveSmallIntegerField(default=0)
    answered = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"Survey {self.pk}"

    def get_absolute_url(self) -> str:
        return path_of("survey", self.pk)

    @property
    def size(self) -> int:
        return len(self.questions) * len(self.citizens)


class Answer(models.Model):
    survey = models.ForeignKey(Survey, models.CASCADE, related_name="answers", db_index=False)
    citizen = models.ForeignKey(Citizen, models.CASCADE, related_name="answers")
    question = models.PositiveSmallIntegerField(help_text="Its place in the survey, from 0.")
    value = models.JSONField(null=True, blank=True)
    text = models.TextField(blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["survey", "citizen", "question"], name="answered_once")
        ]

    def __str__(self) -> str:
        return f"Answer {self.pk}"
