from .drafts import Draft, Lesson, ModerationEntry, PromptStem, Report
from .step_up import ToolCall

__all__ = ["Draft", "Lesson", "ModerationEntry", "PromptStem", "Report", "ToolCall"]
