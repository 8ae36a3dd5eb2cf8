import pytest
import time_machine
from django.utils import timezone

from accounts.membership import SIGN_UPS_PER_HOUR
from accounts.models import User
from runtime.models import Network
from tests.world import PASSWORD


def sign_up(client, username, *, address="192.0.2.1", headers=None, **fields):
    client.cookies.clear()
    form = {"username": username, "password1": PASSWORD, "password2": PASSWORD, **fields}
    return client.post("/sign-up", form, REMOTE_ADDR=address, headers=headers)


def sign_in(client, username="alice", password=PASSWORD, **extra):
    return client.post("/sign-in", {"username": username, "password": password}, **extra)


def test_a_new_account_is_signed_in_with_its_welcome_credits(world, client):
    assert "200 free credits" in client.get("/sign-up").text
    assert sign_up(client, "carol").url == "/dashboard"
    assert "200 credits" in client.get("/account").text
    assert User.objects.get(username="carol").check_password(PASSWORD)


@pytest.mark.parametrize(
    ("asked", "landed"),
    [("/signals/new", "/signals/new"), ("//example.org", "/dashboard"), ("nowhere", "/dashboard")],
)
def test_sign_up_goes_on_only_to_a_page_of_this_site(world, client, asked, landed):
    assert sign_up(client, "carol", next=asked).url == landed


def test_sign_up_asks_for_an_email_only_where_mail_is_configured(world, client, settings):
    assert 'name="email"' not in client.get("/sign-up").text
    settings.EMAIL_URL = "memorymail://"
    sign_up(client, "carol", email="carol@example.org")
    assert User.objects.get(username="carol").unconfirmed_email == "carol@example.org"


@pytest.mark.parametrize("taken", ["Émile", "émile", "ALICE"])
def test_a_username_is_taken_whatever_its_case(world, client, taken):
    sign_up(client, "Émile")
    page = sign_up(client, taken)
    assert page.context["form"].errors == {"username": ["That username is taken."]}
    assert f'value="{taken}"' in page.text


@pytest.mark.parametrize(
    ("fields", "blamed"),
    [
        ({"username": "<b>"}, "username"),
        ({"username": "deleted#3"}, "username"),
        ({"username": "x" * 41}, "username"),
        ({"password2": "something else"}, "password2"),
        ({"password1": "password", "password2": "password"}, "password2"),
    ],
)
def test_a_bad_sign_up_names_the_field(world, client, fields, blamed):
    page = sign_up(client, **{"username": "carol", **fields})
    assert list(page.context["form"].errors) == [blamed]
    assert User.objects.count() == 3


def test_closed_sign_up_says_so_and_makes_no_account(world, client):
    Network.objects.update(sign_up_open=False)
    assert "Sign-up is closed" in client.get("/sign-up").text
    assert "/sign-up" not in client.get("/sign-in").text
    assert sign_up(client, "carol").status_code == 403
    assert User.objects.count() == 3


def test_one_address_makes_only_so_many_accounts_an_hour(world, client, time):
    for number in range(SIGN_UPS_PER_HOUR):
        assert sign_up(client, f"user{number}").status_code == 302
    refused = sign_up(client, "carol", headers={"X-Forwarded-For": "192.0.2.9"})
    assert refused["X-Refusal"] == "too_many_sign_ups"
    assert "try again in" in refused.text
    assert sign_up(client, "carol", address="192.0.2.2").status_code == 302
    time.advance(3602)
    assert sign_up(client, "dave").status_code == 302


def test_behind_a_proxy_each_client_has_its_own_limit(world, client, settings, monkeypatch):
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    monkeypatch.setattr("accounts.membership.SIGN_UPS_PER_HOUR", 1)
    assert sign_up(client, "carol", headers={"X-Forwarded-For": "192.0.2.7"}).status_code == 302
    assert sign_up(client, "dave", headers={"X-Forwarded-For": "192.0.2.8"}).status_code == 302
    assert sign_up(client, "erin", headers={"X-Forwarded-For": "192.0.2.9, 192.0.2.8"}).status_code == 200


def test_signing_in_ignores_case_and_signing_out_needs_a_post(world, client):
    assert sign_in(client, "Alice").url == "/world"
    assert client.get("/sign-out").status_code == 405
    assert client.get("/account").status_code == 200
    client.post("/sign-out")
    assert client.get("/account").url == "/sign-in?next=/account"


def test_wrong_passwords_lock_one_address_out_for_as_long_as_the_page_says(world, client, settings):
    with time_machine.travel(timezone.now(), tick=False) as system:
        for number in range(settings.AXES_FAILURE_LIMIT):
            page = sign_in(client, ["alice", "ALICE"][number % 2], "wrong")
        assert page.status_code == 429
        assert "Try again in 15 minutes" in page.text
        system.shift(600)
        page = sign_in(client)
        assert "Try again in 5 minutes" in page.text
        assert page["Retry-After"] == "300"
        assert sign_in(client, "bob").status_code == 302
        system.shift(301)
        assert sign_in(client).status_code == 302


def test_the_hint_for_the_first_admin_goes_once_an_admin_has_signed_in(world, client):
    assert "The terminal" in client.get("/sign-in").text
    client.force_login(world.admin)
    client.logout()
    assert "The terminal" not in client.get("/sign-in").text
