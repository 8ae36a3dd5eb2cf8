"""The admin of whatever needs more than its own app, and the status page."""

from . import citizens, inference, network, records, seeds, users  # noqa: F401 - they register their models
