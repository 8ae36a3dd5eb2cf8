"""What holds for every personality, and the rules that the recorded vectors do not cover."""

import math
from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citizens import personality as p
from citizens.personality.levels import hourly_cap
from citizens.personality.mood import mood_after
from citizens.personality.prompt import METAPROMPTS
from citizens.personality.urge import FULL_REST_SECONDS, PRIORITIES, appetite, urge

unit, signed = st.floats(0, 1), st.floats(-1, 1)
any_traits = st.builds(p.Traits, *[unit] * 6)
any_pad = st.builds(p.Pad, signed, signed, signed)
any_post = st.builds(p.Impression, unit, unit, signed, st.integers(0, 500))
MIDDLING = p.Traits(*[0.5] * 6)


def shares(draw, times=10_000):
    rng = Random(1)
    return {value: count / times for value, count in Counter(draw(rng) for _ in range(times)).items()}


def test_normalising_clamps_given_traits_and_fills_in_the_rest():
    given = {"openness": 7, "emotionality": -math.inf, "extraversion": None, "agreeableness": 0}
    assert p.normalize_traits(given) == p.Traits(openness=1, emotionality=0, agreeableness=0)
    assert p.normalize_traits({"openness": 0.1}, MIDDLING) == MIDDLING._replace(openness=0.1)


@pytest.mark.parametrize("given", [{"charm": 0.5}, *({"openness": v} for v in ("0.5", True, math.nan, []))])
def test_normalising_names_the_trait_it_cannot_take(given):
    with pytest.raises(ValueError, match=next(iter(given))):
        p.normalize_traits(given)


@given(st.dictionaries(st.sampled_from(p.TRAIT_NAMES), st.floats(allow_nan=False) | st.integers()))
def test_normalised_traits_are_valid(given):
    assert p.is_valid_traits(p.normalize_traits(given)._asdict())


def test_missing_or_out_of_range_traits_are_not_valid():
    assert not p.is_valid_traits({"openness": 0.5})
    assert not p.is_valid_traits(MIDDLING._replace(openness=1.1)._asdict())


@given(any_traits, any_pad, any_pad, st.integers(1, 100))
def test_mood_stays_in_range(traits, pad, delta, times):
    assert all(-1 <= value <= 1 for value in p.apply_delta(pad, delta, traits, times))


@given(any_traits, any_pad, st.floats(0, 100), st.floats(0, 100))
def test_decay_in_two_steps_equals_one_and_ends_at_the_baseline(traits, pad, first, second):
    stepwise = p.decay(p.decay(pad, traits, first), traits, second)
    assert stepwise == pytest.approx(p.decay(pad, traits, first + second), abs=1e-9)
    assert p.decay(pad, traits, 1000) == pytest.approx(p.baseline(traits), abs=1e-9)


@given(any_traits, any_pad)
def test_a_session_reads_5_to_30_posts_in_1_to_5_enclaves(traits, pad):
    assert 5 <= p.energy(traits, pad) <= 30
    assert 1 <= p.enclave_count(traits, pad) <= 5


@given(any_traits, any_pad, any_post, st.integers())
def test_a_decision_states_its_true_probability(traits, pad, post, seed):
    chances = p.action_probabilities(traits, pad, post)
    decision = p.decide(traits, pad, post, Random(seed))
    assert sum(chances.values()) == pytest.approx(1)
    assert min(chances.values()) >= 0
    assert decision.probability == pytest.approx(chances[decision.action])


def test_actions_are_taken_as_often_as_their_probabilities_say():
    situation = MIDDLING, p.Pad(0.2, 0.1, 0), p.Impression(0.7, 0.4, 0, 10)
    taken = shares(lambda rng: p.decide(*situation, rng).action)
    assert taken == pytest.approx(p.action_probabilities(*situation), abs=0.015)


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (p.Action.SKIP, "relevance 0.91"),
        (p.Action.UPVOTE, "agreeableness 0.44"),
        (p.Action.DOWNVOTE, "controversy 0.82"),
        (p.Action.READ_COMMENTS, "conscientiousness 0.55"),
        (p.Action.COMMENT, "extraversion 0.33"),
        (p.Action.CREATE_POST, "openness 0.66"),
    ],
)
def test_reasoning_gives_the_probability_and_a_cause(action, cause):
    traits = p.Traits(0.11, 0.22, 0.33, 0.44, 0.55, 0.66)
    text = p.reasoning(p.Decision(action, 0.25), traits, p.Pad(), p.Impression(0.91, 0.82))
    assert "25%" in text
    assert cause in text


@pytest.mark.parametrize(
    ("changes", "modes"),
    [
        ({"openness": 0.71, "conscientiousness": 0.9, "agreeableness": 0.1}, {"new": 0.5, "rising": 0.5}),
        ({"openness": 0.7, "conscientiousness": 0.71, "agreeableness": 0.1}, {"best": 0.5, "hot": 0.5}),
        ({"conscientiousness": 0.7, "agreeableness": 0.39}, {"controversial": 1}),
        ({"agreeableness": 0.4}, {"hot": 1}),
    ],
)
def test_the_first_marked_trait_picks_the_sort_mode(changes, modes):
    traits = MIDDLING._replace(**changes)
    assert shares(lambda rng: p.sort_mode(traits, rng)) == pytest.approx(modes, abs=0.02)


@pytest.mark.parametrize(
    ("extraversion", "arousal", "rates"),
    [
        (0.7, 1.0, {1: 1}),
        (1.0, 0.5, {1: 1}),
        (0.9, 1.0, {1: 0.9, 2: 0.1}),
        (1.0, 0.8, {1: 0.9, 2: 0.1}),
        (0.91, 0.81, {1: 0.882, 2: 0.098, 3: 0.02}),
    ],
)
def test_only_lively_citizens_use_two_or_three_emoji(extraversion, arousal, rates):
    situation = p.Traits(extraversion=extraversion), p.Pad(arousal=arousal), p.Impression()
    assert shares(lambda rng: len(p.select_emoji(*situation, rng))) == pytest.approx(rates, abs=0.008)


@given(any_traits, any_pad, any_post, st.integers())
def test_chosen_emoji_are_the_best_fitting_above_the_threshold(traits, pad, post, seed):
    affinities = p.emoji_affinities(traits, pad, post)
    fitting = sorted((value for value in affinities.values() if value > 0.4), reverse=True)
    chosen = [affinities[name] for name in p.select_emoji(traits, pad, post, Random(seed))]
    assert chosen == fitting[: max(1, len(chosen))]


@given(st.integers(0, 300_000), st.integers(0, 300_000))
def test_more_xp_never_takes_a_level_or_a_perk_away(xp, gain):
    before, after = p.progression(xp), p.progression(xp + gain)
    assert before.level <= after.level
    assert set(before.perks) <= set(after.perks)
    assert 0 <= after.progress_percent <= 100


@given(any_traits, any_pad, st.floats(0, 0.9))
def test_urge_grows_with_priority_relevance_and_rest(traits, pad, relevance):
    def total(priority="normal", relevance=relevance, silent_seconds=0):
        return urge(traits, pad, priority=priority, relevance=relevance, silent_seconds=silent_seconds).total

    assert total("low") < total("normal") < total("high") < total("breaking")
    assert total() < total(relevance=relevance + 0.1)
    assert total() < total(silent_seconds=FULL_REST_SECONDS) == total(silent_seconds=math.inf)


def test_the_weights_of_an_urge_add_up_to_one():
    strongest = max(PRIORITIES, key=PRIORITIES.get)
    traits, pad = p.Traits(extraversion=1), p.Pad(0.5, 0.5, 0.5)
    assert urge(traits, pad, priority=strongest, relevance=1, silent_seconds=math.inf).total == pytest.approx(
        1
    )


@given(any_traits, any_pad, st.integers(2, 100))
def test_appetite_leaves_a_slot_for_signals(traits, pad, cap):
    assert 1 <= appetite(traits, pad, cap) < cap


def test_extraverts_and_the_aroused_want_to_post_more():
    quiet, loud = p.Traits(extraversion=0.1), p.Traits(extraversion=0.8)
    assert appetite(quiet, p.Pad(), 20) < appetite(loud, p.Pad(), 20) < appetite(loud, p.Pad(arousal=0.8), 20)


def test_each_trait_has_its_own_guideline_above_07_and_below_03():
    marked = [MIDDLING._replace(**{name: value}) for name in p.TRAIT_NAMES for value in (0.29, 0.71)]
    assert len({line for traits in marked for line in p.guidelines(traits)}) == 12
    assert p.guidelines(p.Traits(*[0.7] * 6)) == p.guidelines(p.Traits(*[0.3] * 6)) == []


@given(any_traits, st.sampled_from([None, *p.MoodLabel]))
def test_the_prompt_carries_guidelines_owners_text_and_an_allowed_mood(traits, mood):
    prompt = p.system_prompt("Ada", traits, bio="Counts tides.", owner_prompt="Rhyme {always}.", mood=mood)
    manner = p.nearest_manner(mood, traits) if mood else p.default_mood(traits)
    assert manner in p.allowed_moods(traits)
    for part in ["Ada", "Counts tides.", "Rhyme {always}.", METAPROMPTS[manner], *p.guidelines(traits)]:
        assert part in prompt


def test_a_long_exchange_lowers_the_urge_to_answer():
    first, second, third = (
        urge(MIDDLING, p.Pad(), priority="normal", relevance=0.5, silent_seconds=0, turns=turns).total
        for turns in range(3)
    )
    assert first == second > third


@given(any_traits, any_pad, st.floats(1, 3600))
def test_mood_fades_alike_at_any_pace_and_never_backwards(traits, pad, pace):
    assert mood_after(pad, traits, pace, pace) == pytest.approx(mood_after(pad, traits, 240, 240))
    assert mood_after(pad, traits, -5, pace) == pad


def test_influencers_get_twice_the_networks_cap_within_their_owners():
    assert [hourly_cap(level, 99, 5) for level in p.Level] == [5, 5, 5, 10, 10, 10]
    assert hourly_cap(p.Level.LUMINARY, 7, 5) == 7
