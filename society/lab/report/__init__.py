"""The health of a society in figures, as docs/simulation.md defines them."""

from typing import Any

from runtime.models import Network
from runtime.transactions import snapshot

from .calls import model_calls
from .census import counts, drafting, levels
from .conversation import conversation
from .moods import moods
from .semantics import semantics
from .temperament import rank_correlations
from .voices import voices


def measure() -> dict[str, Any]:
    """The whole report as plain data. It depends on what is stored, and not on when it is asked for."""
    network = Network.current()
    with snapshot():
        return {
            "counts": counts(),
            "moods": moods(network.pace_seconds),
            "rank_correlations": rank_correlations(),
            "conversation": conversation(),
            "semantics": semantics(),
            "voices": voices(),
            "model_calls": model_calls(),
            "levels": levels(),
            "drafts": drafting(network.history_days),
        }
