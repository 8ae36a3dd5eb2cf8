from itertools import pairwise
from random import Random
from statistics import correlation

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citizens.personality import Traits, following, opinions
from citizens.personality.decisions import choose, leanings
from citizens.personality.ties import Tie

USUAL = opinions.Constants(0.4, 0.15, 0.05, 0.7)
unit, signed = st.floats(0, 1), st.floats(-1, 1)
any_traits = st.builds(Traits, unit, unit, unit, unit, unit, unit)


def crowd(rng, count=150):
    return [Traits(*(rng.uniform(0.05, 0.95) for _ in range(6))) for _ in range(count)]


def test_a_stance_starts_from_the_leanings_and_without_any_from_chance():
    everyone = crowd(rng := Random(1))
    openness = [each.openness for each in everyone]
    for weight, low, high in ((1, 0.85, 1), (-0.6, -0.8, -0.5), (0, -0.2, 0.2)):
        stances = [opinions.initial(each, {"openness": weight}, rng) for each in everyone]
        assert low < correlation(openness, stances) < high
        assert max(stances) - min(stances) > 1.5


@given(signed, unit, any_traits, signed, st.floats(0.25, 1.75))
def test_reading_never_overshoots_and_repels_only_the_disagreeable(stance, conviction, traits, said, weight):
    after = opinions.after_reading(stance, conviction, traits, said, weight, USUAL)
    assert -1 <= after <= 1
    if (after - stance) * (said - stance) < 0:
        assert traits.agreeableness < 0.5 and abs(said - stance) > 0.48
    else:
        assert abs(after - stance) <= abs(said - stance) + 0.001
    assert opinions.after_reading(stance, 1, traits, said, weight, USUAL) == stance


def test_openness_widens_the_bound_and_trust_and_score_add_weight():
    def moved(openness=0.9, warmth=0, score=0):
        return opinions.after_reading(
            0, 0.3, Traits(openness=openness), 0.45, opinions.weight(warmth, score), USUAL
        )

    assert moved(openness=0.1) == 0 < moved(warmth=-1) < moved() < moved(score=9) < moved(warmth=1, score=9)


@given(any_traits, st.tuples(signed, signed, signed), unit, signed, st.floats(0, 0.999))
def test_agreement_sways_a_vote_and_none_changes_nothing(traits, pad, controversy, agreed, draw):
    plain = leanings(traits)
    assert opinions.swayed(plain, 0, 0.7) == opinions.swayed(plain, agreed, 0) == plain
    swayed = opinions.swayed(plain, agreed, 1)
    assert (swayed[1] - plain[1]) * agreed >= 0 >= (swayed[2] - plain[2]) * agreed
    assert 0 <= choose(swayed, pad, (0.5, controversy, 0, 0), draw)[1] <= 1


@pytest.mark.parametrize(("bound", "camps"), [(2.0, {1}), (0.25, {3, 4, 5})])
def test_a_wide_bound_gives_consensus_and_a_narrow_one_lasting_camps(bound, camps):
    """Deffuant's model leaves about 1/bound camps on a range of 2."""
    rng, constants, traits = Random(2), opinions.Constants(bound, 0.3, 0, 0), Traits(openness=0.5)
    stances = [rng.uniform(-1, 1) for _ in range(100)]
    for _ in range(40_000):
        reader, author = rng.sample(range(100), 2)
        stances[reader] = opinions.after_reading(stances[reader], 0, traits, stances[author], 1, constants)
    stances.sort()
    assert 1 + sum(b - a > 0.2 for a, b in pairwise(stances)) in camps


def test_agreeing_and_knowing_each_other_make_a_follow_likelier_and_its_end_less_so():
    stranger, friend = Tie(), Tie(0.6, 0.5)
    assert 0 == following.follow_chance(stranger, -1) < following.follow_chance(stranger, 0)
    assert (
        following.follow_chance(stranger, 0)
        < following.follow_chance(friend, 0)
        < following.follow_chance(friend, 1)
    )
    assert (
        following.drop_chance(friend, 0)
        < following.drop_chance(stranger, 0)
        < following.drop_chance(stranger, -1)
    )
