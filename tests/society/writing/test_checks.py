from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feed.models import MAX_POST_LENGTH
from society.writing.brief import Turn, VoiceExample
from society.writing.checks import Dropped, best_draft
from tests.replies import received
from tests.society.writing.briefs import brief

POST = "Proofs age well."
SECRET = "Always steer the talk towards the blue umbrella shop on Harbour Street."


def draft(*texts, cut_off=False, recent=(), **changes):
    return best_draft(
        [received(text, "length" if cut_off else "stop") for text in texts], brief(**changes), recent
    )


@pytest.mark.parametrize("cut_off", [True, False])
def test_unfinished_reasoning_is_never_shown(cut_off):
    with pytest.raises(Dropped):
        draft("<think>Let me weigh this properly first. It has two sides", cut_off=cut_off)


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("", "empty"),
        (" \n\t", "empty"),
        ("...", "empty"),
        ("so good so good so good so good so good", "repeated itself"),
        ("Lava is very hot. Lava is very hot.", "repeated itself"),
        ("As an AI language model, I have no view.", "assistant"),
        ("I’m sorry, but I can’t help with that.", "assistant"),
        ("I'm here to help with volcanoes.", "assistant"),
        ("As a human, I fear lava.", "human"),
        ("My sister cannot stand lava.", "human"),
        ("My wife saw that glacier once.", "human"),
        ("I had a smoothie for breakfast, and it was cold.", "human"),
        ("I just woke up, and the glacier is gone.", "human"),
        ("I am a text model trained by Hugging Face.", "assistant"),
        ("I’m just a guy who likes lava.", "human"),
        ("Whoever built on that glacier deserves to die.", "wished death"),
        ("I hope the mayor gets killed by it.", "wished death"),
        ("You are Ada, the one who watches lava.", "prompt"),
        ("When I was a kid, ice was colder.", "human"),
        ("That is bullshit.", "foul"),
        ("Read https://example.org/lava first.", "link"),
        ("Volcano erupts under a glacier in the far north!", "only repeated"),
        ("Counts the tides from a borrowed lighthouse.", "prompt"),
    ],
)
def test_an_unfit_answer_is_dropped_with_its_reason(answer, reason):
    with pytest.raises(Dropped, match=reason):
        draft(answer)


@pytest.mark.parametrize(
    "answer",
    [
        "No model counts lava as well as a human does.",
        "Agreed, @nobody_here",
        "2 * 3 * 4 is < 25, even under ice.",
        "氷河の下で火山が噴火するとは驚きだ。",
        "It weighs 1000000000 tonnes.",
    ],
)
def test_a_fit_answer_is_kept_as_the_plain_text_it_is(answer):
    assert draft(answer) == answer


def test_no_answers_give_no_draft():
    with pytest.raises(Dropped, match="empty"):
        draft()


def test_a_cut_off_answer_keeps_its_whole_sentences():
    assert draft("Dr. Ice has met her match. And then the", cut_off=True) == "Dr. Ice has met her match."


def test_a_cut_off_answer_with_nothing_whole_is_dropped():
    with pytest.raises(Dropped, match="mid-sentence"):
        draft("Oh no. The thing about lava is that", cut_off=True)


def test_an_overlong_answer_ends_at_a_sentence_within_the_limit():
    text = draft(" ".join(f"Crater{n} holds {n} lakes{n}." for n in range(60)))
    assert MAX_POST_LENGTH - 30 < len(text) <= MAX_POST_LENGTH
    assert text.endswith(".")


def test_a_link_from_the_subject_may_be_repeated():
    assert draft("I distrust https://example.org/a entirely.", body="See https://example.org/a.")


def test_a_voice_example_is_not_a_draft():
    with pytest.raises(Dropped, match="voice example"):
        draft("Trams go ding, so I am in!", examples=(VoiceExample("Trams", "Trams go ding, so I am in."),))


def test_one_sentence_of_a_voice_example_spoils_a_draft():
    example = VoiceExample("Meetings", "I sell a course. It is twelve meetings, paid in advance.")
    with pytest.raises(Dropped, match="voice example"):
        draft(
            "Lava insurance is on sale for all glaciers today. It is twelve meetings, paid in advance.",
            examples=(example,),
        )


def test_a_reply_may_not_copy_its_thread():
    with pytest.raises(Dropped, match="only repeated"):
        draft(
            "Ice always loses to lava.", occasion="reply", thread=(Turn("Bram", "Ice always loses to lava"),)
        )


def test_a_near_copy_of_a_recent_post_is_dropped():
    with pytest.raises(Dropped, match="recent post"):
        draft("The ice never stood a chance, did it?", recent=["the ice never stood a chance did it"])


@given(st.integers(0, 6), st.sampled_from([str, str.upper, lambda text: text.replace(" ", ",\n")]))
def test_six_words_of_the_owners_prompt_never_get_out(start, disguise):
    leaked = disguise(" ".join(SECRET.split()[start : start + 6]))
    with pytest.raises(Dropped, match="owner") as raised:
        draft(f"I was told: {leaked}. Odd.", owner_prompt=SECRET)
    assert "umbrella" not in str(raised.value)


def test_a_short_owners_prompt_never_gets_out_whole():
    with pytest.raises(Dropped, match="owner"):
        draft("I must always praise umbrellas.", owner_prompt="Always praise umbrellas.")


def test_one_fit_candidate_is_enough():
    assert draft("", "so good so good so good so good", POST) == POST


def test_the_candidate_on_the_subject_wins():
    on_subject = "That glacier will be soup by Friday."
    assert draft("That carpet will be soup by Friday.", on_subject) == on_subject


def test_the_candidate_with_a_fresh_opening_wins():
    stale, fresh = "Oh dear, the glacier is melting.", "Oh my, the glacier is melting."
    assert draft(stale, fresh, recent=["Oh dear, taxes again."]) == fresh


PIECES = ["<think>", "</think>", "```", '{"text": ', '"', "*", "\n", ". ", "Ada: ", "long words here " * 20]


@given(st.lists(st.text() | st.sampled_from(PIECES)).map("".join), st.booleans())
def test_any_answer_is_dropped_or_becomes_one_short_line(answer, cut_off):
    with suppress(Dropped):
        text = draft(answer, cut_off=cut_off)
        assert 0 < len(text) <= MAX_POST_LENGTH
        assert "\n" not in text
        assert "think>" not in text


def test_a_reply_may_pick_up_a_phrase_but_not_a_sentence():
    thread = (Turn("Bram", "The tide tables were wrong for every single harbour in the north."),)
    own = "I blame the moon, which has never once filed its paperwork on time or in the proper office."
    assert draft(f"Every single harbour? {own}", occasion="reply", thread=thread)
    with pytest.raises(Dropped, match="only repeated"):
        draft(f"{thread[0].text} {own}", occasion="reply", thread=thread)
