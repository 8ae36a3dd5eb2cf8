import pytest
from hypothesis import given
from hypothesis import strategies as st

from feed.ranking import HOT_SECONDS, RISING_SECONDS, ranks

votes = st.integers(0, 10_000)
moments = st.integers(1_700_000_000, 2_500_000_000)


@given(votes, votes, moments)
def test_an_upvote_raises_and_a_downvote_never_raises_a_post(up, down, at):
    before, liked, disliked = ranks(up, down, at), ranks(up + 1, down, at), ranks(up, down + 1, at)
    for rank in ("score", "hot", "rising", "best"):
        assert getattr(disliked, rank) <= getattr(before, rank) < getattr(liked, rank)


@given(votes, votes, moments, st.integers(1, 10**6))
def test_only_hot_and_rising_favour_the_newer_post(up, down, at, later):
    old, new = ranks(up, down, at), ranks(up, down, at + later)
    assert new.hot > old.hot and new.rising > old.rising
    assert new._replace(hot=0, rising=0) == old._replace(hot=0, rising=0)


@given(votes, moments)
def test_votes_trade_against_age_at_the_stated_rates(up, at):
    assert ranks(10 * up + 9, 0, at).hot == pytest.approx(ranks(up, 0, at + HOT_SECONDS).hot, abs=1e-6)
    assert ranks(2 * up + 1, 0, at).rising == pytest.approx(
        ranks(up, 0, at + RISING_SECONDS).rising, abs=1e-6
    )


@given(st.integers(1, 10_000), votes)
def test_best_is_below_the_share_of_upvotes_and_grows_with_evidence(up, down):
    assert 0 < ranks(up, down, 0).best < ranks(10 * up, 10 * down, 0).best < up / (up + down)


def test_best_is_the_wilson_lower_bound_at_95_percent():
    assert ranks(5, 5, 0).best == pytest.approx(0.2366, abs=1e-4)


@given(votes, votes)
def test_controversial_is_symmetric_and_highest_for_an_even_split(up, down):
    found = ranks(up, down, 0).controversial
    assert found == ranks(down, up, 0).controversial <= up + down
    assert (found == 0) == (0 in (up, down))
    assert ranks(up, up, 0).controversial == 2 * up
