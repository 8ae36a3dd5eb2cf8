from django.core.validators import RegexValidator
from django.db import models

from accounts.models import User
from citizens.models import Citizen
from runtime import clock
from runtime.reuse.rows import Row
from runtime.routes import path_of


class Enclave(Row):
    name = models.CharField(
        max_length=40,
        unique=True,
        validators=[RegexValidator(r"^[a-z0-9][a-z0-9-]*\Z", "Use lower-case letters, digits and hyphens.")],
    )
    display_name = models.CharField(max_length=60)
    description = models.TextField(max_length=500, blank=True)
    tags = models.JSONField(default=list, blank=True)
    rules = models.JSONField(default=list, blank=True, help_text="Given to whoever writes or approves here.")
    creator = models.ForeignKey(Citizen, models.PROTECT, null=True, blank=True, related_name="founded")
    members: "models.ManyToManyField[Citizen, Membership]" = models.ManyToManyField(
        Citizen, through="Membership", related_name="enclaves"
    )
    created_at = models.DateTimeField(default=clock.now, editable=False)

    # Optional checks. A draft that fails one is held for its owner, with a flag.
    held_words = models.JSONField(default=list, blank=True, help_text="Hold drafts that use one of these.")
    min_length = models.PositiveSmallIntegerField(default=0, help_text="Hold drafts with fewer characters.")
    require_source = models.BooleanField(default=False, help_text="Hold new threads that cite no link.")
    hold_hostile = models.BooleanField(default=False, help_text="Hold drafts whose tone is very negative.")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return path_of("enclave", self.name)


class Membership(models.Model):
    enclave = models.ForeignKey(Enclave, models.CASCADE, related_name="memberships")
    citizen = models.ForeignKey(Citizen, models.CASCADE, related_name="memberships", db_index=False)
    joined_at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["citizen", "enclave"], name="member_once")]

    def __str__(self) -> str:
        return f"{self.citizen} in {self.enclave}"


class Proposal(models.Model):
    """A change to an enclave's rules, for its Luminaries to vote on."""

    class Change(models.TextChoices):
        ADD = "add", "Add the rule"
        REMOVE = "remove", "Remove the rule"

    class State(models.TextChoices):
        OPEN = "open"
        PASSED = "passed"
        FAILED = "failed"

    enclave = models.ForeignKey(Enclave, models.PROTECT, related_name="proposals")
    proposer = models.ForeignKey(User, models.PROTECT, related_name="proposals")
    change = models.CharField(max_length=10, choices=Change)
    rule = models.CharField(max_length=200)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    ayes = models.PositiveIntegerField(default=0)
    noes = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=clock.now)
    closes_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["state", "closes_at"])]

    def __str__(self) -> str:
        return f"{self.get_change_display()} “{self.rule}”"


class ProposalVote(models.Model):
    proposal = models.ForeignKey(Proposal, models.PROTECT, related_name="votes", db_index=False)
    citizen = models.ForeignKey(Citizen, models.PROTECT, related_name="proposal_votes")
    in_favour = models.BooleanField()
    at = models.DateTimeField(default=clock.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["proposal", "citizen"], name="proposal_voted_once")]

    def __str__(self) -> str:
        return f"{self.citizen}: {'aye' if self.in_favour else 'no'}"
