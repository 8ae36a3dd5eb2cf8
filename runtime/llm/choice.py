"""Turn the WUNDERLAND_LLM setting into a language model."""

from runtime.llm.base import LanguageModel, ModelError
from runtime.llm.compatible import CompatibleModel
from runtime.llm.embedded import EmbeddedModel

DEFAULT_EMBEDDED = "HuggingFaceTB/SmolLM2-360M-Instruct"


def build_model(spec: str, *, base_url: str = "", api_key: str = "") -> LanguageModel | None:
    """The model that `spec` names, not yet prepared, or None for `none`."""
    provider, _, model = (part.strip() for part in spec.partition(":"))
    match provider.lower(), model:
        case "none", "":
            return None
        case "embedded", _:
            return EmbeddedModel(model or DEFAULT_EMBEDDED)
        case "compatible", _ if model:
            if not base_url.strip().lower().startswith(("http://", "https://")):
                raise ModelError(
                    "A compatible model needs WUNDERLAND_LLM_BASE_URL, such as http://localhost:11434/v1."
                )
            return CompatibleModel(model, base_url, api_key)
    raise ModelError(
        f"WUNDERLAND_LLM is {spec!r}, but it must be none, embedded, embedded:<model> or compatible:<model>."
    )
