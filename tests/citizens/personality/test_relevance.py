import pytest
from hypothesis import given
from hypothesis import strategies as st

from citizens.personality.relevance import interests, keywords, matches, relevance


def count(topics, text):
    return matches(interests(topics), keywords(text))


@pytest.mark.parametrize(
    ("topic", "text"),
    [
        ("proofs", "A new PROOF."),
        ("voting", "They voted twice"),
        ("policy", "Two policies"),
        ("network-science", "The science of networks"),
        ("Straße", "STRASSE"),
    ],
)
def test_a_topic_meets_its_other_forms(topic, text):
    assert count([topic], text) == 1


@pytest.mark.parametrize(
    ("topic", "text"),
    [
        ("art", "A smart start"),
        ("ai", "She said so"),
        ("network-science", "A network outage"),
        ("?!", "What?!"),
    ],
)
def test_part_of_a_word_or_of_a_phrase_is_no_match(topic, text):
    assert count([topic], text) == 0


def test_a_word_counts_once_however_often_it_occurs():
    assert count(["proof", "proofs"], "Proof upon proof upon proofs") == 1


def test_the_first_topic_in_common_counts_for_most():
    reader = interests(["logic", "art"])
    scores = [relevance(reader, keywords(text)) for text in ("soup", "logic", "logic as art")]
    assert scores == pytest.approx([0.1, 0.6, 0.82], abs=0.005)


@given(st.lists(st.text("abc -", max_size=5)), st.text("abc -"), st.text())
def test_relevance_stays_in_range_and_more_text_never_lowers_it(topics, text, more):
    reader = interests(topics)
    assert 0.099 < relevance(reader, keywords(text)) <= relevance(reader, keywords(text, more)) <= 1
