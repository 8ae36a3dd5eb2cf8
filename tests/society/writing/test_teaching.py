"""An owner's edits, reasons and choice of language, in prompts and checks."""

from random import Random

import pytest

from runtime.llm.base import Completion
from society.writing.brief import Turn, VoiceExample
from society.writing.checks import Dropped, best_draft
from society.writing.prompt import SMALL, build_requests
from tests.society.writing.briefs import OCCASIONS, brief
from tests.society.writing.test_prompt import SIZES, prompt

EDIT = VoiceExample("Comet sighted", "Another dirty snowball comes to call. Keep your lamp lit and look up.")


def draft(text, **changes):
    return best_draft([Completion(text, False, 1, 1)], brief(**changes), [])


@SIZES
def test_an_edit_and_a_reason_reach_the_prompt_beside_the_owners_example(room):
    own = VoiceExample("", "Tides never hurry.")
    told = prompt(brief(examples=(own,), edits=(EDIT,) * 10, guidance=("Fewer puns",)), room)
    assert all(text in told for text in (own.text, EDIT.cue, EDIT.text, "Fewer puns"))


def test_lessons_stay_within_a_small_models_budget():
    long = "lengthy words " * 36
    taught = brief(edits=(VoiceExample(long, long),) * 10, guidance=(long,) * 5)
    assert len(prompt(taught, SMALL)) <= 1600  # about 400 tokens


def test_a_phrase_from_an_edit_may_be_used_again_but_not_the_whole_post():
    signed = "Lava under ice makes for a very poor neighbour this winter. Keep your lamp lit and look up."
    assert draft(signed, edits=(EDIT,), memories=(Turn("Ada", EDIT.text),)) == signed
    with pytest.raises(Dropped, match="owner had edited"):
        draft(EDIT.text, edits=(EDIT,))


@pytest.mark.parametrize(
    ("private", "answer"),
    [
        ("Never mention my rival firm Acme again", "I was told: never mention my rival firm Acme again."),
        ("不要提到我们公司的竞争对手", "主人说过不要提到我们公司的竞争对手所以我不说。"),
    ],
)
def test_a_reason_is_as_private_as_the_owners_prompt_in_any_script(private, answer):
    for secret in ({"guidance": (private,)}, {"owner_prompt": private}):
        with pytest.raises(Dropped, match="gave away"):
            draft(answer, **secret)


@SIZES
@pytest.mark.parametrize("occasion", OCCASIONS)
def test_another_language_is_asked_for_last_and_gets_no_english_opening(room, occasion):
    for request in build_requests(brief(language="Spanish", examples=(), occasion=occasion), Random(0), room):
        assert request.messages[-1].content.endswith("Write in Spanish.") and not request.opening
