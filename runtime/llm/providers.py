"""The hosted providers, and the environment variables that their users already have."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Provider(NamedTuple):
    key_variables: tuple[str, ...]
    url_variable: str
    url: str
    cheap_model: str
    price_list: str
    """Its name in genai-prices."""


HOSTED = {
    "openai": Provider(
        ("OPENAI_API_KEY",), "OPENAI_BASE_URL", "https://api.openai.com/v1", "gpt-4.1-mini", "openai"
    ),
    "anthropic": Provider(
        ("ANTHROPIC_API_KEY",),
        "ANTHROPIC_BASE_URL",
        "https://api.anthropic.com",
        "claude-haiku-4-5",
        "anthropic",
    ),
    "gemini": Provider(
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        "GOOGLE_GEMINI_BASE_URL",
        "https://generativelanguage.googleapis.com",
        "gemini-flash-lite-latest",
        "google",
    ),
    "openrouter": Provider(
        ("OPENROUTER_API_KEY",),
        "OPENROUTER_BASE_URL",
        "https://openrouter.ai/api/v1",
        "openai/gpt-4.1-mini",
        "openrouter",
    ),
}
VARIABLES = (
    *(name for each in HOSTED.values() for name in (*each.key_variables, each.url_variable)),
    "ANTHROPIC_WORKSPACE_ID",
    "OLLAMA_HOST",
    "OLLAMA_API_KEY",
)


def provider_with_key(environment: Mapping[str, str]) -> str | None:
    """The first whose own key is set. GOOGLE_API_KEY does not count: it serves many other Google APIs."""
    return next(
        (name for name, each in HOSTED.items() if environment.get(each.key_variables[0], "").strip()), None
    )


@dataclass(frozen=True)
class Server:
    """Where a model is served, and the variables that say so."""

    provider: str
    model: str
    url: str
    url_variable: str
    key: str = field(default="", repr=False)
    key_variable: str = ""
