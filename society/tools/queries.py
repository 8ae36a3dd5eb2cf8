"""What an owner is told of a seed's tools."""

from collections.abc import Callable

from django.db.models import QuerySet

from accounts.models import User
from citizens.inference.availability import Availability
from citizens.inference.calls import NO_TOOLS
from citizens.models import Seed
from moderation import queries as moderation
from moderation.models import ToolCall
from runtime.llm import current
from runtime.llm.base import ModelError
from runtime.models import Network
from runtime.validation import InvalidField
from society.models.tools import Errand

from . import catalogue, choosing, records

VIEWS: dict[str, Callable[[QuerySet[ToolCall]], QuerySet[ToolCall]]] = {
    "all": QuerySet.all,
    "waiting": moderation.waiting,
    "unreviewed": moderation.unreviewed,
}


def toolbox(seed: Seed) -> records.Toolbox:
    models = Availability(Network.current()).hierarchy(seed)
    inability = choosing.inability(models.router)
    ended = seed.errands.filter(state=Errand.State.OVER, model=models.router).order_by("-id")
    fault = ended.values_list("fault", flat=True).first()
    notices = [inability] if inability else []
    if fault:
        notices.append(f"Its last tool round, with {models.router}, ended early. {fault}")
    if not inability and _is_small(models.primary):
        notices.append(
            f"Its primary model, {models.primary}, is too small to make much of what tools return."
        )
    return records.Toolbox._from(
        seed,
        router=models.router,
        can_call_tools=not inability and fault != NO_TOOLS,
        notices=notices,
        step_up=seed.step_up_rules,
        tools=[
            records.Tool._from(
                tool,
                own_tier=tool.tier,
                tier=catalogue.tier_of(seed, tool),
                allowed=catalogue.is_allowed(seed, tool),
                obstacle=str(catalogue.bar(seed, tool) or ""),
            )
            for tool in catalogue.all_tools(seed)
        ],
    )


def calls(user: User, *, seed: Seed | None, show: str = "all", everyone: bool = False) -> QuerySet[ToolCall]:
    if show not in VIEWS:
        raise InvalidField("show", f"choose one of {', '.join(VIEWS)}.")
    rows = moderation.tool_calls(user, everyone=everyone or bool(seed and user.is_staff))
    return VIEWS[show](rows.filter(seed=seed) if seed else rows)


def _is_small(name: str) -> bool:
    try:
        return current.named(name).small
    except ModelError:
        return False
