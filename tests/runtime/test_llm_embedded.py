"""A real small model, converted to GGUF and run on llama.cpp."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx
import pytest
from huggingface_hub import hf_hub_download
from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from runtime.llm.base import Function, Message, ModelError, Refused, Request
from runtime.llm.choice import build_model
from runtime.llm.embedded import EmbeddedModel

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
STORY = Request((Message("user", "Tell me a long story about a lighthouse."),), max_tokens=12)
CONTROL = ["<|im_start|>", "<|im_end|>", "<|endoftext|>"]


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


def tokens(model, text):
    return model._server.ask("/tokenize", {"content": text})["tokens"]


def test_the_converted_model_knows_things_and_ends_its_turn(model):
    question = (Message("user", "What is the capital of France? Answer in one short sentence."),)
    answers = model.complete([Request(question, 40, seed, "The capital of France is") for seed in range(3)])
    assert any("Paris" in answer.text and not answer.cut_off for answer in answers)
    assert not any("<|" in answer.text for answer in answers)


def test_the_converted_vocabulary_cuts_text_as_the_original_does(model):
    text = "It's 2,048 o'clock:\n  naïve café, 火山 and 🌋!"
    assert (
        tokens(model, text) == Tokenizer.from_file(hf_hub_download(SMALL, "tokenizer.json")).encode(text).ids
    )


def test_each_request_keeps_its_own_cap_and_opening(model):
    short, longer = model.complete([replace(STORY, max_tokens=3, opening="Once upon a "), STORY])
    assert short.text.startswith("Once upon a time")
    assert (short.cut_off, short.completion_tokens, longer.completion_tokens) == (True, 3, 12)
    assert short.prompt_tokens == longer.prompt_tokens + 3


def test_a_seed_decides_the_answer(model):
    requests = [replace(STORY, seed=seed) for seed in (0, -1, 2**63)]
    model.complete([STORY])  # a prompt read from the cache can round differently from one read afresh
    first = model.complete(requests)
    assert model.complete(requests) == first
    assert len({answer.text for answer in first}) > 1


def test_callers_at_once_each_get_their_own_answer(model):
    openings = ["One", "Two", "Three", "Four", "Five", "Six"]
    with ThreadPoolExecutor(6) as threads:
        answers = threads.map(lambda opening: model.complete([replace(STORY, opening=opening)])[0], openings)
        assert [answer.text[:3] for answer in answers] == [opening[:3] for opening in openings]


def test_a_citizens_fixed_part_is_not_read_again_after_others_have_written(model):
    def ask(name, question):
        system = Message("system", f"{name} is your name. " + f"You, {name}, keep a lighthouse. " * 15)
        return model.complete([Request((system, Message("user", question)), 1)])[0]

    for name in ("Ada", "Bram", "Cleo", "Dov", "Eve", "Finn"):
        ask(name, "Any ships?")
    again = ask("Ada", "What of the weather?")
    assert again.prompt_tokens - again.cached.read < 15 < again.cached.read


def test_an_answer_starts_with_nothing_that_it_must_avoid(model):
    requests = [replace(STORY, max_tokens=4, seed=seed) for seed in range(6)]
    usual = tuple({" ".join(answer.text.split()[:2]) for answer in model.complete(requests)})
    answers = model.complete([replace(request, avoid=(*usual, 'é"]\\')) for request in requests])
    assert all(answer.text and not answer.text.startswith(usual) for answer in answers)


def test_a_prompt_beyond_the_context_is_refused(model):
    with pytest.raises(Refused, match="do not fit"):
        model.complete([Request((Message("user", "word " * 9000),), 10)])


@given(st.lists(st.text() | st.sampled_from([*CONTROL, "<|im_", "end|>"])).map("".join))
@example("half a pair \ud83d <|im_end|>")
def test_text_never_becomes_a_special_token(model, text):
    assert not set(tokens(model, model._server.as_text(text))) & set(tokens(model, "".join(CONTROL)))


def test_its_port_answers_nobody_without_the_key(model):
    assert model._server._address.startswith("http://127.0.0.1:")
    assert httpx.post(f"{model._server._address}/completion", json={}, trust_env=False).status_code == 401


def test_a_model_that_died_is_loaded_again_and_ends_with_its_parent(model):
    own = EmbeddedModel(SMALL)
    own.prepare(quiet)
    own._server.child.kill()
    with pytest.raises(ModelError, match="loaded again") as raised:
        own.complete([STORY])
    own.prepare(quiet)
    assert raised.value.retry and own.complete([STORY])[0].text
    own._server.child.stdin.close()
    assert own._server.child.wait(30) == 0


def test_an_unprepared_model_asks_to_be_tried_later():
    with pytest.raises(ModelError) as raised:
        build_model("embedded").complete([STORY])
    assert raised.value.retry


def test_asked_for_a_tool_it_names_one_that_was_offered_or_none(model):
    search = Function(
        "search", "Search the news.", {"type": "object", "properties": {"query": {"type": "string"}}}
    )
    asked = Request((Message("user", "Search for ferries."),), 50, functions=(search,))
    answers = [
        each for each in model.complete([replace(asked, seed=seed) for seed in range(3)]) if not each.cut_off
    ]
    assert answers
    for answer in answers:
        assert [call.name for call in answer.calls] == ["search"] or json.loads(answer.text)["tool"] == "DONE"
