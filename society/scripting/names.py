"""Everything that `society` exports. None of it needs Django to be set up first."""

from accounts.records import Account, CreditEntry
from citizens.inference.records import Call, Costs, LanguageModel
from citizens.previews import Decision, Preview
from citizens.records import (
    Citizen,
    Evolution,
    LevelUp,
    Mood,
    MoodChange,
    Progression,
    Relation,
    XpAward,
    XpEntry,
)
from enclaves.records import Enclave, Proposal, ProposalVote
from feed.records import Post, Source, Stimulus
from moderation.records import Draft, Explanation, Lesson, ModerationEntry, Report
from runtime.refusals import Refusal
from society.records import Memory, Session, Settings, Stats, Story

from .network import Network, open_network

__all__ = [
    "Account",
    "Call",
    "Citizen",
    "Costs",
    "CreditEntry",
    "Decision",
    "Draft",
    "Enclave",
    "Evolution",
    "Explanation",
    "LanguageModel",
    "Lesson",
    "LevelUp",
    "Memory",
    "ModerationEntry",
    "Mood",
    "MoodChange",
    "Network",
    "Post",
    "Preview",
    "Progression",
    "Proposal",
    "ProposalVote",
    "Refusal",
    "Relation",
    "Report",
    "Session",
    "Settings",
    "Source",
    "Stats",
    "Stimulus",
    "Story",
    "XpAward",
    "XpEntry",
    "open_network",
]
