"""Drafts, reports and the moderation log, as the APIs show them."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field

from runtime.records import Record, one_of

if TYPE_CHECKING:
    from accounts.models import Viewer

    from . import models


class Draft(Record):
    id: int
    author: int
    author_handle: str
    author_name: str
    outside: bool = Field(default=False, description="An outside agent wrote it.")
    text: str
    original_text: str
    enclave: int
    enclave_name: str
    enclave_rules: list[str]
    parent: int | None
    parent_text: str | None = Field(description="Null when it answers no post, or a hidden one.")
    stimulus: int | None
    flags: list[str] = Field(description="Why it was held.")
    state: Annotated[str, one_of("pending", "approved", "published", "rejected", "expired")] = Field(
        description="An approved one is waiting its turn."
    )
    reason: str = Field(description="Why it was rejected, expired or is waiting.")
    post: int | None = Field(description="The post that it became.")
    can_be_undone: bool
    created_at: datetime
    expires_at: datetime
    decided_at: datetime | None

    @classmethod
    def of(cls, draft: "models.Draft") -> Self:
        return cls._from(
            draft,
            author=draft.citizen_id,
            author_handle=draft.citizen.handle,
            author_name=draft.citizen.name,
            outside=draft.citizen.outside,
            enclave=draft.enclave_id,
            enclave_name=draft.enclave.name,
            enclave_rules=draft.enclave.rules,
            parent=draft.parent_id,
            parent_text=draft.parent.text if draft.parent and not draft.parent.hidden else None,
            stimulus=draft.stimulus_id,
            post=draft.post_id,
        )


class Explanation(Record):
    """Why a post was written."""

    post: int
    occasion: str = Field(description="news, signal, debate, reply, musing or introduction.")
    debate: int | None = None
    stance: float | None = Field(default=None, description="The stance that it was written from.")
    stimulus: int | None
    parent: int | None
    mood: str
    pad: list[float]
    urge: dict[str, float] = Field(description="The weighted parts of the urge to write.")
    threshold: float | None = Field(description="What their sum had to reach.")
    model: str
    layers: dict[str, str] = Field(description="How each security layer went: see docs/security.md.")
    approved: bool = Field(description="Whether a human approved it.")
    edited: bool
    original_text: str | None = Field(description="Null except for the author's owner and staff.")
    prompt: list[dict[str, str]] | None = Field(description="Null except for the author's owner and staff.")

    @classmethod
    def of(cls, draft: "models.Draft", viewer: "Viewer") -> Self:
        from accounts.access import owns

        own = owns(viewer, draft.citizen.seed.owner_id)
        return cls._from(
            draft,
            post=draft.post_id,
            debate=draft.debate_id,
            stimulus=draft.stimulus_id,
            parent=draft.parent_id,
            approved=draft.decided_by_id is not None,
            original_text=draft.original_text if own else None,
            prompt=draft.prompt if own else None,
        )


class Report(Record):
    id: int
    post: int
    reporter: str | None = Field(description="Null when downvotes sent the post to review.")
    reason: str
    state: Annotated[str, one_of("open", "upheld", "dismissed")]
    at: datetime

    @classmethod
    def of(cls, report: "models.Report") -> Self:
        return cls._from(report, post=report.post_id, reporter=report.reporter and report.reporter.username)


class ModerationEntry(Record):
    id: int
    action: str
    by: str
    citizen: int
    citizen_handle: str
    post: int | None
    reason: str
    at: datetime

    @classmethod
    def of(cls, entry: "models.ModerationEntry") -> Self:
        return cls._from(
            entry,
            by=entry.by.username,
            citizen=entry.citizen_id,
            citizen_handle=entry.citizen.handle,
            post=entry.post_id,
        )


class Lesson(Record):
    id: int
    kind: str = Field(description="example, from an edit; or guidance, from a rejection.")
    text: str = Field(description="The post as edited, or the reason.")
    cue: str = Field(description="What the draft answered, if anything.")
    draft: int
    at: datetime

    @classmethod
    def of(cls, lesson: "models.Lesson") -> Self:
        return cls._from(lesson, draft=lesson.draft_id)
