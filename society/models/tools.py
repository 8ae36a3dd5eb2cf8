from django.db import models

from citizens.models import Seed
from runtime import clock


class ToolServer(models.Model):
    """An MCP server whose tools seeds may be allowed. See `society.tools.servers`."""

    class Transport(models.TextChoices):
        HTTP = "http", "Streamable HTTP"
        STDIO = "stdio", "stdio"

    name = models.CharField(max_length=30, unique=True, help_text="Its tools' ids start with this.")
    transport = models.CharField(max_length=5, choices=Transport)
    target = models.CharField(max_length=255, help_text="Its host or program. The rest may be secret.")
    sealed_connection = models.TextField(editable=False)
    capability = models.CharField(
        max_length=200, blank=True, help_text="What a seed must be granted, such as capability:web_access."
    )
    default_tier = models.PositiveSmallIntegerField(
        default=3,
        choices=[(1, "1: runs alone"), (2, "2: reviewed afterwards"), (3, "3: waits for the owner")],
        help_text="Of any tool that has no tier of its own.",
    )
    tool_tiers = models.JSONField(default=dict, blank=True, help_text='By name, such as {"search": 2}.')
    is_active = models.BooleanField(default=True)

    tools = models.JSONField(default=list, blank=True, help_text="As it last listed them.")
    listed_at = models.DateTimeField(null=True, blank=True)
    last_error = models.TextField(blank=True)

    class Meta:
        verbose_name = "MCP server"

    def __str__(self) -> str:
        return self.name

    def tier_of(self, tool: str) -> int:
        """A server's own hints about its tools are not trusted for this."""
        return int(self.tool_tiers.get(tool, self.default_tier))


class Errand(models.Model):
    """The tool rounds before one draft or answer. See `society.tools.errands`."""

    class State(models.TextChoices):
        CHOOSING = "choosing"
        CALLING = "calling"
        OVER = "over"

    seed = models.ForeignKey(Seed, models.CASCADE, related_name="errands")
    task = models.TextField()
    suspicious = models.BooleanField(default=False, help_text="The input classifier doubts its task.")
    sequel = models.JSONField(help_text="The name and arguments of the job that follows it.")
    state = models.CharField(max_length=10, choices=State, default=State.CHOOSING)
    rounds = models.PositiveSmallIntegerField(default=0)
    model = models.CharField(max_length=200, blank=True)
    fault = models.TextField(blank=True, help_text="Why it ended early.")
    created_at = models.DateTimeField(default=clock.now, db_index=True)

    def __str__(self) -> str:
        return f"Errand {self.pk}"


UNDER_WAY = (Errand.State.CHOOSING, Errand.State.CALLING)
