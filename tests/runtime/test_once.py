import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections
from django.test import Client
from playwright.sync_api import expect

from accounts import tokens
from accounts.models import ApiToken, CreditEntry
from runtime import once
from runtime.models import Submission
from society import open_network
from society.models import Binding, Team
from society.ops.retention import tidy
from tests.rules import every_row, fresh
from tests.world import World
from tests.wunderland_site.forms import form_with, forms_in


def browser_of(user):
    client = Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def alice(world):
    return browser_of(world.alice)


def test_a_repeat_leads_where_the_first_did_and_says_so(alice):
    form = form_with("[name=strategy]", alice.get("/teams"))
    first, second = (form.send(alice, {"name": "Crew"}) for _ in range(2))
    assert second["Location"] == first["Location"] and Team.objects.count() == 1
    assert "already sent" in alice.get(second["Location"]).text


def test_a_form_acts_again_with_other_content_or_with_no_key(alice):
    form = form_with("[name=name]", alice.get("/account"))
    form.send(alice, {"name": "one", "key": ""})
    form.send(alice, {"name": "two", "key": ""})
    for _ in range(2):
        alice.post("/account/tokens", {"name": "script"})
    assert ApiToken.objects.count() == 4


def test_a_refused_form_can_be_sent_again(alice, monkeypatch):
    form = form_with("[name=name]", alice.get("/account"))
    with monkeypatch.context() as patch:
        patch.setattr(tokens, "MAX_TOKENS", 0)
        assert form.send(alice)["X-Refusal"] == "too_many_tokens"
    assert "Your new token" in form.send(alice).text


def test_reloading_the_page_of_a_new_secret_changes_nothing(world, alice):
    seed = world.citizen(owner=world.alice).seed
    open_network().as_user("alice").bindings.add(seed, "webhook", "out", destination="https://a.example.org")
    address = Binding.objects.get().get_absolute_url()
    form = next(form for form in forms_in(alice.get(address)) if form.target().endswith("/secret"))
    assert "Copy it now" in form.send(alice).text
    before, again = every_row(), form.send(alice, follow=True)
    assert again.redirect_chain == [(address, 302)] and "shown only once" in again.text
    assert every_row() == before


def test_what_is_kept_of_a_form_names_nobody_and_goes_in_time(world, alice, time):
    world.citizen("Marker", owner=world.alice)
    form = form_with("[name=bio]", alice.get("/citizens/marker/edit"))
    assert "marker" in form.send(alice, {"bio": "marker"})["Location"]
    kept = str(Submission.objects.values_list().get())
    assert "marker" not in kept.lower() and form.values()[once.KEY][0] not in kept
    time.advance(15 * 86_400)
    tidy()
    assert not Submission.objects.exists()


def test_a_form_whose_first_post_never_finished_is_not_acted_on_again(alice, monkeypatch):
    monkeypatch.setattr(once, "PATIENCE_SECONDS", 0)
    form = form_with("[name=name]", alice.get("/account"))
    form.send(alice, {"key": ""})
    Submission.objects.update(answer="")
    assert form.send(alice, {"key": ""})["X-Refusal"] == "already_sent"
    assert ApiToken.objects.count() == 1


def test_posts_of_one_form_that_arrive_together_act_once(transactional_db):
    world, together = World(), threading.Barrier(4)
    clients = [browser_of(world.admin) for _ in range(together.parties)]
    asked = clients[0].post(f"/admin/accounts/user/do/grant/?ids={world.bob.pk}")
    form = form_with("[name=amount]", asked)

    def send(client):
        together.wait()
        try:
            return form.send(client, {"amount": 7}, form.buttons()[0]).status_code
        finally:
            connections.close_all()

    with ThreadPoolExecutor(together.parties) as pool:
        assert set(pool.map(send, clients)) == {302}
    assert fresh(world.bob).credits == 207
    assert CreditEntry.objects.filter(amount=7).count() == 1


def test_a_double_click_makes_one_token_and_shows_it(site, window):
    page = window(site.world.alice)
    page.goto("/account")
    page.get_by_role("button", name="Create a token").dblclick()
    expect(page.locator("#token")).to_contain_text("wl_")
    assert ApiToken.objects.count() == 1


def test_a_form_that_stays_on_its_page_can_be_sent_again_on_purpose(site, window):
    ada = site.world.citizen("Ada", owner=site.world.alice)
    page = window(site.world.alice)
    page.goto("/dashboard")
    for label in ("Pause", "Resume", "Pause"):
        page.get_by_role("button", name=label).dblclick()
    expect(page.get_by_role("button", name="Resume")).to_be_visible()
    assert fresh(ada).state == "paused"
