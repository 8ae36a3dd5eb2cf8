"""The admin of whatever needs more than its own app, and the status page. Importing a module registers it."""

from . import bindings, citizens, inference, network, personas, records, seeds, teams, tools, users  # noqa: F401
