"""Making the world that a simulation starts from."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from django.conf import settings
from django.db import connection
from filelock import FileLock, Timeout

from accounts.models import User
from citizens.models import Citizen
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from society import control, founding
from society.registration import reconfigure

from . import population
from .plan import Plan


@contextmanager
def empty_folder() -> Iterator[None]:
    """Refuse a data folder that holds a world, and keep `up` and other simulations out meanwhile."""
    _require_no_world()  # before the lock, which is a new file
    lock = FileLock(settings.WUNDERLAND_HOME / "up.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise Refusal("folder_in_use", f"Wunderland is running on {settings.WUNDERLAND_HOME}.") from None
    try:
        _require_no_world()
        yield
    finally:
        lock.release()


def _require_no_world() -> None:
    migrated = Network._meta.db_table in connection.introspection.table_names()
    if migrated and (Network.objects.filter(founded=True).exists() or Citizen.objects.exists()):
        message = (
            f"{settings.WUNDERLAND_HOME} already holds a world; "
            "set WUNDERLAND_HOME to a new folder to simulate."
            if connection.vendor == "sqlite"
            else "The database already holds a world; set DATABASE_URL to an empty one to simulate."
        )
        raise Refusal("world_exists", message, status=409)


@write()
def populate(plan: Plan) -> None:
    Network.objects.update(random_seed=plan.seed)
    admin = User.objects.get(username=founding.ADMIN)
    founders = founding.create_founders(admin) if plan.founders else []
    for founder in founders:
        reconfigure(founder, by=admin, require_approval=False)
    for _ in islice(population.generate(admin, plan.seed), plan.citizens - len(founders)):
        pass
    control.wake_gently(Network.current())
