from .agents import Agent, DraftKey, InboxItem
from .bindings import Binding, ChatTurn, Delivery
from .life import Memory, RecordedStep, Sample, Session, Wish
from .personas import Origin, Upload
from .studies import Study
from .surveys import Answer, Survey
from .teams import Assignment, Team, TeamMember, TeamMessage, TeamTask
from .tools import Errand, ToolServer
