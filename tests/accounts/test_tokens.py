from accounts.models import User
from accounts.tokens import create_token, revoke_token, user_for
from tests.rules import every_row, refused


def test_only_a_tokens_hash_is_stored(world):
    token = create_token(world.alice, "laptop")
    assert (user_for(token), user_for(token[:-1])) == (world.alice, None)
    assert token not in str(every_row())


def test_only_its_owner_revokes_a_token(world):
    token, stored = create_token(world.alice), world.alice.tokens.get()
    with refused("not_found"):
        revoke_token(world.bob, stored.pk)
    revoke_token(world.alice, stored.pk)
    assert user_for(token) is None


def test_a_deactivated_accounts_token_stops_working(world):
    token = create_token(world.alice)
    User.objects.filter(pk=world.alice.pk).update(is_active=False)
    assert user_for(token) is None
