"""Moving a fork or a simulation on."""

from random import Random
from typing import Any

from citizens.queries import living
from runtime import clock, commands
from runtime.llm import current
from runtime.models import Network
from runtime.refusals import Refusal
from society.lab.report import measure
from society.lab.simulation.plan import Plan
from society.lab.simulation.run import run
from society.ops import scheduler
from society.studies.processes import Watch, unwatched


def advance(hours: float, seed: int | None = None, watch: Watch = unwatched) -> dict[str, Any]:
    """Returns the report. Raises ModelError, and then the world stays as far as it got."""
    if Network.current().origin == Network.Origin.LIVE:
        message = "This world is live, and its time is real. Advance a copy: `wunderland fork DIR`."
        raise Refusal("live_world", message, status=409)
    with commands.folder_to_itself(), clock.virtual(scheduler.last_moment()) as virtual:
        run_on(virtual, hours, seed, watch)
        return measure()


def run_on(virtual: clock.VirtualClock, hours: float, seed: int | None, watch: Watch) -> None:
    network, start = Network.current(), virtual.now
    network.require_running()
    chance = network.random_seed if seed is None else seed
    # A fork must not sign with the keys that its source's seed gives.
    keys = Random(f"{chance} {start}").getrandbits(48) if network.origin == Network.Origin.FORK else chance
    plan = Plan(citizens=max(1, living().count()), hours=hours, seed=keys)
    if not network.wordless and (model := current.model()):
        model.prepare(lambda sentence: watch(0.0, sentence))
    Network.objects.update(random_seed=chance)

    def tell(done: float, posts: int) -> None:
        watch(done, f"{(virtual.now - start).total_seconds() / 3600:.1f} hours, {posts:,} posts")

    run(plan, virtual, tell, scheduler.tick)


def carry_out(watch: Watch, *, hours: float, seed: int | None) -> dict[str, Any]:
    return advance(hours, seed, watch)
