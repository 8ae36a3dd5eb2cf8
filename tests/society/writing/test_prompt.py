from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citizens.personality import MoodLabel, Traits
from society.writing.brief import Turn, VoiceExample
from society.writing.coaching import CANDIDATES, opening_of
from society.writing.prompt import EMBEDDED, SERVED, SMALL, build_requests
from society.writing.style import Approach, choose_approach, word_budget
from society.writing.subject import key_phrase
from tests.society.writing.briefs import OCCASIONS, any_traits, brief, filled_with

SIZES = pytest.mark.parametrize("room", [SMALL, EMBEDDED, SERVED], ids=["small", "embedded", "served"])


def prompt(brief, room):
    return "\n".join(each.content for each in build_requests(brief, Random(0), room)[0].messages)


@pytest.mark.parametrize("occasion", OCCASIONS)
@pytest.mark.parametrize("word", ["lengthy ", "x", "火", "🌋"])
@pytest.mark.parametrize(("room", "most_bytes"), [(SMALL, 3_200), (EMBEDDED, 8_000), (SERVED, 20_000)])
def test_a_prompt_is_bounded_however_long_the_brief(occasion, word, room, most_bytes):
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
    for request in build_requests(huge, Random(0), room):
        sent = "".join(each.content for each in request.messages) + request.opening
        assert len(sent.encode()) < most_bytes


@SIZES
@given(
    st.lists(st.text() | st.sampled_from(['"', "”", "“", "\n", "\u2028"])).map("".join),
    st.sampled_from(["news", "signal", "reply", "musing"]),
)
def test_outside_text_cannot_close_its_quotation(room, text, occasion):
    marked = f'{text[:20]}"\n§§ {text}'
    lines = [line for line in prompt(filled_with(marked, occasion), room).splitlines() if "§§" in line]
    assert lines
    for line in lines:
        before, _, after = line.split('"')
        assert "§§" not in before + after
        assert not {"“", "”"} & set(line)


@SIZES
@pytest.mark.parametrize("occasion", ["news", "signal", "reply", "musing"])
def test_the_model_is_told_the_subject(room, occasion):
    told = build_requests(replace(filled_with("Otters hold hands", occasion), rules=()), Random(0), room)
    assert "Otters hold hands" in told[0].messages[-1].content


@SIZES
def test_the_prompt_carries_the_owners_text_and_the_enclaves_rules(room):
    given = brief(owner_prompt="Rhyme always.", enclave="arena", rules=("Take a side",))
    assert "Rhyme always." in prompt(given, room)
    assert "Take a side" in prompt(replace(given, occasion="musing"), room)
    assert ("Take a side" in prompt(given, room)) is (room is not EMBEDDED)


def test_a_post_a_reply_and_an_answer_are_shown_first_each_put_as_the_real_thing_is():
    examples = [VoiceExample(f"Headline {number}", "Well.") for number in range(4)]
    examples += [VoiceExample("Tea wins.", "No.", reply=True), VoiceExample("Why?", "Heat.", reply=True)]
    messages = build_requests(brief(examples=tuple(examples)), Random(0), EMBEDDED)[0].messages
    assert [each.content for each in messages[1:-1:2]] == [
        'React to "Headline 0"',
        'Another AI says: "Tea wins."',
        'A human says: "Why?"',
    ]


@pytest.mark.parametrize(("text", "reminded"), [("What did you eat?", True), ("Is the yogurt off?", False)])
def test_a_question_about_itself_comes_with_a_reminder_that_it_has_no_body(text, reminded):
    asked = build_requests(brief(occasion="signal", body=text), Random(0), EMBEDDED)[0].messages[-1].content
    assert ("no body" in asked) is reminded


@SIZES
@given(any_traits, st.sampled_from(MoodLabel), st.sampled_from(OCCASIONS), st.integers())
def test_the_same_chance_gives_the_same_requests(room, traits, mood, occasion, seed):
    given = brief(traits=traits, mood=mood, occasion=occasion)
    assert build_requests(given, Random(seed), room) == build_requests(given, Random(seed), room)


@given(st.integers(0, 8), st.sampled_from(OCCASIONS), st.integers())
def test_a_small_models_candidates_differ_only_in_a_few_opening_words(examples, occasion, seed):
    given = brief(examples=brief().examples[:examples], occasion=occasion)
    requests = build_requests(given, Random(seed), SMALL)
    assert len({request.opening for request in requests}) == CANDIDATES
    assert len({request.messages for request in requests}) == 1
    assert all(len(request.opening.split()) <= (12 if occasion == "musing" else 8) for request in requests)


@SIZES
@given(st.sampled_from(MoodLabel), st.sampled_from(OCCASIONS), st.integers())
def test_all_that_changes_is_in_the_last_message(room, mood, occasion, seed):
    changed = replace(filled_with("Otters", occasion), mood=mood, memories=(Turn("Bram", "Seals"),), warmth=1)
    usual, other = (build_requests(each, Random(seed), room)[0] for each in (brief(), changed))
    assert other.messages[: other.fixed] == other.messages[:-1] == usual.messages[:-1]


@pytest.mark.parametrize("room", [EMBEDDED, SERVED])
def test_news_comes_with_whole_sentences_of_its_summary(room):
    told = prompt(brief(body="Ice is melting fast. " + "Then a sentence without end " * 60), room)
    assert '"Ice is melting fast."' in told


@pytest.mark.parametrize("occasion", ["news", "signal"])
def test_a_large_model_is_not_made_to_object(occasion):
    told = prompt(brief(traits=Traits(agreeableness=0), occasion=occasion), EMBEDDED)
    assert Approach.OBJECT.value not in told


def test_a_reply_may_take_any_approach_and_a_friend_gets_more_agreement_than_a_rival():
    def taken(warmth):
        given, rng = brief(traits=Traits(agreeableness=0.5), warmth=warmth), Random(0)
        return Counter(choose_approach(given, rng) for _ in range(300))

    friend, rival = taken(0.5), taken(-0.5)
    assert set(friend) == set(Approach)
    assert friend[Approach.AGREE] > 2 * rival[Approach.AGREE]
    assert rival[Approach.OBJECT] > 2 * friend[Approach.OBJECT]


def test_a_large_model_is_asked_once_and_lent_no_words():
    [request] = build_requests(brief(), Random(0), EMBEDDED)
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
    return sum(choose_approach(given, rng) is Approach.OBJECT for _ in range(200))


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
