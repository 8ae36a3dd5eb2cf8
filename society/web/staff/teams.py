from django.contrib import admin

from runtime.admin.bases import RecordAdmin
from runtime.admin.fields import excerpt, when
from runtime.admin.operations import Operation
from society.models.teams import Assignment, Team, TeamMember, TeamMessage, TeamTask
from society.teams import membership, tasks


@admin.register(Team)
class TeamAdmin(RecordAdmin):
    about = "Seeds that share tasks. To change a team, open it and choose “View on site”."
    list_display = ["id", "name", "owner", "strategy", "max_depth", "max_calls", when("created_at", "made")]
    list_select_related = ["owner"]
    list_filter = ["strategy"]
    search_fields = ["name", "owner__username"]
    operations = [
        Operation(
            "delete",
            "Delete",
            membership.delete_team,
            "Deleted {}.",
            explanation="Its tasks and messages go with it. Its seeds stay.",
            deletes=True,
        )
    ]


@admin.register(TeamMember)
class TeamMemberAdmin(RecordAdmin):
    about = "Which seed is in which team, and as what."
    list_display = ["id", "team", "seed", "role", "is_active"]
    list_select_related = ["team", "seed"]
    list_filter = ["is_active"]
    search_fields = ["team__name", "seed__name", "role"]


@admin.register(TeamMessage)
class TeamMessageAdmin(RecordAdmin):
    about = "Messages within teams. Once read, they are kept for the network's history period."
    list_display = ["id", "team", "sender", "recipient__seed", excerpt("topic"), when("read_at", "read")]
    list_select_related = ["team", "sender", "recipient__seed"]
    list_filter = ["broadcast"]
    search_fields = ["team__name", "topic"]


@admin.register(TeamTask)
class TeamTaskAdmin(RecordAdmin):
    about = "Tasks given to teams. Once finished, they are kept for the network's history period."
    list_display = ["id", "team", excerpt("text"), "state", "calls", when("created_at", "given")]
    list_select_related = ["team"]
    list_filter = ["state"]
    search_fields = ["team__name", "text"]
    operations = [Operation("cancel", "Cancel", tasks.cancel, "Cancelled {}.", lambda task: task.is_open)]


@admin.register(Assignment)
class AssignmentAdmin(RecordAdmin):
    about = "Each seed's part in a team's task."
    list_display = ["id", "task", "name", "depth", "state", excerpt("answer"), excerpt("error")]
    list_select_related = ["task"]
    list_filter = ["state"]
    search_fields = ["name", "text", "answer"]
