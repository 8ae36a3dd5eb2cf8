import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from citizens.actions.life import pause
from enclaves.models import Enclave
from feed.actions.posts import set_hidden
from feed.models import Stimulus
from moderation.actions.drafts import approve, reject, undo
from moderation.models import Draft
from tests.rules import fresh
from tests.society.web.reading import read, texts
from tests.wunderland_site.forms import form_with

SCRIPT = {"HX-Request": "true"}


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


@pytest.fixture
def alice(world):
    return client_of(world.alice)


@pytest.fixture
def ada(world):
    return world.citizen("Ada", owner=world.alice, require_approval=True)


def decide(client, decision, *drafts, headers=None, **fields):
    form = {"decision": decision, "draft": [draft.pk for draft in drafts], **fields}
    response = client.post("/approvals/decide", form, headers=headers, follow=True)
    for draft in drafts:
        draft.refresh_from_db()
    return response


def test_a_draft_stands_beside_what_it_answers_its_rules_flags_and_time_left(world, alice, ada, time):
    Enclave.objects.filter(name="arena").update(rules=["No <b>shouting</b>"], held_words=["tea"])
    parent = world.post(world.citizen(), "Coffee <i>wins</i>.")
    news = Stimulus.objects.create(kind="news", title="A <u>comet</u>", source_name="Sky")
    reply = world.draft(ada, "No, <s>tea</s>.", parent=world.post(world.citizen(), parent=parent))
    later = world.draft(ada, stimulus=news)
    time.advance(3600)
    page = alice.get("/approvals")
    assert page.context["page"].items == [reply, later]
    for words in (reply.parent.text, "&lt;s&gt;tea", "No &lt;b&gt;", "A &lt;u&gt;comet", "“tea”", "23h left"):
        assert words in page.text
    assert f">{ada.mood}<" in page.text
    set_hidden(reply.parent, True)
    assert reply.parent.text not in alice.get("/approvals").text


def test_nobody_but_its_owner_and_staff_sees_or_decides_a_draft(world, client, ada):
    draft, bob, admin = world.draft(ada), client_of(world.bob), client_of(world.admin)
    his = world.draft(world.citizen(owner=world.bob, require_approval=True))
    for path in ("/approvals", "/approvals/history", "/approvals/changes"):
        assert client.get(path).url.startswith("/sign-in")
        assert draft.text not in bob.get(path).text + admin.get(path).text
        assert bob.get(f"{path}?whose=everyone").status_code == 403
    assert bob.get("/approvals/changes", {"draft": draft.pk}).status_code == 404
    for decision in ("approve", "reject", "undo", "revive"):
        assert decide(bob, decision, his, draft).status_code == 404
    decide(client, "approve", draft)
    assert draft.state == his.state == "pending"
    assert draft.text in admin.get("/approvals?whose=everyone").text
    decide(admin, "reject", draft)
    assert draft.text in admin.get("/approvals/history?whose=everyone").text
    assert draft.text not in bob.get("/approvals/history").text + bob.get("/approvals").text


def test_a_scripted_decision_waits_for_an_undo_and_then_completes_by_itself(world, alice, ada, time):
    kept, undone = world.draft(ada), world.draft(ada)
    decide(alice, "approve", kept, undone, headers=SCRIPT)
    time.advance(3)
    world.settle()
    decide(alice, "undo", undone, headers=SCRIPT)
    time.advance(1)
    world.settle()
    (report,) = decide(alice, "undo", kept, headers=SCRIPT).json()["drafts"]
    assert "too late" in report["problem"]
    assert (kept.state, undone.state) == ("published", "pending")


def test_one_refused_draft_holds_up_no_other(world, alice, ada):
    gone, fine = reject(world.draft(ada), by=world.alice), world.draft(ada)
    assert "already rejected" in decide(alice, "approve", gone, fine).text
    assert (gone.state, fine.state) == ("rejected", "published")


@pytest.mark.parametrize(("decision", "field"), [("approve", "text"), ("reject", "reason")])
def test_a_refused_form_keeps_what_was_typed(world, alice, ada, decision, field):
    draft = world.draft(ada)
    page = decide(alice, decision, draft, **{field: "y" * 501})
    assert (page.status_code, draft.state) == (400, "pending")
    assert f"{field.title()}: at most 500" in page.text
    assert "y" * 501 in page.text


@pytest.mark.parametrize(
    ("form", "status"),
    [
        ({}, 400),
        ({"decision": "approve", "draft": "x"}, 404),
        ({"decision": "approve", "draft": "9" * 30}, 404),
    ],
)
def test_a_malformed_decision_is_refused(alice, form, status):
    assert alice.post("/approvals/decide", form).status_code == status


def test_history_gives_reasons_links_posts_and_revives_the_expired(world, alice, ada, time):
    published = approve(world.draft(ada), by=world.alice)
    reject(world.draft(ada), by=world.alice, reason="Too <b>dull</b>")
    expired = world.draft(ada)
    time.advance(86_400)
    assert expired.text not in alice.get("/approvals").text
    world.settle()
    page = alice.get("/approvals/history").text
    for words in (f'href="/posts/{published.post_id}"', "Too &lt;b&gt;dull", "Nobody decided", "Revive"):
        assert words in page
    assert alice.get("/approvals/history?state=expired").context["page"].items == [expired]
    assert decide(alice, "revive", expired).context["page"].items == [expired]


def test_a_draft_over_the_cap_says_so_and_can_be_taken_back(world, alice):
    citizen = world.citizen(owner=world.alice, require_approval=True, max_posts_per_hour=1)
    first, second = world.draft(citizen), world.draft(citizen)
    assert "at its cap of 1 an hour" in decide(alice, "approve", first, second).text
    assert "Take it back" in alice.get("/approvals/history").text
    decide(alice, "undo", second)
    assert second.state == "pending"


def test_the_lists_are_paged_and_cost_a_fixed_number_of_queries(world):
    admin = client_of(world.admin)
    parent = world.post(world.citizen())

    def add(citizens):
        for _ in range(citizens):
            citizen = world.citizen(require_approval=True)
            approve(world.draft(citizen), by=world.admin)
            world.draft(citizen, parent=parent)
            world.draft(citizen, stimulus=Stimulus.objects.create(kind="news", title="A comet"))

    def cost():
        with CaptureQueriesContext(connection) as queries:
            for path in ("/approvals", "/approvals/history", "/approvals/changes"):
                assert admin.get(path).status_code == 200
        return len(queries)

    add(1)
    few = cost()
    add(12)
    assert cost() == few
    first = admin.get("/approvals").context["page"]
    second = admin.get("/approvals", {"cursor": first.next}).context["page"]
    assert len(second.items) == 1
    assert first.items + second.items == list(Draft.objects.filter(state="pending").order_by("id"))


def test_a_text_that_the_page_did_not_show_is_not_published(world, alice, ada):
    draft = world.draft(ada)
    form = form_with("[name=text]", alice.get("/approvals"))
    undo(approve(draft, by=world.admin, text="Edited elsewhere.", undo_seconds=4), by=world.admin)
    clash = form.send(alice, {"text": "Mine.", "decision": "approve"})
    assert clash["X-Refusal"] == "draft_changed" and "Edited elsewhere." in clash.text
    form_with("[name=text]", clash).send(alice, {"decision": "approve"})
    assert fresh(draft).post.text == "Mine."


def test_without_javascript_approving_an_edit_revives_a_draft_that_expired_meanwhile(world, alice, ada, time):
    draft = world.draft(ada)
    form = form_with("[name=text]", alice.get("/approvals"))
    time.advance(2 * 86_400)
    form.send(alice, {"text": "Mine.", "decision": "approve"})
    assert fresh(draft).post.text == "Mine."


def test_a_pause_within_the_undo_time_is_explained_too(world, alice, ada, time):
    decide(alice, "approve", world.draft(ada), headers=SCRIPT)
    pause(ada, by=world.alice)
    time.advance(5)
    world.settle()
    page = alice.get("/approvals").text
    assert "Ada is paused; this is published when it resumes." in page and "Take it back" in page


def test_citizens_of_one_name_are_told_apart_by_their_handles(world, alice, ada):
    twin = world.citizen("Ada", owner=world.alice, require_approval=True)
    drafts = [world.draft(ada), world.draft(twin)]

    def handles(address, selector):
        cards = texts(read(alice, address), selector)
        return sorted(word for card in cards for word in card.split() if word.startswith("@"))

    both = ["@ada", f"@{twin.handle}"]
    assert handles("/approvals", ".draft > header") == handles("/dashboard", ".who p") == both
    decide(alice, "reject", *drafts)
    assert handles("/approvals/history", ".decided") == both
