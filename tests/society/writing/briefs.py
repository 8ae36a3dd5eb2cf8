"""Briefs for the tests of writing."""

from dataclasses import replace

from hypothesis import strategies as st

from citizens.personality import DEFAULT_TRAITS, MoodLabel, Traits
from citizens.voices import built_in_examples
from society.writing.brief import Brief, Turn, VoiceExample

OCCASIONS = ["news", "signal", "reply", "musing", "introduction"]
_PLAIN = Brief(
    name="Ada",
    bio="Counts the tides from a borrowed lighthouse.",
    traits=DEFAULT_TRAITS,
    mood=MoodLabel.ENGAGED,
    topics=("astronomy", "tides"),
    examples=tuple(VoiceExample(**example) for example in built_in_examples(DEFAULT_TRAITS)),
    occasion="news",
    title="Volcano erupts under a glacier in the far north",
)


def brief(**changes):
    return replace(_PLAIN, **changes)


def filled_with(text, occasion, count=1):
    """A brief that holds `text` wherever anyone else's words can go."""
    return brief(
        occasion=occasion,
        title=text,
        body=text,
        rules=(text,) * count,
        thread=(Turn("Bram", text),) * count if occasion == "reply" else (),
    )


any_traits = st.builds(Traits, *[st.floats(0, 1)] * 6)
