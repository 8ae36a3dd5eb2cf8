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
