"""How many calls a model is given at once. The last place is kept for people who are waiting.

`society.writing.lineup` starts only as many drafts as there are places, in the whole network. Here each
process holds all its calls, of whatever purpose, to the same number.
"""

import threading
from collections import defaultdict
from collections.abc import Sequence

from runtime import clock, turns
from runtime.llm import current, llama_server, urgency
from runtime.llm.base import Completion, LanguageModel, Request, Throttled
from runtime.models import Network, Status
from runtime.transactions import write

HOSTED = 16
BY_PROVIDER = {"embedded": llama_server.PLACES, "compatible": 4, "ollama": 2}
WIDEN_SECONDS = 30
"""After this a model that throttled has a place back, and after each further such time twice as many."""


def of(name: str, network: Network, status: Status) -> int:
    # What llama.cpp writes depends on what else is in its batch, and a simulation must repeat.
    suited = 1 if is_embedded(name) and clock.is_virtual() else BY_PROVIDER.get(name.split(":")[0], HOSTED)
    places = network.concurrent_drafts or suited
    if status.narrowed_at is None:
        return places
    steps = int((clock.now() - status.narrowed_at).total_seconds()) // WIDEN_SECONDS
    return min(places, status.narrowed_to + (1 << min(max(0, steps), places)) // 2)


def narrowed(network: Network, names: Sequence[str]) -> list[tuple[str, int, int]]:
    """The models that have lost places by throttling, each with what it has and what it would have."""
    rows = [(name, of(name, network, current.status(name)), of(name, network, Status())) for name in names]
    return [(name, has, full) for name, has, full in rows if has < full]


def ordinary(places: int) -> int:
    """A model with one place has none to keep."""
    return max(1, places - 1)


def is_embedded(name: str) -> bool:
    return name.startswith("embedded:")


class _Gate:
    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.inside = 0
        self.line: list[tuple[urgency.Urgency, object]] = []

    def enter(self, places: int) -> None:
        mine = urgency.now(), object()
        room = places if mine[0] else ordinary(places)
        with self.changed:
            self.line.append(mine)
            self.line.sort(key=lambda each: -each[0])
            try:
                self.changed.wait_for(lambda: self.line[0] is mine and self.inside < room)
                self.inside += 1
            finally:
                self.line.remove(mine)
                self.changed.notify_all()

    def leave(self) -> int:
        """How many are still inside."""
        with self.changed:
            self.inside -= 1
            self.changed.notify_all()
            return self.inside


_gates: defaultdict[str, _Gate] = defaultdict(_Gate)


def complete(model: LanguageModel, requests: Sequence[Request]) -> list[Completion]:
    """Waits for a place."""
    gate, places = _gates[model.name], of(model.name, Network.current(), current.status(model.name))
    try:
        with turns.aside():
            gate.enter(places)
            try:
                return model.complete(requests)
            finally:
                others = gate.leave()
    except Throttled:
        _narrow(model.name, max(1, others))
        raise


@write()
def _narrow(name: str, accepted: int) -> None:
    """To the calls that the server was still working on when it turned one away."""
    status = current.status(name)
    status.narrowed_to, status.narrowed_at = min(accepted, of(name, Network.current(), status)), clock.now()
    status.save()
