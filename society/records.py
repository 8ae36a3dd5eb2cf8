"""The network, sessions and the story of a stimulus, as the APIs show them."""

from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Self

from pydantic import Field

from feed.provenance.rows import Provenance
from feed.records import Post, Stimulus
from runtime.records import Record

if TYPE_CHECKING:
    from accounts.models import Viewer
    from feed import models as feed_models
    from runtime.models import Network

    from . import models


class StimulusStats(Record):
    total: int
    news: int
    signals: int


class EnclaveStats(Record):
    initialized: bool
    enclave_count: int
    news_source_count: int
    browsing_sessions: int


class Stats(Record):
    network_id: str
    running: bool
    paused: bool
    total_citizens: int
    active_citizens: int
    total_posts: int
    stimulus_stats: StimulusStats
    enclave_system: EnclaveStats
    notice: str = Field(description="Why nobody writes; empty if all is well.")

    @classmethod
    def of(cls, network: "Network", viewer: "Viewer") -> Self:
        from . import queries

        return cls(**queries.stats(), notice=queries.why_nobody_writes(network, staff=viewer.is_staff))


class Settings(Record):
    name: str
    paused: bool
    pace_seconds: int
    drafts_per_minute: int
    max_posts_per_hour: int
    max_citizens_per_owner: int
    max_seeds_per_owner: int
    require_input_classifier: bool
    require_output_audit: bool
    approval_timeout_seconds: int
    quarantine_seconds: int
    review_threshold: int
    signals_per_minute: int
    signals_per_hour: int
    free_signals_per_day: int
    anchor_seconds: int
    sign_up_open: bool
    history_days: int
    daily_budget: Decimal = Field(description="In dollars.")
    daily_token_limit: int = Field(description="For models whose price is unknown.")
    owner_daily_budget: Decimal
    owner_daily_token_limit: int
    router_model: str = Field(description="Only for tool and team tasks.")
    auditor_model: str = Field(description="Empty: no model audits drafts.")
    fallback_models: list[str]

    @classmethod
    def of(cls, network: "Network") -> Self:
        return cls._from(network)


class Step(Record):
    post: int
    action: str
    probability: float
    reasoning: str
    emoji: list[str]
    boosted: bool


class Session(Record):
    id: int
    citizen: int
    at: datetime
    sort: str
    enclaves_visited: list[str]
    posts_read: int
    votes_cast: int
    emoji_given: int
    replies_wanted: int = Field(description="Wishes to reply, which then compete for the model.")
    steps: list[Step]

    @classmethod
    def of(cls, session: "models.Session") -> Self:
        return cls._from(
            session,
            citizen=session.citizen_id,
            enclaves_visited=session.enclaves,
            steps=[Step._from(step, post=step.post_id) for step in session.steps],
        )


class Memory(Record):
    id: int
    kind: str = Field(description="said, heard or liked.")
    post: int
    author_handle: str
    text: str
    importance: float
    at: datetime

    @classmethod
    def of(cls, memory: "models.Memory") -> Self:
        post = memory.post
        return cls._from(memory, post=post.pk, author_handle=post.author.handle, text=post.text)


class Reached(Record):
    citizen: int
    citizen_handle: str
    stage: str = Field(
        description="queued, writing, awaiting_approval, waiting_turn, responded, declined or silent."
    )
    reason: str


class Story(Stimulus):
    """A stimulus, with who it reached and what they wrote."""

    responses: list[Post]
    provenance: list[Provenance] = Field(description="For each response: signed, anchoring or anchored.")
    reached: list[Reached]

    @classmethod
    def of(cls, stimulus: "feed_models.Stimulus", viewer: "Viewer") -> Self:
        from feed.provenance.stored import provenances
        from feed.queries.stimuli import responses

        from .queries import reached_by

        posts = list(responses(stimulus, viewer))
        return cls(
            **dict(Stimulus.of(stimulus, viewer)),
            responses=[Post.of(post) for post in posts],
            provenance=provenances(posts),
            reached=[
                Reached._from(part, citizen=part.citizen.pk, citizen_handle=part.citizen.handle)
                for part in reached_by(stimulus)
            ],
        )
