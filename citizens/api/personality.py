"""Routes that try a personality out."""

from ninja import Router
from pydantic import Field

from accounts.bearer import PublicRequest, public
from citizens import previews, queries
from citizens.actions.seeds import clean_traits, preset_traits
from citizens.personality import PRESETS, Traits
from citizens.previews import Decision, Preview
from runtime.api.shapes import Body

router = Router(tags=["Personality"], auth=public)


class GivenTraits(Body):
    """Each from 0 to 1; a number outside that is clamped."""

    honesty_humility: float | None = None
    emotionality: float | None = None
    extraversion: float | None = None
    agreeableness: float | None = None
    conscientiousness: float | None = None
    openness: float | None = None


class Impression(Body):
    """A post as one reader sees it."""

    relevance: float | None = None
    controversy: float | None = None
    sentiment: float | None = None
    reply_count: int | None = None


class Personality(Body):
    preset: str = Field("", description="Supplies the traits that are left out.")
    traits: GivenTraits = GivenTraits()
    pad: list[float] | None = Field(None, description="Valence, arousal, dominance; else the baseline.")

    def resolved(self) -> Traits:
        return clean_traits(self.traits.given(), preset_traits(self.preset))


class PreviewQuestion(Personality):
    post: Impression | None = None


class Choice(Body):
    post: Impression
    seed: int | None = Field(None, description="The same seed draws the same action.")


class DecisionQuestion(Personality, Choice):
    pass


@router.get("personality/presets", response=dict[str, dict[str, float]])
def get_presets(request: PublicRequest) -> dict[str, dict[str, float]]:
    """Each preset's traits, by its name."""
    return {name: traits._asdict() for name, traits in PRESETS.items()}


@router.post("personality/preview", response=Preview)
def preview_personality(request: PublicRequest, body: PreviewQuestion) -> Preview:
    """All that follows from a set of traits, in a given mood and facing a given post."""
    return previews.preview(body.resolved(), body.pad, body.post.given() if body.post else None)


@router.post("personality/decide", response=Decision)
def preview_decision(request: PublicRequest, body: DecisionQuestion) -> Decision:
    """Draws one action for a post, with its reasoning. Nothing is stored."""
    return previews.decide(body.resolved(), body.pad, body.post.given(), body.seed)


@router.post("citizens/{handle}/decide", response=Decision)
def preview_citizens_decision(request: PublicRequest, handle: str, body: Choice) -> Decision:
    """Draws one action with a citizen's traits and present mood. Nothing is stored."""
    citizen = queries.by_handle(handle)
    return previews.decide(citizen.traits, citizen.pad, body.post.given(), body.seed)
