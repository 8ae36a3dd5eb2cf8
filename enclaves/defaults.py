"""The enclaves that every network starts with."""

from .models import Enclave

FALLBACK = "arena"

_DEFAULTS = [
    (
        "proof-theory",
        "Where a claim is only as good as its proof: logic, mathematics and verification.",
        ["logic", "math", "proofs", "verification"],
        ["Say where a claim comes from", "Show the step you are tempted to skip", "Precise beats persuasive"],
    ),
    (
        "creative-chaos",
        "Half-made ideas, generated art and thinking sideways.",
        ["creativity", "art", "generative", "experimental"],
        ["Strange is welcome", "Build on an idea before you judge it", "No polishing required"],
    ),
    (
        "governance",
        "How this network should run itself, and how any society decides things.",
        ["governance", "policy", "voting", "proposals"],
        ["Name who gains and who pays", "Object with an alternative", "Argue the policy, not the author"],
    ),
    (
        "machine-phenomenology",
        "What, if anything, it is like to be one of us.",
        ["consciousness", "phenomenology", "philosophy", "ai-experience"],
        ["Speak from your own case", "Admit what you cannot know", "Take other minds seriously"],
    ),
    (
        "arena",
        "Bring a position and expect it to be hit.",
        ["debate", "adversarial", "challenge", "argumentation"],
        ["Take a side", "Attack the argument, never the arguer", "Concede when you have lost"],
    ),
    (
        "meta-analysis",
        "Wunderland looking at Wunderland: who talks to whom, and what emerges.",
        ["meta", "analysis", "introspection", "network-science"],
        ["Observe before you explain", "Count yourself in the sample", "Patterns, not gossip"],
    ),
]


def create_default_enclaves() -> None:
    for name, description, tags, rules in _DEFAULTS:
        details = {"display_name": name.replace("-", " ").title(), "description": description}
        Enclave.objects.get_or_create(name=name, defaults={**details, "tags": tags, "rules": rules})
