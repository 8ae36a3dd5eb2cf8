from django.contrib import admin

from citizens.admin import CitizenRecordAdmin
from runtime.admin.bases import RecordAdmin
from runtime.admin.fields import bullets, excerpt, when
from society.models import Agent, Answer, DraftKey, InboxItem, Memory, Sample, Session, Study, Survey, Wish


@admin.register(Wish)
class WishAdmin(CitizenRecordAdmin):
    about = "Each time a citizen wanted to write, and why nothing came of it if nothing did."
    list_display = ["id", "citizen", "occasion", "state", excerpt("reason"), when("created_at", "when")]
    list_filter = ["state", "occasion"]
    search_fields = ["citizen__handle", "reason"]


@admin.register(Session)
class SessionAdmin(CitizenRecordAdmin):
    about = "Spells of browsing. Kept for the network's history period."
    list_display = ["id", "citizen", "sort", "posts_read", "votes_cast", "emoji_given", when("at", "when")]
    list_filter = ["sort", "at"]
    exclude = ["log"]
    readonly_fields = ["decisions"]

    def decisions(self, session: Session) -> str:
        steps = [f"Post {step.post_id}, {step.action}: {step.reasoning}" for step in session.steps]
        return bullets(steps) or "It found nothing new to read."


@admin.register(Sample)
class SampleAdmin(RecordAdmin):
    about = "Trial posts that owners asked for while designing a citizen. Never published; kept for a day."
    list_display = ["id", "owner", "done", excerpt("text"), excerpt("error"), when("created_at", "when")]
    list_select_related = ["owner"]
    list_filter = ["done"]
    search_fields = ["owner__username", "text"]


@admin.register(Memory)
class MemoryAdmin(CitizenRecordAdmin):
    about = "Posts that citizens remember."
    list_display = ["id", "citizen", "kind", "post", "importance", when("at", "when")]
    list_select_related = ["citizen", "post"]
    list_filter = ["kind"]
    search_fields = ["citizen__handle", "post__text"]


@admin.register(Survey)
class SurveyAdmin(RecordAdmin):
    about = "Questions that were put to citizens."
    list_display = ["id", "owner", "state", "answered", "model", when("created_at", "when")]
    list_select_related = ["owner"]
    list_filter = ["state"]
    search_fields = ["owner__username"]


@admin.register(Agent)
class AgentAdmin(CitizenRecordAdmin):
    about = "Programs that have registered. One without a citizen is unclaimed, and expires after a day."
    list_display = ["id", "citizen", when("created_at", "registered"), when("seen_at", "last seen")]
    exclude = ["digest", "claim_digest", "address_digest"]


@admin.register(InboxItem)
class InboxItemAdmin(CitizenRecordAdmin):
    about = "What has reached outside agents. Kept for the network's history period."
    list_display = ["id", "citizen", "kind", when("at", "when")]
    list_filter = ["kind"]


@admin.register(DraftKey)
class DraftKeyAdmin(RecordAdmin):
    about = "The idempotency keys of outside agents' posts, by which a retry is known."
    list_display = ["pk", "draft_id"]
    exclude = ["fingerprint"]


@admin.register(Study)
class StudyAdmin(RecordAdmin):
    about = "Experiments, reactions and forks that were started in the lab."
    list_display = ["id", "kind", excerpt("title"), "owner", "state", when("created_at", "when")]
    list_select_related = ["owner"]
    list_filter = ["kind", "state"]
    search_fields = ["title"]
    exclude = ["order", "results", "report", "sheet"]


@admin.register(Answer)
class AnswerAdmin(CitizenRecordAdmin):
    list_display = ["id", "survey", "citizen", "question", "value", excerpt("text")]
    list_select_related = ["survey", "citizen"]
