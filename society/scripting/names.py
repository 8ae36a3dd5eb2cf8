"""Everything that `society` exports. None of it needs Django to be set up first."""

from accounts.records import Account, CreditEntry
from citizens.inference.records import Call, Costs, LanguageModel
from citizens.previews import Decision, Preview
from citizens.records import (
    Citizen,
    Evolution,
    Follow,
    LevelUp,
    Mood,
    MoodChange,
    Progression,
    Relation,
    XpAward,
    XpEntry,
)
from enclaves.records import Enclave, Proposal, ProposalVote
from feed.debates.records import Debate, Stance, StanceChange
from feed.provenance.rows import Proof
from feed.records import Payment, Post, Source, Stimulus
from moderation.records import Draft, Explanation, Lesson, ModerationEntry, Report
from runtime.refusals import Refusal
from society.agents.records import AgentStatus, Inbox, InboxItem, Registration
from society.bindings.records import Binding, ChatTurn, Delivery
from society.lab.asking.records import Answer, Estimate, Survey
from society.life.records import Memory, Session, Story
from society.ops.records import Settings, Stats
from society.roster.personas.records import ImportedPersona, PersonaImport, SeedOrigin
from society.roster.seeds.records import Seed, SeedVersion
from society.studies.records import Fork, Study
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
from society.writing.records import Rehearsal

from .network import Network, open_network

__all__ = [name for name in dir() if name[0].isupper() or name == "open_network"]
