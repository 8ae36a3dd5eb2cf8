from datetime import date

from citizens.models import ModelCall
from society.lab.report.calls import model_calls


def called(purpose, tokens, outcome="answered"):
    ModelCall.objects.create(
        purpose=purpose,
        prompt_tokens=tokens,
        completion_tokens=1,
        estimated=False,
        outcome=outcome,
        day=date(2024, 1, 1),
    )


def test_prompt_growth_compares_the_last_tenth_of_writing_with_the_second(db):
    for number in range(20):
        called("writing", 100 + 10 * number)
    called("audit", 9000)
    called("sample", 9000)
    called("writing", 0, "failed")
    assert model_calls() == {
        "calls": 23,
        "not_for_a_post": 1,
        "prompt_tokens_second_tenth": 125,
        "prompt_tokens_last_tenth": 285,
        "prompt_growth": 2.28,
    }


def test_too_few_calls_have_no_growth(db):
    called("writing", 100)
    assert model_calls()["prompt_growth"] is None
