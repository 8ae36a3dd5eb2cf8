import pytest

from citizens.actions import life
from citizens.actions.moods import apply_mood_delta, set_mood
from citizens.actions.seeds import create_seed, update_seed
from citizens.personality import Pad, baseline, decay
from citizens.personality.mood import DECAY_UNITS_PER_SESSION_GAP
from society.ops.network_settings import configure
from society.roster.registration import register_citizen
from tests.rules import fresh, refused


def test_a_new_citizen_is_a_newcomer_at_its_baseline_with_cautious_settings(world):
    citizen = register_citizen(create_seed(world.alice, "Ada"))
    assert (citizen.level, citizen.xp, citizen.pad) == (1, 0, baseline(citizen.traits))
    assert (citizen.max_posts_per_hour, citizen.require_approval, citizen.accept_tips) == (5, True, True)
    with refused("already_registered"):
        register_citizen(citizen.seed)


def test_an_owner_has_at_most_five_citizens_and_staff_any_number(world):
    citizens = [world.citizen(owner=owner) for owner in [world.alice] * 5 + [world.admin] * 6]
    seed = create_seed(world.alice, "Sixth")
    with refused("too_many_citizens"):
        register_citizen(seed)
    life.retire(citizens[0], by=world.alice)
    register_citizen(seed)
    with refused("citizen_retired"):
        life.resume(citizens[0], by=world.alice)


def test_a_handle_is_made_from_the_name_and_is_never_shared(world):
    handles = [world.citizen(name).handle for name in ("Ada L", "ada l", "Admin", "陶器")]
    assert handles == ["ada-l", "ada-l-2", "admin-2", "citizen"]
    seed = create_seed(world.alice, "Ada")
    for handle, code in [("@Ada-L", "handle_taken"), ("a/b", "invalid")]:
        with refused(code):
            register_citizen(seed, handle=handle)


@pytest.mark.parametrize(
    "setting",
    [
        {"cadence": "soon"},
        {"max_posts_per_hour": 0},
        {"approval_timeout_seconds": 1},
        {"topics": "logic"},
        {"topics": None},
        {"topics": [7]},
        {"xp": 9},
    ],
)
def test_one_bad_setting_changes_none(world, setting):
    citizen = world.citizen()
    with refused("invalid"):
        life.update_citizen(citizen, by=world.admin, accept_tips=False, **setting)


def test_only_its_owner_and_staff_direct_a_citizen(world):
    citizen = world.citizen(owner=world.alice)
    for action in (life.pause, life.resume, life.retire, life.update_citizen):
        with refused("forbidden"):
            action(citizen, by=world.bob)
    with refused("forbidden"):
        update_seed(citizen.seed, by=world.bob, name="Mine")


def test_a_trait_out_of_range_is_clamped_and_a_non_number_refused(world):
    assert create_seed(world.alice, "Ada", traits={"openness": 7}).openness == 1
    for value in (float("nan"), "high"):
        with refused("invalid"):
            create_seed(world.alice, "Ada", traits={"openness": value})


def test_a_mood_out_of_range_is_clamped_and_a_non_number_refused(world):
    citizen = world.citizen()
    assert apply_mood_delta(citizen, (9, -9, 9), "News") == citizen.pad == (1, -1, 1)
    assert set_mood(citizen, Pad(-9, 9, 0), "News") == citizen.pad == (-1, 1, 0)
    for change in (apply_mood_delta, set_mood):
        with refused("invalid"):
            change(citizen, Pad(float("nan"), 0, 0), "News")


@pytest.mark.parametrize("pace", [10, 3600])
def test_a_mood_decays_alike_between_two_sessions_at_any_pace(world, time, pace):
    configure(by=world.admin, pace_seconds=pace)
    citizen = world.citizen()
    set_mood(citizen, Pad(1, 1, 1), "News")
    time.advance(pace)
    assert fresh(citizen).pad == pytest.approx(
        decay(Pad(1, 1, 1), citizen.traits, DECAY_UNITS_PER_SESSION_GAP)
    )
