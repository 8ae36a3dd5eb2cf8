import re
from datetime import timedelta

import pytest
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.test import Client

from accounts import tokens
from accounts.confirmation import LINKS_PER_ACCOUNT, LINKS_PER_MAILBOX
from accounts.models import User
from runtime.models import Job
from society.ops import scheduler
from tests.mailbox import send_through
from tests.rules import fresh
from tests.world import PASSWORD

OLD, NEW = "old@example.org", "new@example.org"
CHOSEN = "a staple at last"


@pytest.fixture
def alice(world):
    """Her address is stored as a release that confirmed none left it."""
    User.objects.filter(pk=world.alice.pk).update(email=OLD)
    client = Client()
    client.force_login(fresh(world.alice))
    return client


def change(alice, email, password=PASSWORD, **more):
    return alice.post("/account/email", {"email": email, "password": password, **more})


def link_for(world, mailbox, email):
    """In the mail that is sent now, if any is."""
    mailbox.mails.clear()
    world.settle()
    assert [mail["To"] for mail in mailbox.mails] in ([], [email])
    return mailbox.mails and re.search(r"http://testserver(\S+)", mailbox.mails[0].get_content())[1]


def reset_link(world, mailbox, email):
    Client().post("/password/reset", {"email": email})
    return link_for(world, mailbox, email)


def test_a_new_address_resets_the_password_only_once_it_is_confirmed(world, alice, client, mailbox):
    change(alice, NEW)
    link = link_for(world, mailbox, NEW)
    assert "is not confirmed" in alice.get("/account").text
    assert NEW in client.get(link).text
    assert not reset_link(world, mailbox, NEW) and reset_link(world, mailbox, OLD)
    client.post(link)
    assert reset_link(world, mailbox, NEW) and not reset_link(world, mailbox, OLD)
    assert "does not work" in client.post(link).text


def test_an_address_given_at_sign_up_is_confirmed_too(world, client, mailbox):
    client.post("/sign-up", {"username": "carol", "email": NEW, "password1": CHOSEN, "password2": CHOSEN})
    link = link_for(world, mailbox, NEW)
    assert not reset_link(world, mailbox, NEW)
    assert "is confirmed" in client.post(link, follow=True).text
    assert reset_link(world, mailbox, NEW)


def test_a_link_confirms_only_its_own_address_and_only_in_time(world, alice, mailbox, monkeypatch):
    change(alice, NEW)
    first = link_for(world, mailbox, NEW)
    change(alice, "other@example.org")
    second = link_for(world, mailbox, "other@example.org")
    for link in (first, second[:-1], f"/email/confirm/{10**30}/x"):
        assert "does not work" in alice.post(link).text
    later = PasswordResetTokenGenerator()._now() + timedelta(hours=3)
    monkeypatch.setattr(PasswordResetTokenGenerator, "_now", lambda _: later)
    assert "does not work" in alice.post(second).text
    assert fresh(world.alice).email == OLD
    alice.post("/account/email/resend")
    alice.post(link_for(world, mailbox, "other@example.org"))
    assert fresh(world.alice).email == "other@example.org"


@pytest.mark.parametrize("email", [NEW, ""])
@pytest.mark.parametrize("password", ["", "wrong"])
def test_changing_the_address_needs_the_password(world, alice, mailbox, email, password):
    assert list(change(alice, email, password).context["email_form"].errors) == ["password"]
    assert User.objects.get(email=OLD, unconfirmed_email="") == world.alice


def test_the_switch_for_drafts_needs_no_password_and_sends_no_link(world, alice, mailbox):
    change(alice, OLD, "", email_drafts="on")
    assert fresh(world.alice).email_drafts and not link_for(world, mailbox, OLD)


def test_links_are_limited_for_a_mailbox_and_for_an_account(alice, mailbox):
    change(alice, NEW)
    resent = [alice.post("/account/email/resend").status_code for _ in range(LINKS_PER_MAILBOX)]
    assert resent == [302] * (LINKS_PER_MAILBOX - 1) + [429]
    for number in range(LINKS_PER_ACCOUNT - LINKS_PER_MAILBOX):
        assert change(alice, f"{number}@example.org").status_code == 302
    assert change(alice, "last@example.org")["X-Refusal"] == "too_many_confirmations"


def test_a_reset_revokes_tokens_and_an_unconfirmed_address_and_says_so(world, alice, client, mailbox):
    token, bobs = tokens.create_token(world.alice), tokens.create_token(world.bob)
    change(alice, NEW)
    world.settle()
    form = client.get(reset_link(world, mailbox, OLD)).url
    assert "revokes your API tokens" in client.get(form).text
    done = client.post(form, {"new_password1": CHOSEN, "new_password2": CHOSEN}, follow=True)
    assert "API tokens are revoked" in done.text
    assert (tokens.user_for(token), tokens.user_for(bobs)) == (None, world.bob)
    assert fresh(world.alice).unconfirmed_email == ""


def test_a_password_set_in_admin_revokes_tokens_too(world, client):
    token, address = tokens.create_token(world.alice), f"/admin/accounts/user/{world.alice.pk}/password/"
    client.force_login(world.admin)
    client.post(address, {"password1": CHOSEN, "password2": "a slip"})
    assert tokens.user_for(token)
    assert "are revoked" in client.post(address, {"password1": CHOSEN, "password2": CHOSEN}, follow=True).text
    assert tokens.user_for(token) is None


def test_admin_gives_nobody_anothers_name_in_other_letter_case(world, client):
    def rename(name):
        client.post(f"/admin/accounts/user/{world.bob.pk}/change/", {"username": name, "is_active": "on"})
        return fresh(world.bob).username

    User.objects.create_user("Émile")
    client.force_login(world.admin)
    assert [rename(name) for name in ("ALICE", "émile", "Bob")] == ["bob", "bob", "Bob"]
    added = {"username": "émile", "password1": CHOSEN, "password2": CHOSEN}
    assert "username" in client.post("/admin/accounts/user/add/", added).context["adminform"].form.errors


@pytest.mark.parametrize(("scheme", "mode"), [("smtp+tls", "starttls"), ("smtp+ssl", "ssl")])
def test_mail_is_encrypted_and_goes_only_to_a_server_with_the_right_certificate(
    world, alice, secure_mailbox, settings, time, scheme, mode
):
    mailbox, port = secure_mailbox(mode)
    send_through(settings, f"{scheme}://ada:pw@127.0.0.1:{port}")
    alice.post("/password/reset", {"email": OLD})
    scheduler.run_until_idle()
    assert "CERTIFICATE_VERIFY_FAILED" in Job.objects.exclude(error="").get().error and not mailbox.mails

    send_through(settings, f"{scheme}://ada:pw@localhost:{port}")
    time.advance(10)
    assert link_for(world, mailbox, OLD).startswith("/password/reset/")
    assert mailbox.channels == [{"encrypted": True, "signed_in": True}]


def test_clearing_an_address_that_waits_keeps_the_confirmed_one(world, alice, mailbox):
    change(alice, NEW)
    change(alice, "")
    assert User.objects.get(email=OLD, unconfirmed_email="") == world.alice
