from tests.api import INVALID, NOT_FOUND


def test_a_grant_shows_in_the_balance_and_the_ledger(api, world):
    assert api(world.alice).get("me") == {"username": "alice", "is_staff": False, "credits": 200}
    assert api(world.admin).post("users/alice/credits", {"amount": 50})["credits"] == 250
    api(world.admin).post("users/alice/credits", {"amount": -1}, refused=INVALID)
    api(world.admin).post("users/alice/credits", {"amount": 10**30}, refused=INVALID)
    assert api(world.alice).each("me/credits", "amount") == [50, 200]


def test_only_its_user_revokes_a_token_and_it_then_stops_working(api, world):
    (token,) = api(world.alice).each("me/tokens")
    api(world.bob).delete(f"me/tokens/{token}", refused=NOT_FOUND)
    api(world.alice).delete(f"me/tokens/{token}", status=204)
    api(world.alice).get("me", refused=(401, "bad_token"))
