from random import Random

import pytest

from society.writing.checks import Dropped, best_draft
from society.writing.tidy import post_in
from tests.replies import REASONED, ordinary_post, received
from tests.society.writing.briefs import brief

POST = "Proofs age well."
BRIEF = brief()


def post(raw, finish_reason="stop"):
    return post_in(received(raw, finish_reason), BRIEF).text


@pytest.mark.parametrize(
    "raw",
    [
        'Here is the JSON:\n{"text": "Proofs age well."}',
        'Sure! Here\'s the JSON you asked for: {"text": "Proofs age well."}',
        'As requested:\n```json\n{"Post": "Proofs age well."}\n```\nAnything else?',
        '```json\n{"text": "Proofs age well."}\n```',
        "```\nProofs age well.\n```",
        '{"thought": "Plan it.", "response": {"text": "Proofs age well."}}',
        '[{"post": "Proofs age well."}]',
        '{"text": "Proofs\nage well."}',
        "<think>Plan it.</think>\nProofs age well.",
        "Sure! Here is my post: Proofs age well.",
        "Absolutely! Here's a draft in the voice of Ada:\n\n---\n\nProofs age well.",
        "Proofs age well.\n\n(Word count: 3)",
        "Proofs age well.\n\n---\n*Note: I kept it dry.*",
        "**Reasoning:** Plan it.\n\n**Final answer:** Proofs age well.",
        "## Thinking\nPlan it.\n\n## Final Response\nProofs age well.",
        'There you are: {"thought": "Plan it.", "text": "Proofs age well."}',
        'Output:\n{"content": "Proofs age well."}',
        "<tweet>Proofs age well.</tweet>",
        "Ada: “Proofs age well.”",
        "**Proofs** age\n\n[well](https://example.org). #maths #proofs",
        "<p>Proofs <b>age</b> well.</p><|im_end|>",
    ],
)
def test_wrappers_are_taken_off(raw):
    assert post(raw) == POST


@pytest.mark.parametrize("form", ["{}", '"{}"', '{{"text": "{}"}}'])
@pytest.mark.parametrize("escape", ["\\n", "\\n\\n"])
def test_an_escaped_line_break_leaves_two_sentences(form, escape):
    assert post(form.format(f"{POST}{escape}Code does not.")) == f"{POST} Code does not."


@pytest.mark.parametrize(
    ("raw", "finish_reason", "why"),
    [
        ("Okay, the user wants a post. I should mention proofs. Maybe", "length", "tokens on reasoning"),
        pytest.param("Il faut parler des preuves. Voyons. " * 200, "length", "never ended", id="French"),
        ("Proofs age well, and that is a fact. Code", "content_filter", "filter"),
        ("Proofs age well, and that is a fact. Code", "error", "broke the answer off"),
        ("<ponder>Plan it.</ponder>Proofs age well.", "stop", "told apart"),
        ("[PONDER]Plan it.[/PONDER]\nProofs age well.", "stop", "told apart"),
        ("【思考】先计划。【/思考】Proofs age well.", "stop", "told apart"),
        ("Proofs <think>plan it</think> age well.", "stop", "told apart"),
        ("[Thought] Plan it. Proofs age well.", "stop", "reasoning and no answer"),
        ("[Reasoning]\nPlan it.\n[Answer]\nProofs age well.", "stop", "reasoning and no answer"),
        ("<analysis>Plan it.\n\nProofs age well.", "stop", "reasoning and no answer"),
        ("(Thinking: plan (and trim) it.) Proofs age well.", "stop", "reasoning and no answer"),
        ('{"text": null}', "stop", "no post"),
        ('{"name": "search", "arguments": {"text": "proofs"}}', "stop", "no post"),
        ("{'text': 'Proofs age well.'}", "stop", "no post"),
        ('```json\n{"text": "Proofs age', "length", "no post"),
    ],
)
def test_an_answer_in_doubt_makes_no_draft_and_says_why(raw, finish_reason, why):
    with pytest.raises(Dropped, match=why):
        best_draft([received(raw, finish_reason)], BRIEF, [])


def test_a_thousand_ordinary_posts_pass_unchanged():
    chance, posts = Random(15), set()
    while len(posts) < 1000:
        posts.add(ordinary_post(chance))
    for each in sorted(posts):
        assert post(each) == received(each).text == each


DISTRACTIONS = (
    *("\n", "\n\n", "```", "`", '"', "\\n", "<think>", "<answer>", "<reasoning>x</reasoning>", "[/b]"),
    *("<think>x</think>", "[THINK]x[/THINK]", "`</think>`", "and </think>", "</reasoning>"),
    *('{"text": "Zebra."}', "Final answer:", "Here is my post:", "<|im_end|>", "Zebra", "zebra,"),
)


@pytest.mark.parametrize("family", REASONED)
def test_nothing_from_inside_reasoning_is_ever_published(family):
    """The answer is cut anywhere, unless only the prompt said that reasoning had begun."""
    chance, form, published = Random(family), REASONED[family], 0
    for _ in range(60):
        pieces = [chance.choice((ordinary_post(chance), *DISTRACTIONS)) for _ in range(chance.randint(0, 5))]
        raw = form.format(" zebra ".join(["Zebra first.", *pieces, "ends."]), POST)
        cut = chance.randrange(len(raw)) if "opened" not in family and chance.random() < 0.5 else None
        text = post(raw[:cut], "stop" if cut is None else "length")
        assert "zebra" not in text.lower(), raw[:cut]
        published += text == POST
    assert published >= 15
