"""Creating and editing seeds."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from accounts.access import require_owner
from accounts.models import User
from citizens import queries, safeguards
from citizens.inference.hierarchy import clean_choice
from citizens.models import Citizen, Seed
from citizens.personality import DEFAULT_TRAITS, PRESETS, Traits, normalize_traits
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import InvalidField, clean_list, clean_name, clean_text, save_valid

from .evolution import rebase
from .versions import supersede

MAX_EXAMPLES = 20
RESERVED_IDS = {"new", "import"}

TraitsGiven = Traits | Mapping[str, object] | None
Examples = Sequence[str | Mapping[str, Any]]


def _names(field: str, given: Any) -> list[str]:
    return clean_list(field, given, most=safeguards.MAX_TOOLS, limit=safeguards.TOOL_ID_LENGTH)


def _switch(field: str, given: Any) -> bool:
    if not isinstance(given, bool):
        raise InvalidField(field, "give true or false.")
    return given


_CLEANERS: dict[str, Callable[[Seed, Any], object]] = {
    "name": lambda seed, given: clean_name("name", given, 60),
    "bio": lambda seed, given: clean_text("bio", given, 500, required=False),
    "prompt": lambda seed, given: clean_text("prompt", given, 2000, required=False),
    "examples": lambda seed, given: clean_examples(given),
    "language": lambda seed, given: clean_text("language", " ".join(given.split()), 40, required=False),
    "inference_hierarchy": lambda seed, given: clean_choice(given, seed.inference_hierarchy),
    "personality_enabled": lambda seed, given: _switch("personality_enabled", given),
    "evolves": lambda seed, given: _switch("evolves", given),
    "security_profile": lambda seed, given: safeguards.changed("security_profile", seed.security, given),
    "step_up": lambda seed, given: safeguards.changed("step_up", seed.step_up_rules, given),
    "allowed_tools": lambda seed, given: _names("allowed_tools", given),
    "allowed_capabilities": lambda seed, given: _names("allowed_capabilities", given),
}
DETAILS = (*_CLEANERS, "preset", "traits")
"""What a seed's owner chooses. Traits that are left out come from the preset, or else stay as they are."""


def unsaved_seed(owner: User, name: str, **details: Any) -> Seed:
    """A seed with checked `DETAILS` that is not stored."""
    seed = Seed(owner=owner)
    _assign(seed, {"name": name, **details})
    return seed


@write()
def create_seed(owner: User, name: str, *, seed_id: str = "", **details: Any) -> Seed:
    seed = unsaved_seed(owner, name, **details)
    if queries.room_for_seeds(owner, network := Network.current()) == 0:
        message = f"An owner has at most {network.max_seeds_per_owner} seeds; delete or retire some first."
        raise Refusal("too_many_seeds", message, status=409)
    seed_id = clean_text("seed_id", seed_id, 64, required=False)
    if seed_id in RESERVED_IDS or (seed_id and Seed.objects.filter(seed_id=seed_id).exists()):
        raise InvalidField("seed_id", f"{seed_id} is taken.", code="seed_id_taken")
    seed.seed_id = seed_id or seed.seed_id
    save_valid(seed)
    return seed


@write()
def delete_seed(seed: Seed, *, by: User) -> None:
    """With its versions, bindings and all else that belongs to it alone."""
    require_owner(by, seed.owner_id)
    if Citizen.objects.filter(seed=seed).exists():
        message = f"{seed.name} is a citizen, whose posts need its seed. Retire it instead."
        raise Refusal("seed_is_citizen", message, status=409)
    Seed.objects.filter(pk=seed.pk).delete()


@write()
def update_seed(seed: Seed, *, by: User, **changes: Any) -> Seed:
    """Change the `DETAILS` that are given and keep the rest."""
    require_owner(by, seed.owner_id)
    edited = Seed.objects.get(pk=seed.pk)
    before = edited.traits
    _assign(edited, changes)
    save_valid(edited)
    rebase(edited, before)
    supersede(edited, before)
    seed.refresh_from_db()
    return seed


def _assign(seed: Seed, details: dict[str, Any]) -> None:
    if unknown := sorted(set(details) - set(DETAILS)):
        raise InvalidField(unknown[0], "this is not a detail of a seed.")
    for name, clean in _CLEANERS.items():
        if details.get(name) is not None:
            setattr(seed, name, clean(seed, details[name]))
    base = seed.traits
    if preset := details.get("preset"):
        base, seed.preset = preset_traits(preset), preset.upper()
    for trait, value in clean_traits(details.get("traits"), base)._asdict().items():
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
