"""Making the world that a simulation starts from."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

from django.conf import settings
from django.db import connection

from accounts.models import User
from feed.debates.actions import begin
from runtime.commands import folder_to_itself
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from society.life.browsing.batch import wake_gently
from society.roster import founding
from society.roster.registration import reconfigure

from . import population
from .plan import Plan


@contextmanager
def empty_folder() -> Iterator[None]:
    """Refuse a data folder that holds a world, and keep `up` and other simulations out meanwhile."""
    _require_no_world()  # before the lock, which is a new file
    with folder_to_itself():
        _require_no_world()
        yield


def _require_no_world() -> None:
    if founding.world_exists():
        message = (
            f"{settings.WUNDERLAND_HOME} already holds a world; "
            "set WUNDERLAND_HOME to a new folder to simulate."
            if connection.vendor == "sqlite"
            else "The database already holds a world; set DATABASE_URL to an empty one to simulate."
        )
        raise Refusal("world_exists", message, status=409)


@write()
def populate(
    plan: Plan, prepare: Callable[[User], object] = lambda admin: None, *, generated: bool = True
) -> None:
    """`prepare` may add citizens or change them, before any debate opens."""
    Network.objects.update(random_seed=plan.seed, origin=Network.Origin.SIMULATION, wordless=not plan.words)
    admin = User.objects.get(username=founding.ADMIN)
    founders = founding.create_founders(admin) if plan.founders else []
    for founder in founders:
        reconfigure(founder, by=admin, require_approval=False)
    for _ in islice(population.generate(admin, plan.seed), plan.citizens - len(founders) if generated else 0):
        pass
    prepare(admin)
    for debate in plan.debates:
        begin(debate)
    wake_gently(Network.current())
