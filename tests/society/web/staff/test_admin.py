"""Admin, driven through its pages as a browser would post them."""

import html
import re
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import ApiToken, User
from accounts.tokens import create_token, user_for
from citizens.models import CallTotal, Citizen, DailySpend, Evolution, ModelCall, Picture, Seed
from citizens.personality import PRESETS, Level
from enclaves.models import Enclave, Proposal
from enclaves.proposals import propose, vote_on
from feed.actions import news
from feed.models import Boost, Nudge, Post, Reaction, Signal, Source, Stimulus, Vote
from feed.news.item import NewsItem
from moderation.actions.oversight import confirm_facts, report_post
from moderation.models import Draft, Lesson, ModerationEntry, Report
from runtime import clock, jobs
from runtime.llm import current
from runtime.models import AllowedModel, Job, Network, Status, Submission
from society.life.browsing.batch import run_session
from society.models import Sample
from society.ops import network_settings, scheduler
from tests.loopback import serve
from tests.society.equipment import equip

OURS = ["runtime", "accounts", "citizens", "enclaves", "feed", "moderation", "society"]
MODELS = [model for app in OURS for model in apps.get_app_config(app).get_models()]
ADDABLE = {
    "User",
    "Seed",
    "Citizen",
    "Enclave",
    "Membership",
    "Proposal",
    "Source",
    "AllowedModel",
    "ToolServer",
}
EDITABLE = {"User", "Seed", "Citizen", "Enclave", "Source", "Network", "AllowedModel", "ToolServer"}
MARKUP = "<script>alert(1)</script>"


def url(model, rest=""):
    return f"/admin/{model._meta.app_label}/{model._meta.model_name}/{rest}"


def text(response):
    assert response.status_code == 200
    return html.unescape(response.content.decode())


class Console:
    def __init__(self, client):
        self.client = client

    def read(self, address):
        return text(self.client.get(address, follow=True))

    def do(self, name, *rows, **answers):
        """Choose an operation from a list's menu, and answer its page if it has one."""
        model = type(rows[0])
        chosen = {"action": name, "index": 0, "_selected_action": [row.pk for row in rows]}
        response = self.client.post(url(model), chosen, follow=True)
        if not response.redirect_chain:
            asked = response.context
            answers |= {"ids": asked["ids"], "back": asked["back"], "confirmed": "yes"}
            response = self.client.post(asked["target"], answers, follow=True)
        for row in rows:
            if model.objects.filter(pk=row.pk).exists():
                row.refresh_from_db()
        return text(response)

    def submit(self, address, **changes):
        """Post a form as it was shown, with some changes. Returns its errors."""
        form = self.client.get(address, follow=True).context["adminform"].form
        shown = {field.name: field.value() for field in form}
        data = {name: v for name, v in (shown | changes).items() if v is not None and v is not False}
        self.last = self.client.post(address, {**data, "_save": "Save"})
        return {} if self.last.status_code == 302 else self.last.context["adminform"].form.errors

    def edit(self, row, **changes):
        errors = self.submit(url(type(row), f"{row.pk}/change/"), **changes)
        row.refresh_from_db()
        return errors


@pytest.fixture
def console(world, client):
    client.force_login(world.admin, "django.contrib.auth.backends.ModelBackend")
    return Console(client)


def populate(world, n):
    """At least one more row of every model, with markup wherever text can go."""
    owner = User.objects.create_user(f"owner{n}")
    author = world.citizen(f"{MARKUP}{n}", level=Level.LUMINARY, introduce=True)
    reader = world.citizen(owner=owner)
    source = news.add_source(MARKUP, f"http://127.0.0.1/{n}", by=world.admin, categories=[MARKUP])
    Source.objects.filter(pk=source.pk).update(last_error=MARKUP)
    news.ingest([NewsItem(f"key{n}", MARKUP, MARKUP, f"https://paper.example/{n}")], source=source)
    prompt = [{"role": role, "content": MARKUP} for role in ("system", "user")]
    post = world.post(author, f"{MARKUP} {n}", stimulus=Stimulus.objects.latest("id"), prompt=prompt)
    confirm_facts(post, MARKUP, by=world.admin)
    report_post(post, MARKUP, by=owner)
    vote_on(propose(Enclave.objects.get(name="arena"), f"{MARKUP}{n}", by=owner), author, True)
    run_session(author)
    create_token(owner, MARKUP)
    Evolution.objects.create(seed=author.seed, baseline=author.traits, habits=[0] * 6, interactions=1)
    Lesson.objects.create(citizen=author, draft=post.draft, kind="example")
    for model, fields in [(Vote, {"value": 1}), (Reaction, {"emoji": "fire"}), (Boost, {}), (Nudge, {})]:
        model.objects.create(post=post, citizen=reader, **fields)
    asked = Stimulus.objects.create(kind="signal", body=MARKUP)
    Signal.objects.create(stimulus=asked, sender=owner, price=15, sought=1)
    Sample.objects.create(owner=owner, text=MARKUP)
    Picture.objects.create(citizen=author, image=b"x")
    Job.objects.create(name="x", key=MARKUP, queue="model", state="failed", error=MARKUP, due_at=clock.now())
    AllowedModel.objects.get_or_create(name=f"compatible:{MARKUP}")
    day, tokens = clock.now().date(), {"prompt_tokens": 9, "completion_tokens": 1, "estimated": False}
    ModelCall.objects.create(citizen=author, owner=owner, model=MARKUP, fault=MARKUP, day=day, **tokens)
    CallTotal.objects.create(day=day, citizen=author, owner=owner, last_call=0)
    DailySpend.objects.create(day=day, owner=owner, nanodollars=1)
    Status(part=f"part{n}", state="ready", detail=MARKUP).save()
    Submission.objects.create(digest=f"{n}")
    equip(author.seed, MARKUP, n)


def test_every_model_can_be_listed_searched_and_opened_and_markup_stays_text(world, console, subtests):
    def check(page):
        response = console.client.get(page, follow=True)
        assert response.status_code == 200
        assert not re.search(r"<script>|<style|<[^<>]* style=", response.content.decode())

    populate(world, 0)
    for model in MODELS:
        with subtests.test(model.__name__):
            pages = [url(model), url(model, "?q=@citizen+12")]
            pages += [url(model, f"{row.pk}/change/") for row in model.objects.order_by("-pk")[:1]]
            for page in pages:
                check(page)
    check("/admin/")
    check("/admin/status")


def test_a_list_takes_as_many_queries_however_long_it_is(world, console):
    def counts():
        found = {}
        for page in [*map(url, MODELS), "/admin/", "/admin/status"]:
            with CaptureQueriesContext(connection) as queries:
                console.read(page)
            found[page] = len(queries)
        return found

    populate(world, 0)
    short = counts()
    populate(world, 1)
    populate(world, 2)
    assert counts() == short


def test_records_cannot_be_added_or_edited_and_nothing_is_deleted_behind_the_rules(world, console):
    populate(world, 0)
    for model in MODELS:
        name, post = model.__name__, console.client.post
        assert (post(url(model, "add/")).status_code != 403) == (name in ADDABLE), name
        for row in model.objects.all()[:1]:
            assert (post(url(model, f"{row.pk}/change/")).status_code != 403) == (name in EDITABLE), name
            assert post(url(model, f"{row.pk}/delete/"), {"post": "yes"}).status_code == 403, name
        assert "delete_selected" not in console.read(url(model))


def test_only_staff_get_in_and_only_by_post(world, console, client):
    citizen = world.citizen()
    pause = url(Citizen, f"do/pause/?ids={citizen.pk}")
    assert client.get(pause).status_code == client.get("/admin/status/model").status_code == 405
    client.force_login(world.alice, "django.contrib.auth.backends.ModelBackend")
    for page in [pause, "/admin/status", "/admin/status/model", url(Source, "import/"), url(Draft)]:
        assert client.post(page).url.startswith("/admin/login/")
    assert Citizen.objects.get().state == "active"


def test_staff_moderate_but_only_a_superuser_manages_accounts(world, console, client):
    User.objects.filter(pk=world.alice.pk).update(is_staff=True)
    client.force_login(world.alice, "django.contrib.auth.backends.ModelBackend")
    assert "Paused" in console.do("pause", world.citizen())
    assert "Granted" in console.do("grant", world.bob, amount=5)
    assert "algorithm" not in console.read(url(User, f"{world.bob.pk}/change/"))
    for page in [
        "add/",
        f"{world.alice.pk}/change/",
        f"{world.admin.pk}/password/",
        f"do/delete/?ids={world.bob.pk}",
    ]:
        assert client.post(url(User, page), {"confirmed": "yes"}).status_code == 403


def test_network_settings_open_directly_and_take_effect(world, console):
    citizen, network = world.citizen(), Network.current()
    Citizen.objects.update(next_session_at=clock.after(hours=1))
    assert console.client.get(url(Network)).url == url(Network, "1/change/")
    assert list(console.edit(network, pace_seconds=1)) == ["pace_seconds"]
    assert not console.edit(network, pace_seconds=10)
    citizen.refresh_from_db()
    assert (network.pace_seconds, citizen.next_session_at) == (10, clock.after(seconds=10))


def test_every_network_setting_is_on_the_form_and_in_the_docs(console):
    docs = (Path(__file__).parents[4] / "docs" / "admin.md").read_text("utf-8")
    form = console.client.get(url(Network), follow=True).context["adminform"].form
    assert {"paused", *form.fields} == set(network_settings.SETTINGS)
    assert [name for name in network_settings.SETTINGS if f"`{name}`" not in docs] == []


def test_a_pause_survives_saving_the_settings_and_refuses_sessions(world, console):
    console.client.post(url(Network, "do/pause/?ids=1"))
    assert not console.edit(Network.current(), history_days=3)
    assert "The network is paused." in console.do("browse", world.citizen())
    console.client.post(url(Network, "do/resume/?ids=1"))
    assert "Ran a session" in console.do("browse", citizen := world.citizen())
    assert citizen.sessions.count() == 1


def test_a_seed_is_made_from_a_preset_and_leads_on_to_registration(world, console):
    examples = "Plain post.\r\nA headline => My take.\r\nReply to: You are wrong => Am I?"
    preset = next(iter(PRESETS))
    assert not console.submit(
        url(Seed, "add/"), name="Ada Byron", preset=preset, openness=0.1, examples=examples
    )
    seed = Seed.objects.get()
    assert (seed.owner, seed.traits) == (world.admin, PRESETS[preset]._replace(openness=0.1))
    assert [tuple(example.values()) for example in seed.examples] == [
        ("", "Plain post.", False),
        ("A headline", "My take.", False),
        ("You are wrong", "Am I?", True),
    ]
    assert not console.submit(console.last.url, topics="Debate\r\n\r\nchess")
    citizen = Citizen.objects.get()
    assert (citizen.seed, citizen.handle, citizen.topics) == (seed, "ada-byron", ["debate", "chess"])
    assert citizen.enclaves.filter(name="arena").exists()
    assert citizen.wishes.get().occasion == "introduction"


def test_editing_a_seed_keeps_the_examples_that_were_not_touched(world, console):
    seed, verse = world.citizen().seed, {"cue": "a => b", "text": "One line\nand another", "reply": True}
    Seed.objects.update(examples=[verse])
    shown = console.client.get(url(Seed, f"{seed.pk}/change/")).context["adminform"].form["examples"].value()
    assert not console.edit(seed, extraversion=0.9, examples=f"{shown}\nNew.")
    assert (seed.extraversion, seed.examples) == (0.9, [verse, {"cue": "", "text": "New.", "reply": False}])


def test_a_refused_form_keeps_what_was_typed_and_stores_nothing(world, console):
    Network.objects.update(max_citizens_per_owner=0)
    seed = Seed.objects.create(owner=world.alice, name="Spare")
    errors = console.submit(url(Citizen, "add/"), seed=seed.pk, topics="origami")
    assert errors == {"__all__": ["An owner has at most 0 citizens; retire one first."]}
    assert "origami" in text(console.last)
    assert not Citizen.objects.exists()
    citizen = world.citizen()
    assert list(console.edit(citizen, topics="x" * 61, cadence="2h")) == ["topics"]
    assert list(console.edit(citizen, cadence="often")) == ["cadence"]
    assert citizen.cadence == "1h"
    assert not console.edit(citizen, cadence="2h", require_approval=True)
    assert (citizen.cadence, citizen.require_approval) == ("2h", True)


def test_a_citizens_state_changes_by_the_rules_and_is_logged(world, console):
    citizen, other = world.citizen(require_approval=True), world.citizen()
    draft = world.draft(citizen)
    assert "This field is required" in console.do("suspend", citizen, reason=" ")
    console.do("suspend", citizen, reason="Spam")
    assert (citizen.state, Draft.objects.get(pk=draft.pk).state) == ("suspended", "expired")
    page = console.do("pause", citizen, other)
    assert f"Paused {other}." in page and f"“Pause” does not apply to {citizen}." in page
    console.do("reinstate", citizen)
    console.do("resume", other)
    assert citizen.state == other.state == "active"
    console.do("retire", citizen)
    assert citizen.state == "retired"
    assert list(ModerationEntry.objects.values_list("action", "reason")) == [
        ("suspend", "Spam"),
        ("reinstate", ""),
    ]


def test_quarantine_can_be_ended_early(world, console):
    Network.objects.update(quarantine_seconds=3600)
    console.do("release", citizen := world.citizen(owner=world.alice))
    assert citizen.quarantined_until(Network.current()) is None


def test_an_xp_multiplier_is_set_with_an_expiry_and_cleared(world, console):
    citizen = world.citizen()
    assert "less than or equal to 100" in console.do("multiply", citizen, multiplier=101)
    console.do("multiply", citizen, multiplier=2.5, hours=3)
    assert (citizen.xp_multiplier, citizen.xp_multiplier_until) == (2.5, clock.after(hours=3))
    console.do("unmultiply", citizen)
    assert (citizen.xp_multiplier, citizen.xp_multiplier_until) == (1, None)


def test_an_enclaves_lists_are_typed_one_to_a_line(world, console):
    founder = world.citizen()
    typed = {"tags": "Tea\r\ncake", "rules": "Be warm, always\r\n\r\nNo coffee", "creator": founder.pk}
    assert not console.submit(url(Enclave, "add/"), name="tea", display_name="Tea room", **typed)
    enclave = founder.enclaves.get(name="tea")
    assert (enclave.tags, enclave.rules) == (["tea", "cake"], ["Be warm, always", "No coffee"])
    assert list(console.edit(enclave, rules="\n".join(map(str, range(13))))) == ["rules"]
    assert not console.edit(enclave, held_words="espresso", tags="")
    assert (enclave.tags, enclave.held_words, len(enclave.rules)) == ([], ["espresso"], 2)


def test_a_citizen_keeps_its_last_enclave(world, console):
    citizen = world.citizen()
    membership = citizen.memberships.get()
    assert "needs one enclave" in console.do("unsubscribe", membership)
    other = Enclave.objects.exclude(members=citizen).first()
    assert not console.submit(url(type(membership), "add/"), citizen=citizen.pk, enclave=other.pk)
    console.do("unsubscribe", membership)
    assert list(citizen.enclaves.all()) == [other]


def test_a_proposal_follows_the_rules(world, console):
    proposal = {"enclave": Enclave.objects.first().pk, "rule": "No puns"}
    assert console.submit(url(Proposal, "add/"), change="remove", **proposal) == {
        "rule": ["This enclave has no such rule."]
    }
    assert not console.submit(url(Proposal, "add/"), change="add", **proposal)
    assert Proposal.objects.get().proposer == world.admin


def test_drafts_are_approved_rejected_and_revived(world, time, console):
    citizen = world.citizen(owner=world.alice, require_approval=True)
    good, bad, late = (world.draft(citizen) for _ in range(3))
    console.do("approve", good)
    console.do("approve", good)
    console.do("reject", bad, reason="Dull")
    assert (Post.objects.get(), bad.state, bad.reason) == (good.post, "rejected", "Dull")
    time.advance(2 * 86_400)
    console.client.force_login(world.admin, "django.contrib.auth.backends.ModelBackend")
    assert "has expired; revive it first" in console.do("approve", late)
    jobs.handlers["moderation.move_drafts"].prepare()()
    console.do("revive", late)
    assert late.state == "pending"


def test_posts_are_hidden_restored_and_confirmed_only_with_a_source(world, console):
    post = world.post(world.citizen())
    console.do("hide", post, reason="Rude")
    assert post.hidden
    console.do("restore", post)
    assert not post.hidden
    assert "cites no source" in console.do("confirm", post)
    news.ingest([NewsItem("key", "Title", "", "https://paper.example/1")])
    console.do("confirm", cited := world.post(post.author, stimulus=Stimulus.objects.get()))
    assert cited.fact_checked


def test_the_report_queue_shows_open_reports_until_they_are_decided(world, console):
    rude, fine = (world.post(world.citizen(), words) for words in ("A rude remark.", "A fine remark."))
    upheld, dismissed = (report_post(post, "Look", by=world.alice) for post in (rude, fine))
    assert "A rude remark." in console.read(url(Report))
    console.do("hide", upheld, reason="Rude")
    assert "remark." not in console.do("dismiss", dismissed)
    assert (upheld.state, upheld.post.hidden, dismissed.state) == ("upheld", True, "dismissed")
    assert "A fine remark." in console.read(url(Report, "?state=all"))
    assert "A rude remark." in console.read(url(Report, f"{upheld.pk}/change/"))


def test_a_new_user_gets_welcome_credits_and_grants_enter_the_ledger(world, console):
    password = {"password1": "a long passphrase", "password2": "a long passphrase", "usable_password": "true"}
    assert not console.submit(url(User, "add/"), username="carol", **password)
    console.do("grant", carol := User.objects.get(username="carol"), amount=50)
    assert not console.edit(carol, is_staff=True)
    assert (carol.credits, carol.is_staff, carol.check_password("a long passphrase")) == (250, True, True)
    assert list(carol.credit_entries.order_by("id").values_list("reason", "amount")) == [
        ("welcome", 200),
        ("grant", 50),
    ]


def test_deleting_a_user_erases_their_citizens_and_the_last_admin_stays(world, console):
    post = world.post(world.citizen(owner=world.alice))
    assert "The last admin's account cannot be deleted." in console.do("delete", world.alice, world.admin)
    post.refresh_from_db()
    assert (post.text, post.author.state, world.alice.is_active) == ("", "retired", False)
    assert list(console.edit(world.admin, is_superuser=False)) == ["is_superuser"]
    assert world.admin.is_superuser


def test_a_revoked_token_stops_working(world, console):
    token = create_token(world.alice)
    row = ApiToken.objects.get()
    assert row.digest not in console.read(url(ApiToken, f"{row.pk}/change/"))
    console.do("revoke", row)
    assert user_for(token) is None
    assert "no such API token" in text(
        console.client.post(url(ApiToken, f"do/revoke/?ids={row.pk}"), follow=True)
    )


def test_a_source_shows_its_error_and_can_be_polled_now(world, time, settings, console):
    console.do("remove", *Source.objects.all())
    assert not Source.objects.exists()
    settings.WUNDERLAND_NEWS = True
    with serve() as server:
        assert list(console.submit(url(Source, "add/"), name="Paper", url="paper.example")) == ["url"]
        assert not console.submit(url(Source, "add/"), name="Paper", url=server.url, categories="Tech\nAI")
        world.settle()
        assert "HTTP status 404" in console.read(url(Source, "?failing=yes"))
        assert "HTTP status 404" in console.read("/admin/status")
        time.advance(5)
        console.do("poll", source := Source.objects.get())
        world.settle()
    assert (len(server.requests), source.categories) == (2, ["tech", "ai"])


def upload(console, body):
    file = SimpleUploadedFile("list.opml", body)
    return text(console.client.post(url(Source, "import/"), {"file": file}, follow=True))


def test_an_opml_import_adds_new_feeds_and_says_what_it_skipped(world, console):
    news.add_source("Known", "https://known.example/feed", by=world.admin)
    body = f"""<opml><body><outline text="Deep Space">
        <outline text="{"Long " * 40}" xmlUrl="https://long.example/feed"/>
        <outline xmlUrl="https://me:pw@nameless.example/feed?key=1"/></outline>
        <outline text="Known" xmlUrl="http://known.example/feed"/>
        <outline text="Local" xmlUrl="file:///feed.xml"/></body></opml>"""
    page = upload(console, body.encode())
    assert "Added 2 sources; skipped 1 already here." in page and "https address: Local." in page
    assert Source.objects.get(name="nameless.example").categories == ["deep space"]
    assert "This is not an OPML file." in upload(console, b"name,url")
    assert Source.objects.count() == len(news.DEFAULT_SOURCES) + 3


@pytest.mark.parametrize(("name", "count"), [("opml_nested.opml", 207), ("opml_bare_ampersands.opml", 7)])
def test_a_real_opml_export_is_imported_once(console, samples, name, count):
    body = (samples / "feeds" / name).read_bytes()
    assert f"Added {count} sources." in upload(console, body)
    assert f"Added 0 sources; skipped {count} already here." in upload(console, body)


def test_the_status_page_says_what_is_not_running(world, time, console):
    assert 'href="/admin/status"' in console.read("/admin/")
    page = console.read("/admin/status")
    assert (
        "scheduler is not running" in page and "WUNDERLAND_NEWS is off" in page and current.NO_MODEL in page
    )
    scheduler.tick()
    assert "scheduler is not running" not in console.read("/admin/status")


def test_a_failed_job_is_retried_from_the_status_page(world, console):
    Job.objects.update(state="failed", attempt=6, error="OSError: disk full")
    page = console.read("/admin/status")
    assert "OSError: disk full" in page
    retry = re.search(r'formaction="([^"]*/retry/[^"]*)"', page)[1]
    assert console.client.post(retry, headers={"referer": "/admin/status"}).url == "/admin/status"
    assert list(Job.objects.values_list("state", "attempt")) == [("queued", 0)]


def test_an_operation_never_leads_back_to_another_site(world, console):
    response = console.client.post(url(Network, "do/pause/?ids=1"), {"back": "https://elsewhere.example/"})
    assert response.url == url(Network)


def test_a_failed_model_is_retried_and_bad_settings_are_named(world, model, settings, console):
    Status(part="model", state="failed", detail="The key was refused.").save()
    assert "The key was refused." in console.read("/admin/status")
    console.client.post("/admin/status/model")
    world.settle()
    assert current.status().state == "ready"
    settings.WUNDERLAND_LLM = "nonsense:model"
    assert "nonsense" in text(console.client.post("/admin/status/model", follow=True))


def test_the_site_is_named_and_leads_to_the_world(console):
    assert (admin.site.site_header, 'href="/world"' in console.read("/admin/")) == ("Wunderland", True)


@pytest.mark.parametrize("page", [url(Citizen, "{}/change/"), url(Enclave), "/admin/status"])
def test_links_to_filtered_lists_lead_somewhere(world, console, page):
    links = re.findall(r'href="(/admin/[^"]*/\?[^"]+)"', console.read(page.format(world.citizen().pk)))
    assert {console.client.get(link).status_code for link in links} == {200}


def test_a_very_long_source_name_leaves_the_layout_whole(site, window):
    source = news.add_source("W" * 100, "https://paper.example/feed", by=site.world.admin)
    page = window(site.world.admin)
    page.goto(url(Source, f"{source.pk}/change/"))
    page.click("[name=_continue]")
    for width in (360, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        for address in ("/admin/", "/admin/status", url(Source), url(Source, f"{source.pk}/change/")):
            page.goto(address)
            name = page.get_by_text(source.name).last.bounding_box()
            assert name["x"] + name["width"] <= width, address
            assert page.evaluate("document.documentElement.scrollWidth") <= width, address
