"""Everything that `society` exports. None of it needs Django to be set up first."""

from accounts.records import Account, CreditEntry
from citizens.previews import Decision, Preview
from citizens.records import Citizen, LevelUp, Mood, MoodChange, Progression, XpAward, XpEntry
from enclaves.records import Enclave, Proposal, ProposalVote
from feed.records import Post, Source, Stimulus
from moderation.records import Draft, Explanation, ModerationEntry, Report
from runtime.refusals import Refusal
from society.records import Session, Settings, Stats, Story

from .network import Network, open_network

__all__ = [
    "Account",
    "Citizen",
    "CreditEntry",
    "Decision",
    "Draft",
    "Enclave",
    "Explanation",
    "LevelUp",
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
