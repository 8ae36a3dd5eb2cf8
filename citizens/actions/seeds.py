"""Creating and editing seeds."""

from collections.abc import Mapping, Sequence
from typing import Any

from accounts.access import require_owner
from accounts.models import User
from citizens.inference.hierarchy import clean_choice
from citizens.models import Seed
from citizens.personality import DEFAULT_TRAITS, PRESETS, Traits, normalize_traits
from runtime.transactions import write
from runtime.validation import InvalidField, clean_text, save_valid

from .evolution import rebase

MAX_EXAMPLES = 20

TraitsGiven = Traits | Mapping[str, object] | None
Examples = Sequence[str | Mapping[str, Any]]


def unsaved_seed(
    owner: User,
    name: str,
    *,
    bio: str = "",
    preset: str = "",
    traits: TraitsGiven = None,
    prompt: str = "",
    examples: Examples = (),
    language: str = "",
    inference_hierarchy: Mapping[str, Any] | None = None,
) -> Seed:
    """A checked seed that is not stored. Traits left out come from the preset, or else the defaults."""
    seed = Seed(owner=owner, **preset_traits(preset)._asdict())
    _assign(seed, name, bio, traits, prompt, examples, language, inference_hierarchy)
    return seed


@write()
def create_seed(owner: User, name: str, *, seed_id: str = "", **details: Any) -> Seed:
    """Store a new seed. `details` are the keyword arguments of `unsaved_seed`."""
    seed = unsaved_seed(owner, name, **details)
    seed.seed_id = seed_id or seed.seed_id
    save_valid(seed)
    return seed


@write()
def update_seed(
    seed: Seed,
    *,
    by: User,
    name: str | None = None,
    bio: str | None = None,
    traits: TraitsGiven = None,
    prompt: str | None = None,
    examples: Examples | None = None,
    language: str | None = None,
    inference_hierarchy: Mapping[str, Any] | None = None,
) -> Seed:
    """Change what is given and keep the rest."""
    require_owner(by, seed.owner_id)
    edited = Seed.objects.get(pk=seed.pk)
    before = edited.traits
    _assign(edited, name, bio, traits, prompt, examples, language, inference_hierarchy)
    save_valid(edited)
    rebase(edited, before)
    seed.refresh_from_db()
    return seed


def _assign(
    seed: Seed,
    name: str | None,
    bio: str | None,
    traits: TraitsGiven,
    prompt: str | None,
    examples: Examples | None,
    language: str | None,
    hierarchy: Mapping[str, Any] | None,
) -> None:
    if name is not None:
        seed.name = clean_text("name", " ".join(name.split()), 60)
    if bio is not None:
        seed.bio = clean_text("bio", bio, 500, required=False)
    if prompt is not None:
        seed.prompt = clean_text("prompt", prompt, 2000, required=False)
    if examples is not None:
        seed.examples = clean_examples(examples)
    if language is not None:
        seed.language = clean_text("language", " ".join(language.split()), 40, required=False)
    if hierarchy is not None:
        seed.inference_hierarchy = clean_choice(hierarchy, seed.inference_hierarchy)
    for trait, value in clean_traits(traits, seed.traits)._asdict().items():
        setattr(seed, trait, value)


def preset_traits(preset: str) -> Traits:
    """The default traits, if no preset is named."""
    if preset and preset.upper() not in PRESETS:
        raise InvalidField("preset", f"choose one of {', '.join(PRESETS)}.")
    return PRESETS.get(preset.upper(), DEFAULT_TRAITS)


def clean_traits(traits: TraitsGiven, base: Traits = DEFAULT_TRAITS) -> Traits:
    try:
        return normalize_traits(traits._asdict() if isinstance(traits, Traits) else traits or {}, base)
    except ValueError as error:
        raise InvalidField("traits", str(error)) from error


def clean_examples(examples: Examples) -> list[dict[str, Any]]:
    """Each example is a post, or a mapping with `text` and perhaps `cue` and `reply`."""
    if not isinstance(examples, list | tuple) or not all(isinstance(e, str | Mapping) for e in examples):
        raise InvalidField("examples", "give a list of posts.")
    if len(examples) > MAX_EXAMPLES:
        raise InvalidField("examples", f"at most {MAX_EXAMPLES}, and there are {len(examples)}.")
    mappings = [{"text": example} if isinstance(example, str) else example for example in examples]
    return [
        {
            "cue": clean_text("examples", str(example.get("cue") or ""), 500, required=False),
            "text": clean_text("examples", str(example.get("text") or ""), 500),
            "reply": bool(example.get("reply")),
        }
        for example in mappings
    ]
