"""Posts are in `moderation.admin`, since all that staff can do to one is moderation."""

from . import chain, debates, records, sources  # noqa: F401 - they register their models
