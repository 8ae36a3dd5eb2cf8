from .bindings import *  # noqa: F403
from .life import Memory, RecordedStep, Sample, Session, Wish
from .personas import *  # noqa: F403
from .teams import *  # noqa: F403
from .tools import *  # noqa: F403

__all__ = ["Memory", "RecordedStep", "Sample", "Session", "Wish"]
