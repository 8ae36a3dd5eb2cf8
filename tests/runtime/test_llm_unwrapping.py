import pytest

from runtime.llm.unwrapping import EMPTY, MIXED, ONLY_A_CALL, ONLY_REASONING, SPENT_ON_REASONING
from tests.replies import REASONED, received

POST = "Proofs age well."
MUSING = "Okay, the user wants a post. I should mention proofs. Maybe"


@pytest.mark.parametrize("family", REASONED)
def test_reasoning_is_taken_off_in_any_letter_case(family):
    for case in (str, str.upper, str.lower):
        answer = received(case(REASONED[family]).format("Plan it.", POST))
        assert (answer.text, answer.unusable) == (POST, "")


@pytest.mark.parametrize("family", REASONED)
def test_an_answer_in_lower_case_is_not_taken_for_more_reasoning(family):
    assert received(REASONED[family].format("Plan it ", " proofs age well")).text == "proofs age well"


@pytest.mark.parametrize(
    "raw",
    [
        "<s>Proofs age well.</s>",
        "<|start_header_id|>assistant<|end_header_id|>\n\nProofs age well.<|eot_id|>",
        "<start_of_turn>model\nProofs age well.<end_of_turn><eos>",
        "<|start_of_role|>assistant<|end_of_role|>Proofs age well.<|end_of_text|>",
        "Proofs age well.[|endofturn|]",
        "Proofs age well.[e~[",
        "Proofs age well. <|im_end|>",
        "finalProofs age well.",
        "assistant\n\nProofs age well.",
        "\ufeff&lt;think&gt;Plan it.&lt;/think&gt;Proofs age well.",
        "<|begin_of_box|>Proofs age well.<|end_of_box|>",
        "<|channel>thought\n<channel|>Proofs age well.",
        "Proofs age well.<|im_end|>\n<|im_start|>user\nMore?<|im_end|>\n<|im_start|>assistant\nNo.",
        "Proofs age well.</s>[INST] More? [/INST] No.",
        "Proofs age well.\n<think>Was that good?</think>",
        "Proofs age well.\n<think>Was that",
        'Proofs age well.\n<tool_call>{"name": "search"}</tool_call>',
        "<think>One.</think><think>Two.</think>Proofs age well.",
        "<think><think>Plan it.</think>Proofs age well.",
        "<think>Close with </think> and go on. Plan it.</think>Proofs age well.",
        "No <think> here, I was told.\n</think>\n\nProofs age well.",
    ],
)
def test_control_tokens_and_what_follows_the_turn_are_taken_off(raw):
    assert received(raw).text == POST


@pytest.mark.parametrize(
    ("raw", "meant"),
    [
        (r"Proofs age well.\nCode does not.", "Proofs age well.\nCode does not."),
        (r"Proofs age well\r\n\r\ncode does not", "Proofs age well\n\ncode does not"),
        (r"two things:\nproofs age.\ncode rots", "two things:\nproofs age.\ncode rots"),
        (r"Old proof\nStill standing\nIn the rain.\n", "Old proof\nStill standing\nIn the rain."),
        (r"They call it \"done\", and it isn\u2019t \ud83d\ude00", 'They call it "done", and it isn’t 😀'),
        (r'Run print("a.\nB") first.\nThen rest.', 'Run print("a.\\nB") first.\nThen rest.'),
    ],
)
def test_escapes_in_prose_are_read_as_meant(raw, meant):
    assert received(raw).text == meant


@pytest.mark.parametrize(
    ("raw", "finish_reason", "why"),
    [
        (" ", "stop", EMPTY),
        ("<|im_end|>", "stop", EMPTY),
        ("<think>Plan it.</think>", "stop", ONLY_REASONING),
        ("thought\nPlan it.Proofs age well.", "stop", ONLY_REASONING),
        ("Thinking Process:\n\n1. Plan it.\n\nProofs age well.", "stop", ONLY_REASONING),
        ('<|channel|>commentary to=functions.f <|constrain|>json<|message|>{"a": 1}', "stop", ONLY_REASONING),
        ('[TOOL_CALLS]search[ARGS]{"query": "proofs"}', "stop", ONLY_A_CALL),
        ("<|ponder|>Plan it.<|speak|>Proofs age well.", "stop", MIXED),
        ("<|ponder_start|>Plan it.<|ponder_end|>Proofs age well.", "stop", MIXED),
        ("<|ponder|>Plan it. Then", "length", MIXED),
        (f"{MUSING} not.\n\n{POST}", "stop", MIXED),
        (MUSING, "length", SPENT_ON_REASONING),
        ("We need to write a short post as Ada. It must be dry. So", "length", SPENT_ON_REASONING),
        ("Hmm, a volcano. Let me think. Lava is", "length", SPENT_ON_REASONING),
        ("好的，用户想要一篇帖子。我应该", "length", SPENT_ON_REASONING),
        (None, "length", SPENT_ON_REASONING),
        *((POST, word, f"declined to answer ({word})") for word in ("content_filter", "sensitive", "SAFETY")),
        *((POST, word, f"off ({word})") for word in ("error", "abort", "insufficient_system_resource")),
    ],
)
def test_what_cannot_be_cleaned_with_confidence_has_no_text_and_says_why(raw, finish_reason, why):
    answer = received(raw, finish_reason)
    assert answer.text == "" and why in answer.unusable


@pytest.mark.parametrize("word", [None, "", "stop", "STOP", "eos", "eos_token", "end_turn", "COMPLETE"])
def test_servers_have_many_words_for_a_finished_answer(word):
    answer = received(POST, word)
    assert (answer.text, answer.cut_off) == (POST, False)


@pytest.mark.parametrize("word", ["length", "model_length", "max_tokens", "model_context_window_exceeded"])
def test_an_answer_that_reached_its_limit_is_kept_as_cut_off(word):
    answer = received("Okay, so proofs age well. And", word)
    assert (answer.text, answer.cut_off) == ("Okay, so proofs age well. And", True)


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_the_servers_own_reasoning_field_is_believed(field):
    thought = "Lava, then ice, then something dry about both of them."
    assert received(thought, "length", **{field: thought}).unusable == SPENT_ON_REASONING
    assert received(f"{thought}\n{POST}", **{field: thought}).text == POST
    assert received(POST, **{field: f"Perhaps: {POST}"}).text == POST
    assert received(None, **{field: thought}).unusable == ONLY_REASONING
    assert received("We need to write more. And", "length", **{field: thought}).text


@pytest.mark.parametrize(
    "answer",
    [
        "A template looks like this:\n```\n<|im_start|>user\nHi<|im_end|>\n<think>\nHm\n</think>\n```",
        "```xml\n<response>\n<analysis>Up</analysis>\n</response>\n```",
        "Put it in <answer>these</answer>, and end with <|im_end|>, always.",
        "Here is my response: no.",
        "It was <s>ten</s> nine.",
        "Reasoning: both are even.\nAnswer: 4",
        '{"text": "One.\\nTwo.", "path": "C:\\\\New"}',
    ],
)
def test_an_answer_may_show_marks_and_escapes(answer):
    assert received(answer).text == answer
    assert received(f"<think>Plan it.</think>{answer}").text == answer
