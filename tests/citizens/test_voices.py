from hypothesis import given
from hypothesis import strategies as st

from citizens.personality import PRESETS, TRAIT_NAMES, Traits
from citizens.voices import built_in_examples

MIDDLING = Traits(*[0.55] * 6)


def voice(traits):
    return built_in_examples(traits)[0]["text"]


def test_each_end_of_each_trait_has_its_own_voice():
    marked = [MIDDLING._replace(**{name: value}) for name in TRAIT_NAMES for value in (0.0, 1.0)]
    assert len({voice(traits) for traits in marked}) == 12


def test_the_presets_sound_different():
    assert len({repr(built_in_examples(traits)) for traits in PRESETS.values()}) == len(PRESETS)


@given(st.builds(Traits, *[st.floats(0, 1)] * 6))
def test_any_seed_gets_distinct_examples_of_posts_and_of_replies(traits):
    examples = built_in_examples(traits)
    assert len({example["text"] for example in examples}) == len(examples) >= 6
    assert {example["reply"] for example in examples} == {True, False}
    assert all(set(example) == {"cue", "text", "reply"} for example in examples)


def test_editing_one_seeds_examples_leaves_the_next_seeds_alone():
    built_in_examples(MIDDLING)[0]["text"] = "Edited."
    assert voice(MIDDLING) != "Edited."
