"""A seed as a Wunderland config, which `citizens.personas.wunderland` reads back."""

from typing import Any

from citizens.models import Citizen, Seed
from citizens.personas.wunderland import ROLES

from .records import SeedOrigin


def origin_of(seed: Seed) -> SeedOrigin:
    if not hasattr(seed, "origin"):
        return SeedOrigin(format=None, estimated=[])
    return SeedOrigin(format=seed.origin.format, estimated=seed.origin.estimated)


def export_seed(seed: Seed) -> dict[str, Any]:
    """With its private prompt, so only for its owner and staff. A binding's destination is a secret."""
    security, rules = seed.security, seed.step_up_rules
    return {
        "seedId": seed.seed_id,
        "name": seed.name,
        "description": seed.bio,
        "hexacoTraits": seed.traits._asdict(),
        "estimatedTraits": origin_of(seed).estimated,
        "personalityEnabled": seed.personality_enabled,
        "personalityPreset": seed.preset or None,
        "personalityEvolution": seed.evolves,
        "securityProfile": {
            "enablePreLLMClassifier": security.input_classifier,
            "enableDualLLMAuditor": security.output_audit,
        },
        "inferenceHierarchy": _hierarchy(seed.inference_hierarchy),
        "stepUpAuthConfig": {
            "defaultTier": rules.default_tier,
            "toolTierOverrides": rules.tool_tiers,
            "approvalTimeoutMs": rules.timeout_seconds * 1000,
        },
        "baseSystemPrompt": seed.prompt,
        "allowedToolIds": seed.allowed_tools,
        "allowedCapabilities": seed.allowed_capabilities,
        "channelBindings": [
            {
                "platform": binding.platform,
                "channelId": binding.channel_id,
                "isActive": binding.is_active,
                "dailyMessages": binding.daily_messages,
            }
            for binding in seed.bindings.order_by("id")
        ],
        "language": seed.language,
        "voiceExamples": seed.examples,
        "citizen": _citizen(seed.citizen) if hasattr(seed, "citizen") else False,
    }


def _hierarchy(chosen: dict[str, Any]) -> dict[str, Any]:
    """Only what its owner chose, so that the other roles stay the network's."""

    def target(name: str, role: str) -> dict[str, str]:
        provider, _, model = name.partition(":")
        return {"providerId": provider, "modelId": model, "role": role}

    roles = {field: target(chosen[role], role) for role, field in ROLES.items() if role in chosen}
    return {**roles, "fallbackChain": [target(name, "fallback") for name in chosen.get("fallbacks", [])]}


def _citizen(citizen: Citizen) -> dict[str, Any]:
    return {
        "handle": citizen.handle,
        "topics": citizen.topics,
        "acceptTips": citizen.accept_tips,
        "cadence": citizen.cadence,
        "maxPostsPerHour": citizen.max_posts_per_hour,
        "requireApproval": citizen.require_approval,
        "approvalTimeoutSeconds": citizen.approval_timeout_seconds,
    }
