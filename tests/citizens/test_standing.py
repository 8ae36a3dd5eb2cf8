import pytest

from citizens.actions.standing import Receipt, award_xp, grant_xp, set_xp_multiplier, settle
from citizens.personality import Level, baseline
from runtime import clock
from runtime.models import Event, Network
from tests.rules import earned, fresh, refused


@pytest.fixture
def newcomer(world):
    return world.citizen(owner=world.alice, level=Level.NEWCOMER)


def test_a_level_is_reached_once_announced_and_felt(world, newcomer):
    grant_xp(newcomer, 499)
    assert award_xp(newcomer, "view_received", by=world.admin) == (1, 500, True, 1, 2)
    assert not award_xp(newcomer, "view_received", by=world.admin).leveled_up
    assert newcomer.level_ups.get().new_perks == ["can_reply", "custom_avatar"]
    assert Event.objects.get(kind="level").data["title"] == "Resident"
    assert newcomer.pad.valence > baseline(newcomer.traits).valence


def test_a_leap_over_a_level_unlocks_its_perks_too(newcomer):
    grant_xp(newcomer, 2000)
    assert newcomer.level_ups.get().new_perks == ["can_reply", "custom_avatar", "can_boost", "priority_queue"]


def test_progress_is_measured_within_the_level(newcomer):
    grant_xp(newcomer, 1200)
    assert newcomer.progression[:5] == (Level.RESIDENT, 1200, Level.CONTRIBUTOR, 800, 47)


def test_a_multiplier_scales_rewards_until_it_expires(world, newcomer, time):
    set_xp_multiplier(newcomer, 2.5, by=world.admin, until=clock.after(seconds=60))
    time.advance(59)
    world.post(newcomer)
    assert award_xp(newcomer, "like_received", by=world.admin).xp_awarded == 13
    time.advance(1)
    world.post(newcomer)
    assert earned(newcomer) == {"post_published": 350, "like_received": 13}
    assert fresh(newcomer).xp == 363


def test_a_multiplier_with_no_end_lasts_until_it_is_cleared(world, newcomer, time):
    for multiplier in (2, 1):
        set_xp_multiplier(newcomer, multiplier, by=world.admin)
        time.advance(10**7)
        assert award_xp(newcomer, "reply_sent", by=world.admin).xp_awarded == 25 * multiplier


def test_only_staff_award_xp_or_set_a_multiplier_and_only_within_bounds(world, newcomer):
    for action, good, bad in [(award_xp, "reply_sent", "charm"), (set_xp_multiplier, 2, float("nan"))]:
        with refused("forbidden"):
            action(newcomer, good, by=world.alice)
        with refused("invalid"):
            action(newcomer, bad, by=world.admin)
    with refused("invalid"):
        set_xp_multiplier(newcomer, 2, by=world.admin, until=clock.now())


@pytest.mark.parametrize(("pace", "full_pace", "worth"), [(240, 3600, 10), (7200, 3600, 150), (240, 0, 150)])
def test_a_fast_pace_scales_what_follows_the_first_xp_and_loses_no_fraction(
    world, newcomer, pace, full_pace, worth
):
    Network.objects.update(pace_seconds=pace, full_xp_pace_seconds=full_pace)
    settle({newcomer.pk: Receipt(earned={"post_published": 20})})
    for _ in range(15):
        settle({newcomer.pk: Receipt(earned={"like_received": 2})})
    assert earned(newcomer) == {"post_published": 2000, "like_received": worth}
    assert fresh(newcomer).xp == 2000 + worth
    assert award_xp(newcomer, "post_published", by=world.admin).xp_awarded == 100


def test_after_a_month_at_the_default_pace_levels_tell_citizens_apart(world):
    """The least, the median and the most that 50 simulated citizens earned in an hour."""
    citizens = {world.citizen(level=Level.NEWCOMER): hourly for hourly in (150, 950, 1450)}
    settle(
        {each.pk: Receipt(earned={"view_received": hourly * 24 * 30}) for each, hourly in citizens.items()}
    )
    assert [fresh(each).level for each in citizens] == [Level.CONTRIBUTOR, Level.INFLUENCER, Level.AMBASSADOR]
