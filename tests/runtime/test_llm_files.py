"""Downloading and converting an embedded model, and choosing one for the machine."""

import errno
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import gguf
import numpy as np
import pytest
from safetensors.numpy import load_file

from runtime.llm import cache, machine
from runtime.llm.base import Message, ModelError, Request
from runtime.llm.cache import LARGE, READY_MADE, SMALL, model_file, models_folder
from runtime.llm.choice import build_model, why_chosen
from runtime.llm.hub import disk_error, require_room
from tests.hub import ROOT, write_toy

LOADED = "Loading the model.\n"
READY = "/".join(READY_MADE[LARGE])


def quiet(sentence):
    pass


def kept():
    return sorted(path.name for path in models_folder().glob("*/*"))


@pytest.fixture
def ready(toy):
    """A whole GGUF, long enough for its download to be shown."""
    whole = model_file(str(toy), quiet)
    content = whole.read_bytes() + bytes(12_000_000)
    whole.unlink()
    return content


@pytest.mark.parametrize("sentencepiece", [False, True])
def test_a_folder_of_either_kind_of_tokenizer_is_converted_and_answers(toy, sentencepiece):
    model = build_model(f"embedded:{write_toy(toy.with_name('other'), sentencepiece=sentencepiece)}")
    model.prepare(quiet)
    [answer] = model.complete([Request((Message("user", "abab é"),), 1)])
    assert (answer.completion_tokens, model.small, model.calls_tools) == (1, True, False)


def test_quantizing_moves_a_weight_by_half_a_step_at_most(toy):
    stored = {each.name: each for each in gguf.GGUFReader(model_file(str(toy), quiet)).tensors}[
        "output.weight"
    ]
    original = load_file(toy / "a.safetensors")["lm_head.weight"]
    assert np.abs(gguf.quants.dequantize(stored.data, stored.tensor_type) - original).max() <= 0.6 / 127


def test_simultaneous_starts_convert_once(toy):
    said = []
    with ThreadPoolExecutor(2) as threads:
        files = set(threads.map(lambda _: model_file(str(toy), said.append), range(2)))
    assert [file.name for file in files] == kept() == ["model.gguf"]
    assert sum(sentence.startswith("Converting") for sentence in said) == 1


@pytest.mark.parametrize("share", [0.01, 0.5, 0.99])
def test_a_conversion_that_was_cut_off_is_never_loaded_and_goes_on_where_it_stopped(toy, share):
    file = model_file(str(toy), quiet)
    whole, mark = file.read_bytes(), b"kept"
    first = min(tensor.data_offset for tensor in gguf.GGUFReader(file).tensors)
    marked = whole[:first] + mark + whole[first + len(mark) :]
    file.write_bytes(marked[: int(share * len(whole))])
    file.parent.rename(f"{file.parent}.partial")
    assert cache.on_disk(str(toy)) is None
    assert model_file(str(toy), quiet).read_bytes() == (marked if share > 0.1 else whole)


def test_the_copy_for_the_earlier_runtime_goes(toy):
    (earlier := cache._folder(str(toy), "int8-1")).mkdir(parents=True)
    (earlier / "model.bin").touch()
    model_file(str(toy), quiet)
    assert kept() == ["model.gguf"]


def test_damaged_weights_leave_nothing_in_the_cache(toy):
    (toy / "a.safetensors").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(ModelError, match="could not be converted"):
        model_file(str(toy), quiet)
    assert kept() == []


@pytest.mark.parametrize(
    ("filename", "content", "cause"),
    [
        ("config.json", '{"model_type": "gpt2"}', "gpt2 architecture.*GGUF"),
        ("config.json", '{"model_type": "llama", "rope_scaling": {"factor": 8}}', "uses rope_scaling"),
        ("config.json", "{", "cannot be read"),
        ("tokenizer.json", "{}", "ChatML"),
        ("model.safetensors.index.json", '{"weight_map": {"a": "../a"}}', "does not list its weights"),
    ],
)
def test_a_model_that_cannot_be_run_is_refused_with_the_cause(toy, filename, content, cause):
    (toy / filename).write_text(content)
    with pytest.raises(ModelError, match=cause):
        model_file(str(toy), quiet)


@pytest.mark.parametrize(("name", "cause"), [("typo", "neither a folder nor"), ("typo.gguf", "no file")])
def test_a_mistyped_path_is_not_looked_for_on_the_hub(toy, name, cause):
    with pytest.raises(ModelError, match=cause):
        model_file(str(toy / name), quiet)


def test_a_gguf_is_used_where_it_lies_by_its_name_or_its_folders(ready, tmp_path):
    (folder := tmp_path / "mine").mkdir()
    for name in ("toy-f16.gguf", "toy-Q4_K_M.gguf", "mmproj-Q4_K_M.gguf"):
        (folder / name).write_bytes(ready)
    assert model_file(str(folder), quiet) == folder / "toy-Q4_K_M.gguf"
    assert model_file(str(folder / "toy-f16.gguf"), quiet) == folder / "toy-f16.gguf"
    assert kept() == []


@pytest.mark.parametrize("length", [0, 30, 20_000])
def test_a_file_that_is_no_whole_model_gets_one_sentence(ready, tmp_path, length):
    (file := tmp_path / "cut.gguf").write_bytes(ready[:length] or b"<html>Sign in</html>")
    with pytest.raises(
        ModelError, match=r"^\S+cut.gguf is not a whole GGUF model[^.]*\.cpp[^.]*name another\.$"
    ):
        build_model(f"embedded:{file}").prepare(quiet)


def test_a_full_disk_is_named_before_and_during_the_work(toy, tmp_path):
    assert "disk is too full" in str(disk_error(OSError(errno.ENOSPC, "No space left on device")))
    with pytest.raises(ModelError, match=r"too full to store the model; free [\d.]+ GB more"):
        require_room(tmp_path, 10**16)
    (full := tmp_path / "full.gguf").symlink_to("/dev/full")
    (template := tmp_path / "template").touch()
    files = [full, template, toy / "config.json", toy / "tokenizer.json", *toy.glob("*.safetensors")]
    words = [sys.executable, "-m", "runtime.llm.conversion", *files]
    assert subprocess.run(words, cwd=ROOT, capture_output=True).stderr.strip() == b"%d" % errno.ENOSPC


def test_the_first_start_shows_its_download_and_the_next_calls_nobody(ready, hub):
    hub.files = {READY: ready}
    first = hub.start("embedded:large")
    assert first.stdout.startswith("Downloading the model: ") and first.stdout.endswith(LOADED)
    assert "Downloading the model: 100% of 12 MB.\n" in first.stderr
    hub.calls.clear()
    assert hub.start("embedded:large").stdout == LOADED
    assert hub.calls == []


def test_without_the_ready_file_the_publishers_weights_are_converted_and_not_kept(toy, hub, tmp_path):
    hub.offer(LARGE, toy)
    assert hub.start("embedded:large").stdout.endswith(f"needed only once.\n{LOADED}")
    assert kept() == ["model.gguf"]
    assert not list((tmp_path / "hub").rglob("*.safetensors"))


@pytest.mark.parametrize("ranges", [True, False])
def test_a_download_that_was_cut_off_is_never_loaded_and_goes_on(ready, hub, ranges):
    hub.files, hub.ranges, hub.on_the_way = {READY: ready}, ranges, lambda body: body[:5_000_000]
    assert "True The Hugging Face hub could not be reached" in hub.start("embedded:large").stdout
    assert (cache.on_disk(LARGE), cache.bytes_begun(LARGE)) == (None, 5_000_000)
    hub.on_the_way = lambda body: body
    assert hub.start("embedded:large").stdout.endswith(LOADED)
    assert hub.calls[-1][2] == "bytes=5000000-"
    assert cache.on_disk(LARGE).read_bytes() == ready


def test_a_download_that_arrives_damaged_is_thrown_away(ready, hub):
    hub.files, hub.on_the_way = {READY: ready}, lambda body: body[:-1] + b"x"
    assert "True The model arrived damaged" in hub.start("embedded:large").stdout
    assert kept() == []


@pytest.mark.parametrize(
    ("name", "chosen"), [("some/toy-GGUF", "Q4_K_M"), ("some/toy-GGUF/toy-Q8_0.gguf", "Q8_0")]
)
def test_any_gguf_on_the_hub_can_be_named(ready, hub, name, chosen):
    hub.files = {f"some/toy-GGUF/toy-{size}.gguf": ready for size in ("F16", "Q4_K_M", "Q8_0")}
    assert hub.start(f"embedded:{name}").stdout.endswith(LOADED)
    assert kept() == [f"toy-{chosen}.gguf"]


def test_an_unknown_model_is_named_and_not_retried(hub):
    hub.refusal = (401, "RepoNotFound")
    assert hub.start().stdout.startswith("False The Hugging Face hub has no model named some/toy")


def test_an_unreachable_hub_is_worth_retrying(hub):
    hub.shutdown()
    hub.server_close()
    assert hub.start().stdout.startswith("True The Hugging Face hub could not be reached")


@pytest.mark.parametrize(
    ("memory", "limits", "disk", "chosen", "why"),
    [
        (16, {"memory.max": "max"}, 50, LARGE, "there is room"),
        (4, {}, 50, SMALL, "only 4.0 GB of memory"),
        (16, {"memory.max": "2000000000"}, 50, SMALL, "only 2.0 GB of memory"),
        (16, {"own/memory.max": "3000000000"}, 50, SMALL, "only 3.0 GB of memory"),
        (16, {"memory/memory.limit_in_bytes": "2000000000"}, 50, SMALL, "only 2.0 GB of memory"),
        (16, {}, 1, SMALL, "only 1.0 GB of free disk"),
    ],
)
def test_embedded_is_the_large_model_where_it_fits(
    toy, tmp_path, monkeypatch, memory, limits, disk, chosen, why
):
    for name, limit in (limits | {"self": "0::/own/service"}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{limit}\n")
    monkeypatch.setattr(machine, "GROUPS", tmp_path)
    monkeypatch.setattr(machine, "OWN_GROUPS", tmp_path / "self")
    monkeypatch.setattr(machine.psutil, "virtual_memory", lambda: SimpleNamespace(total=memory * 10**9))
    monkeypatch.setattr(machine, "free_disk", lambda: disk * 10**9)
    monkeypatch.setattr("runtime.llm.choice.default_model", machine.default_model.__wrapped__)
    assert build_model("embedded").name == f"embedded:{chosen}"
    assert why in why_chosen("embedded")
    assert ("embedded:small" if chosen == LARGE else "embedded:large") in why_chosen("embedded")
    assert (build_model("embedded:large").source, why_chosen("embedded:large")) == (LARGE, "")
