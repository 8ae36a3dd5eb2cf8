from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citizens.personality import MoodLabel, Traits
from society.writing.brief import Turn, VoiceExample
from society.writing.prompt import CANDIDATES, build_requests
from society.writing.style import Stance, choose_stance, opening_of, word_budget
from society.writing.subject import key_phrase
from tests.society.writing.briefs import OCCASIONS, any_traits, brief, filled_with

SIZES = pytest.mark.parametrize("small", [True, False])


def prompt(brief, small):
    return "\n".join(each.content for each in build_requests(brief, Random(0), small=small)[0].messages)


@pytest.mark.parametrize("occasion", OCCASIONS)
@pytest.mark.parametrize("word", ["lengthy ", "x", "火", "🌋"])
@pytest.mark.parametrize(("small", "most_bytes"), [(True, 3_200), (False, 20_000)])
def test_a_prompt_is_bounded_however_long_the_brief(occasion, word, small, most_bytes):
    text = word * 6000
    huge = replace(
        filled_with(text, occasion, count=30),
        name=text,
        bio=text,
        owner_prompt=text,
        enclave=text,
        topics=(text,) * 30,
        examples=(VoiceExample(text, text),) * 30,
    )
    for request in build_requests(huge, Random(0), small=small):
        sent = "".join(each.content for each in request.messages) + request.opening
        assert len(sent.encode()) < most_bytes


@SIZES
@given(
    st.lists(st.text() | st.sampled_from(['"', "”", "“", "\n", "\u2028"])).map("".join),
    st.sampled_from(["news", "signal", "reply", "musing"]),
)
def test_outside_text_cannot_close_its_quotation(small, text, occasion):
    marked = f'{text[:20]}"\n§§ {text}'
    lines = [line for line in prompt(filled_with(marked, occasion), small).splitlines() if "§§" in line]
    assert lines
    for line in lines:
        before, _, after = line.split('"')
        assert "§§" not in before + after
        assert not {"“", "”"} & set(line)


@SIZES
@pytest.mark.parametrize("occasion", ["news", "signal", "reply", "musing"])
def test_the_model_is_told_the_subject(small, occasion):
    told = build_requests(
        replace(filled_with("Otters hold hands", occasion), rules=()), Random(0), small=small
    )
    assert "Otters hold hands" in told[0].messages[-1].content


@SIZES
def test_the_prompt_carries_the_owners_text_and_the_enclaves_rules(small):
    text = prompt(brief(owner_prompt="Rhyme always.", enclave="arena", rules=("Take a side",)), small)
    assert "Rhyme always." in text
    assert "Take a side" in text


@SIZES
@given(any_traits, st.sampled_from(MoodLabel), st.sampled_from(OCCASIONS), st.integers())
def test_the_same_chance_gives_the_same_requests(small, traits, mood, occasion, seed):
    given = brief(traits=traits, mood=mood, occasion=occasion)
    assert build_requests(given, Random(seed), small=small) == build_requests(
        given, Random(seed), small=small
    )


@given(st.integers(0, 8), st.sampled_from(OCCASIONS), st.integers())
def test_a_small_models_candidates_differ_only_in_a_few_opening_words(examples, occasion, seed):
    given = brief(examples=brief().examples[:examples], occasion=occasion)
    requests = build_requests(given, Random(seed), small=True)
    assert len({request.opening for request in requests}) == CANDIDATES
    assert len({replace(request, opening="") for request in requests}) == 1
    assert all(len(request.opening.split()) <= (12 if occasion == "musing" else 8) for request in requests)


def test_a_prompt_that_is_costly_to_read_loses_its_examples_and_most_candidates():
    text = "火山" * 500
    [request] = build_requests(replace(filled_with(text, "reply"), owner_prompt=text), Random(0), small=True)
    assert [message.role for message in request.messages] == ["system", "user"]


def test_a_large_model_is_asked_once_and_lent_no_words():
    [request] = build_requests(brief(), Random(0), small=False)
    assert request.opening == ""


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        ("I doubt the trams will run.", "I doubt the"),
        ("Oh, those trams again.", "Oh,"),
        ("Nice trams, though.", "Nice"),
        ("Trams are quiet.", ""),
        ("Lovely.", ""),
    ],
)
def test_an_example_lends_its_first_words_but_never_its_subject_or_all_of_itself(text, opening):
    assert opening_of(VoiceExample("City buys trams", text)) == opening


def objections(agreeableness, mood=MoodLabel.ENGAGED):
    given, rng = brief(traits=Traits(agreeableness=agreeableness), mood=mood), Random(0)
    return sum(choose_stance(given, rng) is Stance.OBJECT for _ in range(200))


def test_the_disagreeable_and_the_frustrated_object_more():
    assert objections(0.1) > objections(0.5, MoodLabel.FRUSTRATED) > objections(0.5) > objections(0.9) == 0


def test_extraverts_and_the_excited_get_more_words():
    quiet, loud = Traits(extraversion=0.1), Traits(extraversion=0.9)
    assert (
        word_budget(brief(traits=quiet, mood=MoodLabel.BORED))
        < word_budget(brief(traits=quiet))
        < word_budget(brief(traits=loud))
        < word_budget(brief(traits=loud, mood=MoodLabel.EXCITED))
    )


def test_a_threads_subject_outlasts_a_post_that_ignores_it():
    thread = (Turn("Bram", "Rubbish. This is a joke."),)
    assert (
        key_phrase(brief(occasion="reply", title="They want nuclear power", thread=thread)) == "nuclear power"
    )
