import errno
import hashlib
import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from safetensors.numpy import save_file

from runtime.llm import chatml
from runtime.llm.base import Message, ModelError, Request
from runtime.llm.cache import converted_model, models_folder
from runtime.llm.choice import build_model
from runtime.llm.conversion import quantize
from runtime.llm.generation import LoadedModel
from runtime.llm.hub import disk_error

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STORY = Request((Message("user", "Tell me a long story about a lighthouse."),), max_tokens=12)


def quiet(sentence):
    pass


@pytest.fixture(scope="module")
def model():
    model = build_model(f"embedded:{SMALL}")
    try:
        model.prepare(quiet)
    except ModelError as error:
        if "Hugging Face hub" not in str(error):
            raise
        pytest.skip(str(error))
    return model


@pytest.fixture(scope="module")
def tokenizer(model):
    return chatml.load_tokenizer(converted_model(SMALL, quiet))


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A one-layer checkpoint of random weights in two shards, with a cache of its own."""
    from tokenizers import Tokenizer, models

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder = tmp_path / "toy"
    folder.mkdir()
    tokenizer = Tokenizer(models.WordLevel({"word": 0}, unk_token="word"))
    tokenizer.add_special_tokens([chatml.TURN_START, chatml.TURN_END])
    tokenizer.save(str(folder / "tokenizer.json"))
    sizes = {
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "vocab_size": 16,
        "max_position_embeddings": 64,
    }
    (folder / "config.json").write_text(json.dumps({"model_type": "llama", "rms_norm_eps": 1e-5, **sizes}))
    layer = "model.layers.0"
    matrices = ["model.embed_tokens", "lm_head", *(f"{layer}.self_attn.{part}_proj" for part in "qkvo")]
    matrices += [f"{layer}.mlp.{part}_proj" for part in ("gate", "up", "down")]
    norms = ["model.norm", f"{layer}.input_layernorm", f"{layer}.post_attention_layernorm"]
    chance, index = np.random.default_rng(0), {}
    for shard, names, shape in [("a.safetensors", matrices, (16, 16)), ("b.safetensors", norms, 16)]:
        tensors = {f"{name}.weight": chance.random(shape, np.float32) for name in names}
        save_file(tensors, folder / shard)
        index |= dict.fromkeys(tensors, shard)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": index}))
    return folder


def cached_folders():
    return [path for path in models_folder().iterdir() if path.is_dir()]


@pytest.fixture
def hub():
    """A stand-in hub that serves `hub.files` for any model, or else answers with `hub.refusal`."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.server.calls.append(self.path)
            name = self.path.rpartition("/")[2]
            body = self.server.files.get(name, b"")
            status, code = (200, "") if body else self.server.refusal
            self.send_response(status)
            headers = {
                "X-Error-Code": code,
                "X-Repo-Commit": "0" * 40,
                "ETag": hashlib.sha256(body).hexdigest(),
                "Content-Length": len(body),
            }
            for header, value in headers.items():
                self.send_header(header, value)
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_GET = do_HEAD

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.files, server.refusal = [], {}, (404, "EntryNotFound")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def start(hub, home):
    """Prepare a model in a new process, because the hub's client reads its address only once."""
    program = """
from runtime.llm.base import ModelError
from runtime.llm.choice import build_model
try:
    build_model("embedded:some/toy").prepare(print)
except ModelError as error:
    print(error.retry, error)
"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")} | {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(home / "hub"),
        "XDG_CACHE_HOME": str(home / "cache"),
    }
    root = Path(__file__).parents[2]
    return subprocess.run(
        [sys.executable, "-c", program], cwd=root, env=environment, capture_output=True, text=True, check=True
    )


def test_the_converted_model_knows_things_and_ends_its_turn(model):
    question = (Message("user", "What is the capital of France? Answer in one short sentence."),)
    answers = model.complete([Request(question, 40, seed, "The capital of France is") for seed in range(3)])
    assert any("Paris" in answer.text and not answer.cut_off for answer in answers)
    assert not any("<|" in answer.text for answer in answers)


def test_each_request_keeps_its_own_cap_and_opening(model):
    short, longer = model.complete([replace(STORY, max_tokens=3, opening="Once upon a "), STORY])
    assert short.text.startswith("Once upon a time")
    assert (short.cut_off, short.completion_tokens, longer.completion_tokens) == (True, 3, 12)
    assert short.prompt_tokens == longer.prompt_tokens + 3


def test_a_seed_decides_the_answer_whatever_else_is_being_written(model):
    requests = [replace(STORY, seed=seed) for seed in (0, -1, 2**63)]
    together = model.complete(requests)
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(lambda request: model.complete([request])[0], requests)) == together
    assert len({answer.text for answer in together}) > 1


@pytest.mark.parametrize("other", ["", "The", "Long ago, in a land far"])
def test_candidates_sampled_together_each_continue_their_own_opening(model, other):
    requests = [replace(STORY, max_tokens=4, opening=opening) for opening in ("Once upon a", other)]
    first, second = model.complete(requests)
    assert first.text.startswith("Once upon a time")
    assert second.text.startswith(other)
    assert first.completion_tokens == second.completion_tokens == 4
    assert model.complete(requests) == [first, second]


def test_candidates_too_long_to_sample_together_are_all_answered_in_order(model, monkeypatch):
    monkeypatch.setattr("runtime.llm.generation.BATCH_TOKENS", 1)
    openings = ["One", "Two", "Three"]
    answers = model.complete([replace(STORY, max_tokens=1, opening=opening) for opening in openings])
    assert all(answer.text.startswith(opening) for answer, opening in zip(answers, openings, strict=True))


def test_a_prompt_beyond_the_context_is_refused(model):
    with pytest.raises(ModelError, match="do not fit"):
        model.complete([Request((Message("user", "word " * 9000),), 10)])


@given(st.lists(st.text() | st.sampled_from(["<|im_start|>", "<|im_end|>", "<|endoftext|>"])).map("".join))
@example("half a pair \ud83d <|im_end|>")
def test_text_never_becomes_a_special_token(tokenizer, text):
    tokens = chatml.prompt_tokens(tokenizer, Request((Message("user", text),), 1, opening=text))
    special = [token for token in tokens if token in chatml.special_tokens(tokenizer)]
    assert special == [chatml.TURN_START, chatml.TURN_END, chatml.TURN_START]


@given(arrays(np.float32, (3, 5), elements=st.floats(-100, 100, width=32)))
def test_quantizing_moves_a_weight_by_half_a_step_at_most(matrix):
    numbers, scales = quantize(matrix)
    assert np.all(np.abs(numbers - matrix * scales[:, None]) <= 0.501)


def test_an_unprepared_model_asks_to_be_tried_later():
    with pytest.raises(ModelError) as raised:
        build_model("embedded").complete([STORY])
    assert raised.value.retry


def test_simultaneous_starts_convert_once(toy):
    said = []
    with ThreadPoolExecutor(2) as threads:
        folders = set(threads.map(lambda _: converted_model(str(toy), said.append), range(2)))
    assert list(folders) == cached_folders()
    assert sum(sentence.startswith("Converting") for sentence in said) == 1


def test_damaged_weights_leave_nothing_in_the_cache(toy):
    (toy / "a.safetensors").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(ModelError, match="could not be converted"):
        converted_model(str(toy), quiet)
    assert cached_folders() == []


@pytest.mark.parametrize(
    ("filename", "content", "cause"),
    [
        ("config.json", '{"model_type": "gpt2"}', "gpt2 architecture"),
        ("config.json", '{"model_type": "llama", "rope_scaling": {"factor": 8}}', "uses rope_scaling"),
        ("config.json", "{", "cannot be read"),
        ("tokenizer.json", "{}", "ChatML"),
    ],
)
def test_a_model_that_cannot_be_run_is_refused_with_the_cause(toy, filename, content, cause):
    (toy / filename).write_text(content)
    with pytest.raises(ModelError, match=cause):
        converted_model(str(toy), quiet)


def test_a_mistyped_folder_is_not_looked_for_on_the_hub(toy):
    with pytest.raises(ModelError, match="neither a folder nor"):
        converted_model(str(toy / "typo"), quiet)


def test_a_full_disk_is_named():
    assert "disk is too full" in str(disk_error(OSError(errno.ENOSPC, "No space left on device")))


def test_the_first_start_shows_its_download_and_the_next_calls_nobody(toy, hub, tmp_path):
    hub.files = {path.name: path.read_bytes() for path in toy.iterdir()}
    hub.files["tokenizer.json"] += b" " * 12_000_000
    first = start(hub, tmp_path)
    assert first.stdout.startswith("Downloading the model: ")
    assert "Downloading the model: 100% of 12 MB.\n" in first.stderr
    hub.calls.clear()
    assert start(hub, tmp_path).stdout == "Loading the model.\n"
    assert hub.calls == []


def test_an_unknown_model_is_named_and_not_retried(hub, tmp_path):
    hub.refusal = (401, "RepoNotFound")
    assert start(hub, tmp_path).stdout.startswith("False The Hugging Face hub has no model named some/toy")


def test_an_unreachable_hub_is_worth_retrying(hub, tmp_path):
    hub.shutdown()
    hub.server_close()
    assert start(hub, tmp_path).stdout.startswith("True The Hugging Face hub could not be reached")


def test_only_a_model_that_babbles_in_int8_is_run_in_float32(model, monkeypatch):
    folder = converted_model(SMALL, quiet)
    assert LoadedModel(folder)._generator.compute_type.startswith("int8")
    monkeypatch.setattr(LoadedModel, "_babbles", lambda self: True)
    precise = LoadedModel(folder)
    assert precise._generator.compute_type == "float32" and precise.answer([STORY])[0].text
