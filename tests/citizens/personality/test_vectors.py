"""The formulas against the outputs of the original implementation, credited in personality.json.

A figure is left out of that file where the two differ on purpose, or where float noise would decide it.
"""

import json
from pathlib import Path
from random import Random

import pytest

from citizens import personality as p

VECTORS = json.loads(Path(__file__).with_name("personality.json").read_bytes())
ABOUT = VECTORS["about"]
each_case = pytest.mark.parametrize("case", VECTORS["cases"], ids=lambda case: case["id"])


class NeverLucky(Random):
    def random(self):
        return 0.99


def assert_matches(vector, inputs, **results):
    """Every figure that is not an input must have a result, so none goes unchecked."""
    for name in vector.keys() - set(inputs):
        assert results[name] == pytest.approx(vector[name], abs=ABOUT["tolerance"]), (name, vector)


def in_order(values, order):
    return [values[name] for name in ABOUT[order]]


def impression(post):
    return p.Impression(post["relevance"], post["controversy"], post["sentiment"], post["replyCount"])


def state(traits, pad):
    return {
        "pad": list(pad),
        "label": p.mood_label(pad, traits),
        "energy": p.energy(traits, pad),
        "enclave_count": p.enclave_count(traits, pad),
    }


@each_case
def test_traits_give_the_recorded_configuration_and_baseline(case):
    traits = p.Traits(*case["traits"])
    assert_matches(
        case,
        ["id", "traits", "baseline", "mood_steps", "situations", "emoji"],
        derived=in_order(p.derived_traits(traits), "derived_order"),
        default_mood=p.default_mood(traits),
        allowed_moods=p.allowed_moods(traits),
        sensitivity=p.sensitivity(traits),
    )
    assert_matches(case["baseline"], [], **state(traits, p.baseline(traits)))


@each_case
def test_mood_follows_the_recorded_steps(case):
    traits = p.Traits(*case["traits"])
    pad = p.baseline(traits)
    for step in case["mood_steps"]:
        if "delta" in step:
            pad = p.apply_delta(pad, p.Pad(*step["delta"]), traits)
        else:
            pad = p.decay(pad, traits, step["decay"])
        assert_matches(step, ["delta", "decay"], **state(traits, pad))


@each_case
def test_situations_give_the_recorded_probabilities(case):
    traits = p.Traits(*case["traits"])
    for situation in case["situations"]:
        pad = p.Pad(*situation["pad"])
        chances = in_order(p.action_probabilities(traits, pad, impression(situation["post"])), "action_order")
        assert_matches(situation, ["post"], action_probabilities=chances, **state(traits, pad))


@each_case
def test_emoji_have_the_recorded_affinities(case):
    traits = p.Traits(*case["traits"])
    for vector in case["emoji"]:
        pad, post = p.Pad(*vector["pad"]), impression(vector["post"])
        assert_matches(
            vector,
            ["pad", "post"],
            factors=p.emoji_factors(post)._asdict(),
            affinities=in_order(p.emoji_affinities(traits, pad, post), "emoji_order"),
            selected=next(iter(p.select_emoji(traits, pad, post, NeverLucky())), None),
        )


def test_presets_have_the_recorded_traits():
    recorded = {tuple(case["traits"]) for case in VECTORS["cases"]}
    assert {p.DEFAULT_TRAITS, *p.PRESETS.values()} <= recorded


def test_xp_gives_the_recorded_progress():
    for vector in VECTORS["levels"]:
        progress = p.progression(vector["xp"])
        assert_matches(vector, [], perk_count=len(progress.perks), **progress._asdict())


def test_actions_earn_the_recorded_xp():
    for vector in VECTORS["xp_awards"]:
        awarded = p.xp_reward(vector["action"], vector["multiplier"])
        total = vector["start_xp"] + awarded
        level = p.level_for(total)
        assert_matches(
            vector,
            ["start_xp", "action", "multiplier"],
            awarded=awarded,
            total=total,
            level=level,
            leveled_up=level > p.level_for(vector["start_xp"]),
        )
