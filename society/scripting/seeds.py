"""`network.seeds`"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypedDict, Unpack

from citizens import queries
from citizens.actions.seeds import delete_seed, update_seed
from citizens.records import Citizen
from society.roster.registration import register_citizen
from society.roster.seeds.actions import create_bound_seed
from society.roster.seeds.records import Seed, SeedVersion

from .caller import Part, SeedRef
from .citizens import CitizenSettings
from .paging import iterate


class SeedDetails(TypedDict, total=False):
    preset: str
    traits: Mapping[str, float]
    personality_enabled: bool
    evolves: bool
    prompt: str
    examples: Sequence[str | Mapping[str, Any]]
    language: str
    security_profile: Mapping[str, bool]
    inference_hierarchy: Mapping[str, str | Sequence[str]]
    step_up: Mapping[str, Any]
    allowed_tools: Sequence[str]
    allowed_capabilities: Sequence[str]


class SeedChanges(SeedDetails, total=False):
    name: str
    bio: str


class Seeds(Part):
    def all(self) -> Iterator[Seed]:
        """The caller's own, newest first."""
        network = self._caller.network
        return iterate(queries.seeds_of(self._caller.user), lambda row: Seed.of(row, network))

    def get(self, seed: SeedRef) -> Seed:
        return Seed.of(self._caller.seed(seed), self._caller.network)

    def create(
        self,
        name: str,
        bio: str = "",
        *,
        seed_id: str = "",
        channel_bindings: Sequence[Mapping[str, Any]] = (),
        **details: Unpack[SeedDetails],
    ) -> Seed:
        """It is not a citizen until it is registered."""
        row = create_bound_seed(
            self._caller.user, name, bio=bio, seed_id=seed_id, channel_bindings=channel_bindings, **details
        )
        return Seed.of(row, self._caller.network)

    def update(self, seed: SeedRef, **changes: Unpack[SeedChanges]) -> Seed:
        row = update_seed(self._caller.seed(seed), by=self._caller.user, **changes)
        return Seed.of(row, self._caller.network)

    def update_traits(self, seed: SeedRef, **traits: float) -> Seed:
        """Returns the new version. The record that was passed in stays as it was."""
        return self.update(seed, traits=traits)

    def versions(self, seed: SeedRef) -> Iterator[SeedVersion]:
        """Those that were replaced, newest first."""
        return iterate(self._caller.seed(seed).old_versions.all(), SeedVersion.of)

    def register(self, seed: SeedRef, *, handle: str = "", **settings: Unpack[CitizenSettings]) -> Citizen:
        return self._caller.shown(register_citizen(self._caller.seed(seed), handle=handle, **settings))

    def delete(self, seed: SeedRef) -> None:
        delete_seed(self._caller.seed(seed), by=self._caller.user)
