from django.db import models

from accounts.models import User
from runtime import clock
from runtime.routes import path_of


class Study(models.Model):
    """Work that was started from the lab's page. See `society.studies.background`."""

    class Kind(models.TextChoices):
        EXPERIMENT = "experiment"
        REACTION = "reaction"
        FORK = "fork"
        ADVANCE = "advance"

    class State(models.TextChoices):
        RUNNING = "running"
        STOPPED = "stopped"
        DONE = "done"

    owner = models.ForeignKey(User, models.CASCADE, related_name="studies")
    kind = models.CharField(max_length=10, choices=Kind)
    title = models.CharField(max_length=200)
    order = models.JSONField(help_text="What it was asked to do.")
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    run = models.PositiveIntegerField(default=0, help_text="Rises when it is started or resumed.")
    progress = models.FloatField(default=0)
    note = models.TextField(blank=True, help_text="What it is doing, or why it stopped.")
    results = models.JSONField(default=dict, blank=True)
    report = models.TextField(blank=True, help_text="A page of HTML.")
    sheet = models.TextField(blank=True, help_text="CSV.")
    created_at = models.DateTimeField(default=clock.now)

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return f"Study {self.pk}"

    def get_absolute_url(self) -> str:
        return path_of("study", self.pk)
