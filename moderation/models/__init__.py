from .drafts import Draft, Lesson, ModerationEntry, Report
from .step_up import ToolCall

__all__ = ["Draft", "Lesson", "ModerationEntry", "Report", "ToolCall"]
