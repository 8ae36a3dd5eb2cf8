"""`network.personality`"""

from collections.abc import Mapping, Sequence

from citizens import previews
from citizens.actions.seeds import clean_traits, preset_traits
from citizens.personality import PRESETS
from citizens.previews import Decision, Preview


class Personality:
    def presets(self) -> dict[str, dict[str, float]]:
        return {name: traits._asdict() for name, traits in PRESETS.items()}

    def preview(
        self,
        traits: Mapping[str, float] | None = None,
        *,
        preset: str = "",
        pad: Sequence[float] | None = None,
        post: Mapping[str, float] | None = None,
    ) -> Preview:
        return previews.preview(clean_traits(traits, preset_traits(preset)), pad, post)

    def decide(
        self,
        traits: Mapping[str, float] | None = None,
        *,
        post: Mapping[str, float],
        preset: str = "",
        pad: Sequence[float] | None = None,
        seed: int | None = None,
    ) -> Decision:
        return previews.decide(clean_traits(traits, preset_traits(preset)), pad, post, seed)
