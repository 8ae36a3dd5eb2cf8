"""Teams of seeds, their messages and their tasks."""

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from accounts.models import User
from citizens.models import Citizen, Seed
from citizens.personality.teamwork import Capability
from runtime import clock
from runtime.routes import path_of


class Team(models.Model):
    class Strategy(models.TextChoices):
        PERSONALITY_MATCH = "personality_match", "Personality match"
        LOAD_BALANCE = "load_balance", "Load balance"
        SPECIALIZED = "specialized", "Specialized"
        BROADCAST = "broadcast", "Broadcast"

    owner = models.ForeignKey(User, models.PROTECT, related_name="teams")
    name = models.CharField(max_length=60)
    strategy = models.CharField(max_length=20, choices=Strategy, default=Strategy.PERSONALITY_MATCH)
    personality_routing = models.BooleanField(default=True, help_text="Traits may decide who gets a task.")
    max_seeds = models.PositiveSmallIntegerField(
        default=50, validators=[MinValueValidator(1), MaxValueValidator(200)]
    )
    max_depth = models.PositiveSmallIntegerField(
        default=2, validators=[MaxValueValidator(5)], help_text="How often a task may be handed on."
    )
    max_calls = models.PositiveSmallIntegerField(
        default=50,
        validators=[MinValueValidator(1), MaxValueValidator(400)],
        help_text="The model calls that one task may make.",
    )
    created_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return path_of("team", self.pk)


class TeamMember(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="members", db_index=False)
    seed = models.ForeignKey(Seed, models.CASCADE, related_name="team_places")
    role = models.CharField(max_length=60, blank=True)
    capabilities = models.JSONField(default=list, blank=True)
    is_active = models.BooleanField(default=True, help_text="It takes tasks and messages.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "seed"], name="one_place_in_a_team")]

    def __str__(self) -> str:
        return f"Seed {self.seed_id} in team {self.team_id}"

    @property
    def declared(self) -> list[Capability]:
        return [Capability(**each) for each in self.capabilities]

    @property
    def available(self) -> bool:
        suspended = hasattr(self.seed, "citizen") and self.seed.citizen.state == Citizen.State.SUSPENDED
        return self.is_active and not suspended


class TeamMessage(models.Model):
    """One member's copy. A broadcast makes one for each of the others."""

    team = models.ForeignKey(Team, models.CASCADE, related_name="messages")
    sender = models.ForeignKey(Seed, models.CASCADE, null=True, related_name="+", help_text="Or the owner.")
    recipient = models.ForeignKey(TeamMember, models.CASCADE, related_name="inbox")
    topic = models.CharField(max_length=200)
    data = models.JSONField(null=True, blank=True)
    broadcast = models.BooleanField(default=False)
    sent_at = models.DateTimeField(default=clock.now)
    read_at = models.DateTimeField(null=True, blank=True, help_text="When it went into an answer.")

    def __str__(self) -> str:
        return f"Message {self.pk}"


class TeamTask(models.Model):
    class State(models.TextChoices):
        ROUTING = "routing"
        WORKING = "working"
        ANSWERED = "answered"
        FAILED = "failed"
        CANCELLED = "cancelled"

    OPEN = (State.ROUTING, State.WORKING)

    team = models.ForeignKey(Team, models.CASCADE, related_name="tasks")
    sender = models.ForeignKey(Seed, models.SET_NULL, null=True, related_name="+", help_text="Or the owner.")
    text = models.TextField()
    context = models.JSONField(null=True, blank=True)
    strategy = models.CharField(max_length=20, choices=Team.Strategy, blank=True, help_text="As asked for.")
    routing = models.JSONField(
        null=True, blank=True, help_text="Who was chosen and why, unless it was named."
    )
    state = models.CharField(max_length=10, choices=State, default=State.ROUTING)
    error = models.TextField(blank=True)
    calls = models.PositiveSmallIntegerField(default=0)
    max_calls = models.PositiveSmallIntegerField()
    max_depth = models.PositiveSmallIntegerField()
    revision = models.PositiveIntegerField(default=0, help_text="Rises with every step.")
    created_at = models.DateTimeField(default=clock.now)
    moved_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"Task {self.pk}"

    def get_absolute_url(self) -> str:
        return path_of("team", self.team_id) + f"#task-{self.pk}"

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN


class Assignment(models.Model):
    """One seed's part in a task."""

    class State(models.TextChoices):
        WAITING = "waiting"
        WORKING = "working"
        DELEGATED = "delegated"
        TOOLS = "tools"
        ANSWERED = "answered"
        FAILED = "failed"
        CANCELLED = "cancelled"

    OPEN = (State.WAITING, State.WORKING, State.DELEGATED, State.TOOLS)

    task = models.ForeignKey(TeamTask, models.CASCADE, related_name="assignments")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="handed_on")
    depth = models.PositiveSmallIntegerField(default=0)
    seed = models.ForeignKey(Seed, models.SET_NULL, null=True, related_name="assignments")
    name = models.CharField(max_length=60, help_text="The seed's, at the time.")
    text = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    considered = models.BooleanField(default=False, help_text="Whether to hand some of it on is decided.")
    errand = models.ForeignKey("society.Errand", models.SET_NULL, null=True, related_name="+")
    tries = models.PositiveSmallIntegerField(default=0)
    answer = models.TextField(blank=True)
    error = models.TextField(blank=True)
    caution = models.TextField(blank=True, help_text="What the input classifier found suspicious.")
    messages_read = models.PositiveSmallIntegerField(default=0)
    mood = models.CharField(max_length=15, blank=True)
    model = models.CharField(max_length=200, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Part {self.pk} of task {self.task_id}"
