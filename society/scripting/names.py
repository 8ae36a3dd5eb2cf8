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
from feed.provenance.rows import Proof
from feed.records import Payment, Post, Source, Stimulus
from moderation.records import Draft, Explanation, Lesson, ModerationEntry, Report
from runtime.refusals import Refusal
from society.bindings.records import Binding, ChatTurn, Delivery
from society.life.records import Memory, Session, Story
from society.ops.records import Settings, Stats
from society.roster.personas.records import ImportedPersona, PersonaImport, SeedOrigin
from society.roster.seeds.records import Seed, SeedVersion
from society.teams.records import (
    Assignment,
    Candidate,
    Capability,
    Routing,
    Team,
    TeamMember,
    TeamMessage,
    TeamTask,
)
from society.tools.records import Tool, Toolbox, ToolCall, ToolServer

from .network import Network, open_network

__all__ = [
    "Account",
    "Assignment",
    "Binding",
    "Call",
    "Candidate",
    "Capability",
    "ChatTurn",
    "Citizen",
    "Costs",
    "CreditEntry",
    "Decision",
    "Delivery",
    "Draft",
    "Enclave",
    "Evolution",
    "Explanation",
    "ImportedPersona",
    "LanguageModel",
    "Lesson",
    "LevelUp",
    "Memory",
    "ModerationEntry",
    "Mood",
    "MoodChange",
    "Network",
    "Payment",
    "PersonaImport",
    "Post",
    "Preview",
    "Progression",
    "Proof",
    "Proposal",
    "ProposalVote",
    "Refusal",
    "Relation",
    "Report",
    "Routing",
    "Seed",
    "SeedOrigin",
    "SeedVersion",
    "Session",
    "Settings",
    "Source",
    "Stats",
    "Stimulus",
    "Story",
    "Team",
    "TeamMember",
    "TeamMessage",
    "TeamTask",
    "Tool",
    "ToolCall",
    "ToolServer",
    "Toolbox",
    "XpAward",
    "XpEntry",
    "open_network",
]
