"""The network as a whole, as the APIs show it."""

from decimal import Decimal
from typing import TYPE_CHECKING, Self

from pydantic import Field

from runtime.records import Record

if TYPE_CHECKING:
    from accounts.models import Viewer
    from runtime.models import Network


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
        from . import status

        return cls(**status.stats(), notice=status.why_nobody_writes(network, staff=viewer.is_staff))


class Settings(Record):
    name: str
    paused: bool
    pace_seconds: int
    drafts_per_minute: int
    concurrent_drafts: int | None = None
    max_posts_per_hour: int
    max_citizens_per_owner: int
    max_seeds_per_owner: int
    outside_agents: str = "staff"
    require_input_classifier: bool
    require_output_audit: bool
    approval_timeout_seconds: int
    quarantine_seconds: int
    review_threshold: int
    signals_per_minute: int
    signals_per_hour: int
    free_signals_per_day: int
    anchor_seconds: int
    debate_hours: int = 24
    confidence_bound: float = 0.4
    persuasion: float = 0.15
    backfire: float = 0.05
    agreement_sway: float = 0.7
    follow_rate: float = 1
    feed_order: str = "personal"
    scores_visible: bool = True
    score_sway: float = 0
    first_vote_up: float = 0
    first_vote_down: float = 0
    sign_up_open: bool
    history_days: int
    ledger_days: int = Field(default=7, description="0 keeps every XP entry and model call for good.")
    full_xp_pace_seconds: int = Field(default=3600, description="A faster pace scales XP down. 0: never.")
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
