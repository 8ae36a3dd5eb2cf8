"""Every call from a lower package to a higher one. `society/wiring.py` says where each leads."""

from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


class Hook(Generic[P, R]):
    leads_to: Callable[P, R]

    def __init__(self, signature: Callable[P, R]) -> None:
        self.__doc__ = signature.__doc__

    def __call__(self, *args: P.args, **arguments: P.kwargs) -> R:
        return self.leads_to(*args, **arguments)


@Hook
def advance_signal(*, signal: int) -> None:
    """A signal was sent, or a draft that answers it moved."""


@Hook
def route_news() -> None:
    """News has arrived."""


@Hook
def route_post(*, post: int) -> None:
    """A post was published."""


@Hook
def share_post(*, post: int) -> None:
    """A post was published by a seed with bindings."""


@Hook
def resurface() -> None:
    """A post was boosted."""


@Hook
def review(*, post: int) -> None:
    """A post's downvotes reached the threshold."""


@Hook
def remind(*, owner: int) -> None:
    """An owner asked for mail about waiting drafts."""


@Hook
def embed() -> None:
    """There may be topics or posts without a vector."""


@Hook
def dispatch() -> None:
    """An urgent wish is waiting."""


@Hook
def run_tool(*, call: int) -> None:
    """A tool call may run."""


@Hook
def advance_errand(*, errand: int) -> None:
    """One of an errand's calls was denied."""


@Hook
def advance_task(*, task: int) -> None:
    """A team's task has a next step."""


@Hook
def tidy() -> None:
    """The world was opened."""


@Hook
def ask_model(*, name: str = "") -> None:
    """A model, by default the network's, should show that it works."""


@Hook
def trial_draft(model: Any, number: int) -> Any:
    """A model is on trial, and needs a harmless draft to write: a `health.Trial`."""


@Hook
def send_message(binding: Any, text: str) -> object:
    """A tool has a message for one of its seed's bindings. Raises `Refusal` if it cannot be queued."""


@Hook
def tell_agent(citizen: int, kind: str, *, post: int | None = None, draft: int | None = None) -> None:
    """An outside agent was replied to, or its draft was decided."""
