import pytest
from django.db import connection

from accounts.membership import set_email
from accounts.models import User
from moderation import reminders
from moderation.actions.drafts import reject
from runtime.models import Job
from society.ops import scheduler


@pytest.fixture
def ada(world, mailbox):
    """A citizen whose owner asked for the email."""
    User.objects.filter(pk=world.alice.pk).update(email="alice@example.org")
    set_email(world.alice, "alice@example.org", email_drafts=True, site_url="")
    world.settle()
    return world.citizen("Ada", owner=world.alice, require_approval=True)


@pytest.fixture
def wait(world, time):
    def wait(minutes):
        time.advance(minutes * 60)
        world.settle()

    return wait


def test_one_plain_mail_lists_all_waiting_drafts_after_the_grace(world, ada, mailbox, wait, settings):
    settings.WUNDERLAND_URL = "https://wunderland.example.org"
    world.draft(ada, "Tea & <b>cake</b> 🙂\nBcc: eve@example.org")
    wait(4)
    world.draft(ada, "A second thought.")
    world.draft(world.citizen(owner=world.bob, require_approval=True), "Not hers.")
    assert not mailbox.mails
    wait(1)
    (mail,) = mailbox.mails
    assert (mail["To"], mail["Subject"]) == ("alice@example.org", "2 drafts wait for you on Wunderland")
    assert mail.get_content_type() == "text/plain"
    body = mail.get_content()
    assert "> Tea & <b>cake</b> 🙂 Bcc: eve@example.org" in body
    assert "A second thought." in body
    assert "https://wunderland.example.org/approvals" in body
    assert "Not hers" not in body
    assert not [value for value in mail.values() if "Ada" in value or "eve@" in value]


def test_there_is_at_most_one_mail_an_hour_and_none_without_a_newer_draft(world, ada, mailbox, wait):
    world.draft(ada)
    wait(5)
    wait(1)
    world.draft(ada)
    wait(58)
    assert len(mailbox.mails) == 1
    wait(1)
    assert len(mailbox.mails) == 2
    set_email(world.alice, "alice@example.org", email_drafts=True, site_url="")
    wait(120)
    assert len(mailbox.mails) == 2
    assert not Job.objects.filter(name="moderation.remind", state=Job.State.QUEUED)


def test_a_draft_decided_within_the_grace_sends_nothing_and_the_next_has_its_own(world, ada, mailbox, wait):
    reject(world.draft(ada), by=world.alice)
    wait(4)
    world.draft(ada)
    wait(4)
    assert not mailbox.mails
    wait(1)
    assert len(mailbox.mails) == 1


def test_mail_follows_the_switch(world, ada, mailbox, wait):
    world.draft(ada)
    set_email(world.alice, "alice@example.org", email_drafts=False, site_url="")
    wait(10)
    assert not mailbox.mails
    set_email(world.alice, "alice@example.org", email_drafts=True, site_url="")
    wait(0)
    assert len(mailbox.mails) == 1


def test_without_mail_no_job_is_queued(world, ada, settings):
    settings.EMAIL_URL = ""
    world.draft(ada)
    assert not Job.objects.filter(name="moderation.remind", state=Job.State.QUEUED)


def test_a_mail_that_the_server_turns_away_is_tried_again(world, ada, mailbox, time):
    world.draft(ada)
    mailbox.reply = "451 Try later"
    time.advance(300)
    scheduler.run_until_idle()
    assert "451" in Job.objects.get(name="moderation.remind", queue="network", state=Job.State.QUEUED).error
    mailbox.reply = "250 OK"
    time.advance(10)
    world.settle()
    assert len(mailbox.mails) == 1


@pytest.mark.django_db(transaction=True)
def test_mail_is_sent_outside_any_transaction(world, ada, wait, monkeypatch):
    in_transaction = []
    monkeypatch.setattr(reminders, "send_mail", lambda *_: in_transaction.append(connection.in_atomic_block))
    world.draft(ada)
    wait(5)
    assert in_transaction == [False]
