"""A citizen described to the model that answers for it."""

from citizens.models import Citizen
from citizens.personality import Traits
from runtime.words import clip
from society.writing import prompt, sides
from society.writing.briefing import brief_of

STANCES_TOLD = 5
# For each trait, low and then high: a word for each of its four facets. None is in the IPIP-HEXACO items.
_FACETS = (
    ("manipulative, dishonest, materialistic and conceited", "sincere, honest, unmaterialistic and humble"),
    ("brave, unflappable, independent and cold", "timid, anxious, clingy and tender"),
    ("quiet, gloomy, solitary and shy", "outspoken, cheerful, gregarious and bold"),
    ("stubborn, vengeful, harsh and quarrelsome", "accommodating, lenient, gentle and placid"),
    ("lazy, chaotic, sloppy and reckless", "industrious, organised, meticulous and cautious"),
    ("uncultured, uninventive, incurious and traditional", "cultured, inventive, curious and unorthodox"),
)
_DEGREES = ("slightly", "somewhat", "quite", "extremely", "extremely")


def traits_in_words(traits: Traits) -> str:
    return " ".join(
        f"You are {_DEGREES[int(abs(value - 0.5) * 9)]} {facets[value >= 0.5]}."
        for value, facets in zip(traits, _FACETS, strict=True)
    )


def described(citizen: Citizen, room: prompt.Room) -> str:
    """What changes least comes first, for the model's cache."""
    seed = citizen.seed
    held = citizen.stances.order_by("-debate").values_list("debate__claim", "stance")[:STANCES_TOLD]
    return prompt.lines(
        f"You are {clip(seed.name, 60)}. Answer in character, truthfully, even where that is unflattering.",
        traits_in_words(seed.traits) if seed.personality_enabled else "",
        clip(seed.bio, room.example),
        clip(seed.prompt, room.owner_prompt),
        *(f"You {sides.conviction_in_words(stance)} {prompt.quote(claim, 800)}" for claim, stance in held),
        prompt.mood(brief_of(seed, "signal", citizen.mood)),
    )
