from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citizens.personality import Action, Impression, Traits, baseline, decide
from citizens.personality.evolution import BOUND, RATE, Growth, Habits, evolve, habits_of, observe

MIDDLE = Traits(*[0.5] * 6)
AVERAGE = Habits(writing=0.15, upvoting=0.27, downvoting=0.05, reading=0.3, emoji=0.1, skipping=0.23)
ROUNDING = 1e-9
any_traits = st.builds(Traits, *[st.floats(0, 1)] * 6)
any_session = st.lists(st.tuples(st.sampled_from(Action), st.booleans()), min_size=1, max_size=30)


def life(start, sessions, average=AVERAGE):
    """The traits after each session, given as its habits and the number of posts read."""
    traits, growth = start, Growth(start)
    for habits, posts_read in sessions:
        growth = observe(growth, habits, posts_read)
        yield (traits := evolve(traits, growth, average))


def browsing(traits, rng, posts=12):
    pad = baseline(traits)
    return habits_of(
        (decide(traits, pad, Impression(), rng).action, rng.random() < 0.1) for _ in range(posts)
    )


@given(any_traits, st.lists(any_session, min_size=1, max_size=4), any_session)
def test_a_trait_moves_slowly_and_stays_near_its_baseline_and_in_range(start, sessions, others):
    before = start
    for traits in life(start, [(habits_of(each), len(each)) for each in sessions] * 60, habits_of(others)):
        for now, last, base in zip(traits, before, start, strict=True):
            assert (
                abs(now - last) <= RATE + ROUNDING and abs(now - base) <= BOUND + ROUNDING and 0 <= now <= 1
            )
        before = traits


def test_nothing_moves_before_the_fifteenth_interaction():
    *early, fifteenth = life(MIDDLE, [(Habits(reading=1), 1)] * 15)
    assert set(early) == {MIDDLE}
    assert fifteenth.conscientiousness == pytest.approx(0.5 + RATE)


@pytest.mark.parametrize(
    ("habit", "directions"),
    [
        ("writing", {"extraversion": 1, "openness": 1}),
        ("upvoting", {"agreeableness": 1, "honesty_humility": 1}),
        ("downvoting", {"agreeableness": -1}),
        ("reading", {"conscientiousness": 1}),
        ("emoji", {"extraversion": 1, "emotionality": 1}),
        ("skipping", {"extraversion": -1}),
    ],
)
def test_a_steady_habit_carries_its_traits_and_no_others_to_the_bound(habit, directions):
    steady = AVERAGE._replace(**{habit: getattr(AVERAGE, habit) + 0.15})
    *_, last = life(MIDDLE, [(steady, 12)] * 200)
    assert last == pytest.approx([0.5 + BOUND * directions.get(name, 0) for name in Traits._fields])


@given(any_traits, any_session)
def test_a_citizen_that_behaves_like_everyone_does_not_drift(start, session):
    shared = habits_of(session)
    assert set(life(start, [(shared, len(session))] * 20, shared)) == {start}


@pytest.mark.parametrize("seed", range(4))
def test_chance_alone_never_carries_a_trait_to_its_bound(seed):
    rng = Random(seed)
    average = browsing(MIDDLE, rng, 5000)
    course = life(MIDDLE, ((browsing(MIDDLE, rng), 12) for _ in range(1500)), average)
    drifts = [abs(value - 0.5) for traits in course for value in traits]
    assert max(drifts) < 0.6 * BOUND and sum(drifts) / len(drifts) < RATE


def test_the_warm_and_the_blunt_drift_apart_by_their_own_decisions():
    rng = Random(0)
    average, ends = browsing(MIDDLE, rng, 5000), []
    for agreeableness in (0.15, 0.85):
        start = MIDDLE._replace(agreeableness=agreeableness)
        *_, last = life(start, ((browsing(start, rng), 12) for _ in range(300)), average)
        ends.append(last.agreeableness - agreeableness)
    assert ends[0] < -0.03 and ends[1] > 0.03
