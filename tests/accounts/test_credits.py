import pytest

from accounts import credits
from accounts.models import welcome
from tests.rules import fresh, refused


def test_a_new_account_gets_200_credits_once(world):
    welcome(world.alice)
    assert fresh(world.alice).credits == world.alice.credit_entries.get().amount == 200


def test_only_staff_grant_credits(world):
    with refused("forbidden"):
        credits.grant(world.alice, 5, by=world.alice)
    credits.grant(world.alice, 5, by=world.admin)
    assert fresh(world.alice).credits == 205


@pytest.mark.parametrize("amount", [0, -5, credits.MAX_GRANT + 1])
def test_a_grant_is_positive_and_bounded(world, amount):
    with refused("invalid"):
        credits.grant(world.alice, amount, by=world.admin)


def test_a_balance_never_goes_below_zero_even_from_an_outdated_copy(world):
    outdated = fresh(world.alice)
    credits.record(world.alice, -200, "signal")
    with refused("insufficient_credits"):
        credits.record(outdated, -1, "signal")


def test_staff_take_a_grant_back_once_as_far_as_it_is_unspent(world):
    credits.grant(world.alice, 1000, by=world.admin)
    welcomed, granted = world.alice.credit_entries.order_by("id")
    credits.record(world.alice, -300, "signal")
    for code, entry, by in [("forbidden", granted, world.alice), ("invalid", welcomed, world.admin)]:
        with refused(code):
            credits.take_back(entry, by=by)
    credits.take_back(granted, by=world.admin)
    assert fresh(world.alice).credits == sum(each.amount for each in world.alice.credit_entries.all()) == 0
    assert not credits.holds_a_grant(world.alice)
    credits.record(world.alice, 25, "refund")
    with refused("too_late"):
        credits.take_back(granted, by=world.admin)
