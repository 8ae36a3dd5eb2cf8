"""Turn a name such as `openai:gpt-4.1-mini` into a language model."""

import os
from functools import cache

from runtime.llm import compatible, sdks
from runtime.llm.base import LanguageModel, ModelError
from runtime.llm.cache import LARGE, SMALL
from runtime.llm.embedded import EmbeddedModel
from runtime.llm.machine import default_model
from runtime.llm.providers import HOSTED
from runtime.llm.served import ServedModel

_SIZES = {"small": SMALL, "large": LARGE}
_SDKS = {
    "openai": sdks.ask_openai,
    "anthropic": sdks.ask_anthropic,
    "gemini": sdks.ask_gemini,
    "openrouter": sdks.ask_openai,
}

_embedded = cache(EmbeddedModel)


def build_model(spec: str, *, base_url: str = "", api_key: str = "") -> LanguageModel | None:
    """The model that `spec` names, not yet prepared, or None for `none`. The options are `compatible`'s."""
    provider, _, model = (part.strip() for part in spec.partition(":"))
    match provider.lower(), model:
        case "none", "":
            return None
        case "embedded", _:
            return _embedded(_SIZES.get(model.lower(), model) or default_model()[0])
        case "compatible", _ if model:
            url = _address(base_url, "WUNDERLAND_LLM_BASE_URL", "http://localhost:8080/v1")
            key = _key(api_key, "WUNDERLAND_LLM_API_KEY")
            variables = "WUNDERLAND_LLM_BASE_URL", "WUNDERLAND_LLM_API_KEY"
            return ServedModel("compatible", model, url, variables[0], key, variables[1], ask=compatible.ask)
        case "ollama", _ if model:
            host = os.environ.get("OLLAMA_HOST", "").strip() or "127.0.0.1:11434"
            key = _key(os.environ.get("OLLAMA_API_KEY", ""), "OLLAMA_API_KEY")
            return ServedModel(
                "ollama", model, host, "OLLAMA_HOST", key, "OLLAMA_API_KEY", free=True, ask=sdks.ask_ollama
            )
        case hosted, _ if hosted in HOSTED:
            return _hosted(hosted, model)
    raise ModelError(
        f"{spec!r} names no model. WUNDERLAND_LLM must be none, embedded or <provider>:<model>, "
        f"where the provider is embedded, {', '.join(HOSTED)}, ollama or compatible."
    )


def why_chosen(spec: str) -> str:
    """For a setting that leaves the choice to the machine; else nothing."""
    return default_model()[1] if spec.lower().strip(" :") == "embedded" else ""


def _hosted(name: str, model: str) -> ServedModel:
    provider = HOSTED[name]
    variable = next((each for each in provider.key_variables if os.environ.get(each, "").strip()), None)
    if variable is None:
        raise ModelError(f"The provider {name} needs a key; set {provider.key_variables[0]}.")
    url = _address(os.environ.get(provider.url_variable) or provider.url, provider.url_variable, provider.url)
    key = _key(os.environ[variable], variable)
    return ServedModel(
        name, model or provider.cheap_model, url, provider.url_variable, key, variable, ask=_SDKS[name]
    )


def _address(url: str, variable: str, example: str) -> str:
    if not url.strip().lower().startswith(("http://", "https://")):
        raise ModelError(f"The model needs an address in {variable}, such as {example}.")
    return url.strip().rstrip("/").removesuffix("/chat/completions")


def _key(key: str, variable: str) -> str:
    if not (key.strip().isascii() and key.strip().isprintable()):
        raise ModelError(f"{variable} holds a character that no key has; paste it again.")
    return key.strip()
