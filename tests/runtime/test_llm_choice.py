import subprocess
import sys
from pathlib import Path

import pytest

from runtime.llm.base import ModelError
from runtime.llm.choice import build_model


@pytest.mark.parametrize("spec", ["none", " None\n"])
def test_none_means_no_model(spec):
    assert build_model(spec) is None


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("embedded:small", "embedded:HuggingFaceTB/SmolLM2-360M-Instruct"),
        ("embedded:Large", "embedded:HuggingFaceTB/SmolLM3-3B"),
        ("Embedded: Some/Model ", "embedded:Some/Model"),
        ("compatible:llama3.2:3b", "compatible:llama3.2:3b"),
    ],
)
def test_a_model_is_named_by_provider_and_model(spec, name):
    assert build_model(spec, base_url="http://127.0.0.1/v1").name == name


@pytest.mark.parametrize("spec", ["", "gpt", "none:really", "compatible", "compatible:"])
def test_any_other_setting_is_told_the_choices(spec):
    with pytest.raises(ModelError, match="must be none, embedded"):
        build_model(spec, base_url="http://127.0.0.1/v1")


@pytest.mark.parametrize("base_url", ["", "localhost:11434"])
def test_a_compatible_model_needs_a_full_address(base_url):
    with pytest.raises(ModelError, match="WUNDERLAND_LLM_BASE_URL"):
        build_model("compatible:any", base_url=base_url)


def test_building_imports_nothing_heavy():
    program = (
        "import sys, runtime.embeddings as e, runtime.llm.choice as c;"
        "c.build_model('embedded'); e.Embedder(); print(*sys.modules)"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", program], cwd=Path(__file__).parents[2], text=True
    )
    assert not {"xllamacpp", "onnxruntime", "huggingface_hub", "numpy", "django"} & set(loaded.split())
