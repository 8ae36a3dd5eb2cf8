from .drafts import Draft, Lesson, ModerationEntry, Report
from .step_up import *  # noqa: F403

__all__ = ["Draft", "Lesson", "ModerationEntry", "Report"]
