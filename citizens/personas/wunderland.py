"""Wunderland configs: the specification's seed table, agent presets, templates, and what `export` writes."""

from typing import Any

from citizens.personality import TRAIT_NAMES

from .entry import Entry, tidy
from .estimates import estimate
from .persona import Persona

MOST_PARTS = 100
ROLES = {"router": "routerModel", "primary": "primaryModel", "auditor": "auditorModel"}
_MARKS = ("hexacoTraits", "seedId", "displayName", "personalityPreset", "securityProfile", "baseSystemPrompt")
_FIELDS = {
    "name": ("displayName", "name"),
    "bio": ("description", "bio"),
    "prompt": ("baseSystemPrompt", "systemPrompt", "prompt"),
    "language": ("language",),
    "preset": ("personalityPreset", "preset"),
    "personality_enabled": ("personalityEnabled",),
    "evolves": ("personalityEvolution",),
    "examples": ("voiceExamples", "postExamples", "examples"),
    "allowed_tools": ("allowedToolIds",),
    "allowed_capabilities": ("allowedCapabilities",),
    "security_profile": ("securityProfile", "security"),
    "step_up": ("stepUpAuthConfig", "stepUpAuth"),
    "inference_hierarchy": ("inferenceHierarchy", "inferenceDefaults"),
    "bindings": ("channelBindings",),
}


def recognises(entry: Entry) -> bool:
    return entry.has(*_MARKS) or isinstance(entry.peek("personality"), dict)


def read(entry: Entry) -> Persona:
    persona = Persona("wunderland", entry.place, entry.text(*_FIELDS["name"]), entry.text("seedId"))
    persona.labels = {detail: entry.label(*names) for detail, names in _FIELDS.items() if entry.has(*names)}
    persona.details = _given(
        **{detail: entry.text(*_FIELDS[detail]) for detail in ("bio", "prompt", "language", "preset")},
        **{detail: entry.switch(*_FIELDS[detail]) for detail in ("personality_enabled", "evolves")},
        **{detail: entry.texts(*_FIELDS[detail]) for detail in ("allowed_tools", "allowed_capabilities")},
        examples=_examples(entry),
        security_profile=_security(entry.part(*_FIELDS["security_profile"])),
        step_up=_step_up(entry.part(*_FIELDS["step_up"])),
        inference_hierarchy=_hierarchy(entry.part(*_FIELDS["inference_hierarchy"])),
    )
    persona.bindings = [_binding(part) for part in entry.parts("channelBindings", most=MOST_PARTS)]
    persona.marked = [trait for trait in entry.texts("estimatedTraits") if trait in TRAIT_NAMES]
    persona.estimates = estimate("\n".join(persona.details.get(detail, "") for detail in ("bio", "prompt")))
    _read_citizen(persona, entry)
    return persona


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value not in (None, "", [], {})}


def _examples(entry: Entry) -> list[Any]:
    names = _FIELDS["examples"]
    listed = entry.raw(*names)
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        return entry.texts(*names)
    parts = entry.parts(*names, most=MOST_PARTS)
    return [{"cue": p.text("cue"), "text": p.text("text"), "reply": bool(p.switch("reply"))} for p in parts]


def _security(profile: Entry) -> dict[str, Any]:
    return _given(
        input_classifier=profile.switch("enablePreLLMClassifier", "preLLMClassifier", "input_classifier"),
        output_audit=profile.switch("enableDualLLMAuditor", "dualLLMAudit", "output_audit"),
    )


def _step_up(rules: Entry) -> dict[str, Any]:
    milliseconds, tiers = rules.number("approvalTimeoutMs"), rules.raw("toolTierOverrides")
    if tiers is not None and not isinstance(tiers, dict):
        raise rules.fault(("toolTierOverrides",), "give an object with a tier for each tool")
    return _given(
        default_tier=rules.whole("defaultTier"),
        tool_tiers={
            tidy(tool): Entry({"toolTierOverrides": tier}, rules.place).whole("toolTierOverrides")
            for tool, tier in (tiers or {}).items()
        },
        timeout_seconds=None if milliseconds is None else round(milliseconds / 1000),
    )


def _hierarchy(models: Entry) -> dict[str, Any]:
    """A model is an object with `providerId` and `modelId`, or in a template a name beside `provider`."""
    provider = models.text("provider")

    def named(target: Entry) -> str:
        return ":".join(filter(None, [target.text("providerId"), target.text("modelId")]))

    def chosen(field: str) -> str:
        if isinstance(models.peek(field), dict):
            return named(models.part(field))
        return f"{provider}:{name}" if (name := models.text(field)) and provider else name

    fallbacks = [named(target) for target in models.parts("fallbackChain", most=MOST_PARTS)]
    return _given(**{role: chosen(field) for role, field in ROLES.items()}, fallbacks=fallbacks)


def _binding(binding: Entry) -> dict[str, Any]:
    return {
        "platform": binding.text("platform"),
        "channel_id": binding.text("channelId"),
        "is_active": binding.switch("isActive") is not False,
        **_given(daily_messages=binding.whole("dailyMessages")),
    }


def _read_citizen(persona: Persona, entry: Entry) -> None:
    """`"citizen": false` is a seed alone, and an object is how its citizen lives."""
    if not isinstance(entry.peek("citizen"), dict):
        persona.is_citizen = entry.switch("citizen") is not False
        persona.settings = _given(topics=entry.texts("worldFeedTopics", "topics", separators=",\n"))
        return
    citizen = entry.part("citizen")
    persona.username = citizen.text("handle")
    persona.settings = _given(
        accept_tips=citizen.switch("acceptTips"),
        cadence=citizen.text("cadence"),
        max_posts_per_hour=citizen.whole("maxPostsPerHour"),
        require_approval=citizen.switch("requireApproval"),
        approval_timeout_seconds=citizen.whole("approvalTimeoutSeconds"),
    )
    if citizen.has("topics"):
        persona.settings["topics"] = citizen.texts("topics")
    persona.labels |= {setting: citizen.label(setting) for setting in persona.settings}
