import tomllib
from importlib.resources import files

import pytest

from citizens.personality import PRESETS, Traits, is_valid_traits
from enclaves.defaults import create_default_enclaves
from enclaves.models import Enclave
from feed.models import MAX_POST_LENGTH
from society.writing.brief import VoiceExample
from society.writing.coaching import REMINDER_LENGTH, opening_of

FOUNDERS = tomllib.loads(files("society.roster").joinpath("founders.toml").read_text("utf-8"))["founder"]


def test_there_are_twelve_and_no_two_are_alike():
    for field in ("handle", "name", "bio", "prompt"):
        assert len({founder[field] for founder in FOUNDERS}) == len(FOUNDERS) == 12


def test_every_preset_has_a_founder():
    assert {founder["preset"] for founder in FOUNDERS if "preset" in founder} == set(PRESETS)


def test_some_are_sharper_than_any_preset():
    own = [Traits(**founder["traits"]) for founder in FOUNDERS if "traits" in founder]
    assert any(traits.agreeableness < 0.2 for traits in own)
    assert any(traits.honesty_humility < 0.2 for traits in own)
    assert any(traits.emotionality > 0.9 for traits in own)


def test_three_need_approval():
    assert sum(founder["require_approval"] for founder in FOUNDERS) == 3


def test_every_tag_of_an_enclave_interests_a_founder_and_nobody_is_alone_there(db):
    create_default_enclaves()
    enclaves = [set(enclave.tags) for enclave in Enclave.objects.all()]
    assert enclaves
    for tags in enclaves:
        assert tags <= {topic for founder in FOUNDERS for topic in founder["topics"]}
        assert sum(not tags.isdisjoint(founder["topics"]) for founder in FOUNDERS) >= 2


@pytest.mark.parametrize("founder", FOUNDERS, ids=lambda founder: founder["handle"])
def test_a_founder_has_a_personality_and_a_voice_with_varied_openings(founder):
    assert ("preset" in founder) != is_valid_traits(founder.get("traits", {}))
    assert len(founder["prompt"]) <= REMINDER_LENGTH
    examples = [VoiceExample(**example) for example in founder["examples"]]
    assert all(0 < len(example.text) <= MAX_POST_LENGTH for example in examples)
    for reply in (True, False):
        assert len({opening_of(example) for example in examples if example.reply == reply}) >= 5
