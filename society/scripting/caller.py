"""Who a script acts as, and the rows behind the names that it gives."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from django.db.models import QuerySet

from accounts import access
from accounts.models import User
from accounts.queries import by_username
from citizens import models as citizen_models
from citizens import queries as citizen_queries
from citizens.records import Citizen
from enclaves import models as enclave_models
from enclaves import queries as enclave_queries
from enclaves.records import Enclave
from feed import models as feed_models
from feed.debates import queries as debates
from feed.debates.records import Debate
from feed.queries import posts
from feed.records import Post
from runtime.models import Network

from .listeners import Listeners
from .paging import iterate


class HasSeedId(Protocol):
    @property
    def seed_id(self) -> str: ...


SeedRef = HasSeedId | str
"""A seed's or a citizen's record, or a seed id."""
CitizenRef = Citizen | str
EnclaveRef = Enclave | str
PostRef = Post | int
DebateRef = Debate | int


@dataclass(frozen=True)
class Caller:
    username: str
    listeners: Listeners

    def named(self, username: str) -> "Caller":
        return Caller(by_username(username).username, self.listeners)

    @property
    def user(self) -> User:
        return by_username(self.username)

    @property
    def network(self) -> Network:
        return Network.current()

    def require_staff(self) -> None:
        access.require_staff(self.user)

    @contextmanager
    def acting(self) -> Iterator[None]:
        """Round whatever can move a mood or a level."""
        yield
        self.listeners.tell()

    def citizen(self, ref: CitizenRef) -> citizen_models.Citizen:
        return citizen_queries.by_handle(ref if isinstance(ref, str) else ref.handle)

    def seed(self, ref: SeedRef) -> citizen_models.Seed:
        return citizen_queries.owned_seed(ref if isinstance(ref, str) else ref.seed_id, self.user)

    def enclave(self, ref: EnclaveRef) -> enclave_models.Enclave:
        return enclave_queries.by_name(ref if isinstance(ref, str) else ref.name)

    def post(self, ref: PostRef) -> feed_models.Post:
        return posts.by_id(ref if isinstance(ref, int) else ref.id, self.user)

    def debate(self, ref: DebateRef) -> feed_models.Debate:
        return debates.by_id(ref if isinstance(ref, int) else ref.id)

    def shown(self, citizen: citizen_models.Citizen) -> Citizen:
        return Citizen.of(citizen, self.user, self.network)

    def listed(self, citizens: QuerySet[citizen_models.Citizen]) -> Iterator[Citizen]:
        user, network = self.user, self.network
        return iterate(
            citizens.select_related("seed__owner"), lambda row: Citizen.of(row, user, network), "id"
        )


class Part:
    """One attribute of a `Network`."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
