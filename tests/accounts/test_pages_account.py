import re

import pytest
from django.test import Client

from accounts import tokens
from accounts.membership import WRONG_PASSWORDS_PER_HOUR
from accounts.models import User
from accounts.recovery import RESETS_PER_ADDRESS, RESETS_PER_MAILBOX
from tests.world import PASSWORD

NEW = {"new_password1": "a staple at last", "new_password2": "a staple at last"}


@pytest.fixture
def alice(world):
    client = Client()
    client.force_login(world.alice)
    return client


def ask_for_link(world, client, email):
    page = client.post("/password/reset", {"email": email}, follow=True)
    world.settle()
    return page


def test_without_mail_no_page_offers_it(alice, client):
    page = client.get("/password/reset").text
    assert "ask an admin" in page
    assert 'name="email"' not in page + alice.get("/account").text
    assert alice.post("/account/email", {"email": "alice@example.org"}).status_code == 404


def test_a_mailed_link_resets_the_password_once_and_lifts_a_lock_out(world, client, mailbox, settings):
    settings.WUNDERLAND_URL = "https://wunderland.example.org"
    User.objects.filter(username="alice").update(email="alice@example.org")
    for _ in range(settings.AXES_FAILURE_LIMIT):
        client.post("/sign-in", {"username": "alice", "password": "wrong"})
    ask_for_link(world, client, "Alice@example.org")
    (mail,) = mailbox.mails
    link = re.search(r"https://wunderland\.example\.org(/password/\S+)", mail.get_content())[1]
    assert client.post(client.get(link).url, NEW).url == "/sign-in"
    assert "no longer works" in client.get(link).text
    assert client.post("/sign-in", {"username": "alice", "password": NEW["new_password1"]}).status_code == 302


@pytest.mark.parametrize("email", ["alice@example.org", "nobody@example.org"])
def test_a_reset_is_answered_and_limited_alike_for_any_address(world, client, mailbox, email):
    User.objects.filter(username="alice").update(email="alice@example.org")
    for _ in range(RESETS_PER_MAILBOX):
        assert "If an account has that address" in ask_for_link(world, client, email).text
    assert ask_for_link(world, client, email)["X-Refusal"] == "too_many_resets"
    assert len(mailbox.mails) == (RESETS_PER_MAILBOX if email.startswith("alice") else 0)


def test_one_client_asks_for_only_so_many_links(world, client, mailbox):
    pages = [ask_for_link(world, client, f"user{n}@example.org") for n in range(RESETS_PER_ADDRESS + 1)]
    assert [page.has_header("X-Refusal") for page in pages] == [False] * RESETS_PER_ADDRESS + [True]


def test_the_email_about_drafts_needs_an_address(world, alice, mailbox):
    assert "email" in alice.post("/account/email", {"email_drafts": "on"}).context["email_form"].errors
    assert 'value="not one"' in alice.post("/account/email", {"email": "not one"}).text
    alice.post("/account/email", {"email": "alice@example.org", "email_drafts": "on", "password": PASSWORD})
    assert User.objects.get(unconfirmed_email="alice@example.org", email_drafts=True) == world.alice


def test_changing_the_password_needs_the_old_one_and_signs_out_other_browsers(world, alice, client):
    client.force_login(world.alice)
    assert (
        "old_password" in alice.post("/account/password", {"old_password": "x", **NEW}).context["form"].errors
    )
    assert alice.post("/account/password", {"old_password": PASSWORD, **NEW}).url == "/account"
    assert alice.get("/account").status_code == 200
    assert client.get("/account").status_code == 302


def test_a_token_is_shown_once_and_revoked_only_by_its_owner(world, alice, client):
    page = alice.post("/account/tokens", {"name": "<i>cron</i>"})
    token = page.context["token"]
    assert token in page.text
    assert "no-store" in page["Cache-Control"]
    later = alice.get("/account").text
    assert token not in later
    assert "&lt;i&gt;cron" in later
    revoke = f"/account/tokens/{world.alice.tokens.get().pk}/revoke"
    client.force_login(world.bob)
    assert client.post(revoke).status_code == 404
    assert tokens.user_for(token) == world.alice
    alice.post(revoke)
    assert tokens.user_for(token) is None


def test_deleting_an_account_needs_its_password_and_erases_what_the_page_says(world, alice):
    post = world.post(world.citizen("Ada", owner=world.alice))
    assert "not your password" in alice.post("/account/delete", {"password": "wrong"}).text
    assert User.objects.filter(username="alice")
    assert alice.post("/account/delete", {"password": PASSWORD}).url == "/world"
    post.refresh_from_db()
    assert (post.text, post.author.name) == ("", "Former citizen")
    assert not User.objects.filter(username="alice")
    assert alice.get("/account").status_code == 302


def test_the_last_admin_is_told_why_it_cannot_leave(world, client):
    world.admin.set_password(PASSWORD)
    world.admin.save()
    client.force_login(world.admin)
    assert client.post("/account/delete", {"password": PASSWORD})["X-Refusal"] == "last_admin"


def test_wrong_passwords_are_limited_across_changing_it_and_leaving(world, alice, client, time):
    def change(password, browser=alice):
        return browser.post("/account/password", {"old_password": password, **NEW})

    def leave(password):
        return alice.post("/account/delete", {"password": password})

    for attempt in [change, leave] * (WRONG_PASSWORDS_PER_HOUR // 2):
        assert "not your password" in attempt("wrong").text
    for attempt in (change, leave):
        page = attempt(PASSWORD)
        assert page["X-Refusal"] == "too_many_wrong_passwords"
        assert "try again in" in page.text
    client.force_login(world.bob)
    assert change(PASSWORD, client).url == "/account"
    time.advance(3602)
    assert change(PASSWORD).url == "/account"


def test_the_right_password_is_never_counted(alice):
    weak = {"old_password": PASSWORD, "new_password1": "1", "new_password2": "1"}
    for _ in range(WRONG_PASSWORDS_PER_HOUR + 1):
        assert list(alice.post("/account/password", weak).context["form"].errors) == ["new_password2"]


def test_reloading_a_new_tokens_page_makes_no_second_token(world, alice):
    def form_on(page):
        return {"name": "cron", "key": re.search(r'name="key" value="([^"]+)"', page.text)[1]}

    form = form_on(alice.get("/account"))
    shown = alice.post("/account/tokens", form)
    assert "already made" in alice.post("/account/tokens", form, follow=True).text
    assert world.alice.tokens.count() == 1
    alice.post("/account/tokens", form_on(shown))
    assert world.alice.tokens.count() == 2
