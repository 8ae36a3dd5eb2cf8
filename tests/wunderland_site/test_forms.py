"""What holds for every form, admin's too. A new one fails here until it is reached and filled in."""

import io
import re
from pathlib import Path

import pytest
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.tokens import default_token_generator
from django.core.files.uploadedfile import SimpleUploadedFile
from django.template.library import SimpleNode
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from PIL import Image

from accounts import confirmation
from accounts.models import User
from citizens.actions.seeds import create_seed
from citizens.models import Citizen, Evolution
from feed import marks
from feed.models import Vote
from moderation.models import Draft, ToolCall
from runtime import clock
from runtime.models import AllowedModel
from society import open_network
from society.agents import joining
from society.models import Study
from tests.rules import every_row
from tests.society.web.staff.test_admin import EDITABLE, populate
from tests.world import PASSWORD
from tests.wunderland_site.forms import forms_in, undone
from tests.wunderland_site.test_access import SPARE, every_route, ids, people, signed_in  # noqa: F401

TEMPLATES = Path(settings.TEMPLATES[0]["DIRS"][0])
NEW_PASSWORD = "a quite different phrase"
TYPED = {
    **dict.fromkeys(["password", "old_password"], PASSWORD),
    **dict.fromkeys(["password1", "password2", "new_password1", "new_password2"], NEW_PASSWORD),
    "email": "alice@example.org",
    "amount": "5",
    "questions": "Why?",
    "destination": "https://hooks.example.org/in",
    "url": "https://paper.example.org/feed",
}
"""What goes into an empty field that needs more than a word."""
EDITS = {
    "fallback_2": (SPARE,),
    "cadence": ("2h", "3h"),
    "email": ("one@example.org", "two@example.org"),
    "capabilities": ("maps; travel; 0.5", "maps; travel; 0.7"),
}
"""Other values for a field, where adding a letter or counting on will not do."""
NEVER_SHOWN = ("command", "secrets")


@pytest.fixture
def pages(world, ids, people):  # noqa: F811
    """Who opens which address: every page, in each state that has a form of its own."""
    alice, ada = world.alice, Citizen.objects.get(handle="ada")
    User.objects.filter(pk=alice.pk).update(email=TYPED["email"], unconfirmed_email="new@example.org")
    populate(world, 2)
    for vote in Vote.objects.all():  # stored directly, so a session would not know to leave those posts alone
        known = marks.load([vote.citizen_id])
        known[vote.citizen_id].touched.add(vote.post_id)
        marks.save(known)
    AllowedModel.objects.create(name="compatible:priced", prompt_price=1, completion_price=1)
    Citizen.objects.filter(pk=ada.pk).update(picture_tag="x")
    network = open_network().as_user("alice")
    spare = create_seed(alice, "Spare", seed_id="spare")
    webhook = network.bindings.add(spare, "webhook", "out", destination=TYPED["destination"])
    chat = network.bindings.add(spare, "webchat", "main")
    network.teams.add_member(ids["team_id"], create_seed(alice, "Mate"), "mate")
    network.teams.give_task(ids["team_id"], "Name a market")
    Evolution.objects.create(seed=ada.seed, baseline=[0.1] * 6, habits=[0] * 6, interactions=1)
    Draft.objects.filter(pk=world.draft(ada).pk).update(state="expired", due_at=None)
    Draft.objects.filter(pk=ids["draft_id"]).update(original_text="As it was written.")
    call = {"seed": ada.seed, "errand": 0, "tool": "clock", "arguments_json": "{}"}
    ToolCall.objects.create(**call, state="waiting", tier=3, expires_at=clock.after(hours=1))
    for _ in range(2):
        ToolCall.objects.create(**call, state="done", tier=2, started_at=clock.now())
    routes = [route for route in every_route() if not route.startswith(("/admin/", "/api/"))]
    addresses = [
        *(route.format(**ids) for route in routes),
        *(
            route.format(**ids | {"seed_id": "spare", "binding_id": each.id})
            for route in routes
            for each in (webhook, chat)
        ),
        "/seeds/ada/tools?show=unreviewed",
        "/seeds/spare/channels/new?platform=webhook",
    ]
    joining.claim(joining.register("Wren", client="").claim_code, by=alice)
    addresses.append("/citizens/wren/agent")
    staff = ["/admin/status", reverse("admin:feed_source_import"), "/lab", "/lab/experiment", "/lab/react"]
    for state in Study.State:
        study = Study.objects.create(owner=alice, kind="fork", order={}, state=state, results={"folder": "f"})
        staff.append(study.get_absolute_url())
    for model in admin.site._registry:
        listed = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        staff += [
            listed,
            f"{listed}add/",
            *(f"{listed}{row.pk}/change/" for row in model.objects.order_by("-pk")[:1]),
        ]
    client = signed_in(people)
    alice.refresh_from_db()
    reset = [urlsafe_base64_encode(str(alice.pk).encode()), default_token_generator.make_token(alice)]
    visitor = ["/sign-up", "/sign-in", "/password/reset", "/password/reset/{}/{}".format(*reset)]
    visitor.append(reverse("email_confirm", args=[alice.pk, confirmation._Tokens().make_token(alice)]))
    everyone = {"owner": dict.fromkeys(addresses), "staff": staff, "visitor": visitor}
    return client, [(person, address) for person, own in everyone.items() for address in own]


def every_form(pages):
    """Each with a way to get its browser, whose cookies are then as when the page was opened."""
    client, addresses = pages
    met = set()
    for person, address in addresses:
        browser = client(person)
        response = browser.get(address, follow=True)
        cookies = browser.cookies.output(attrs=[], header="", sep=";")

        def reopened(browser=browser, cookies=cookies):
            browser.cookies.clear()
            browser.cookies.load(cookies)
            return browser

        for form in forms_in(response) if response.status_code == 200 else ():
            shape = (
                form.target(),
                *form.values(),
                *((form.target(b), b.get("value")) for b in form.buttons()),
            )
            if shape not in met:
                met.add(shape)
                yield reopened, form


def a_file(form):
    if "questions" in form.values():
        return SimpleUploadedFile("a.csv", b"text\nHow?")
    if "picture" in form.values():
        Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "PNG")
        return SimpleUploadedFile("a.png", picture.getvalue())
    opml = b'<opml><body><outline text="A" xmlUrl="https://a.example.org/feed"/></body></opml>'
    return SimpleUploadedFile("a", opml if "admin" in form.address else b"name\nZed")


def filled_in(form):
    """What a person would add to the form as it comes."""
    values, typed = form.values(), {}
    for control in form.controls():
        name = control["name"]
        if name.startswith("stance_"):  # that form saves only what was changed
            typed[name] = "0.37"
        if any(values[name]):
            continue
        if control.get("type") == "file":
            typed[name] = a_file(form)
        elif name in ("draft", "_selected_action"):
            typed[name] = control["value"]
        elif name in TYPED:
            typed[name] = TYPED[name]
        elif control.name != "select" and (control.has_attr("required") or name in ("text", "reason")):
            typed[name] = "Something"
    return typed


def sent_twice(browser, form, button):
    """Yields each form that wrote, and whether it did so again. Answers admin's questions."""
    with undone():
        before = every_row()
        response = form.send(browser(), filled_in(form), button)
        if (once := every_row()) != before:
            form.send(browser(), filled_in(form), button)
            yield form, every_row() != once
        for question in forms_in(response):
            asks = "[name=confirmed], [name=priced]:not([value=''])"
            if not form.tag.select_one(asks) and question.tag.select_one(asks):
                yield from sent_twice(browser, question, question.buttons()[0])


def test_every_form_that_writes_acts_once_when_it_is_sent_twice(pages, monkeypatch):
    def with_its_place(node, context, render=SimpleNode.render):
        place = f'<i data-place="{node.origin.template_name}:{node.token.lineno}"></i>'
        return render(node, context) + (place if node.func.__name__ == "csrf_token" else "")

    monkeypatch.setattr(SimpleNode, "render", with_its_place)
    acted, twice = set(), []
    for browser, form in every_form(pages):
        kinds = {
            (
                re.sub(r"\d+$", "", form.target(b)),
                b.get("name"),
                b.get("name") in ("preset", "tag") or b.get("value"),
            ): b
            for b in form.buttons()
        }
        for button in kinds.values():
            for sent, acted_again in sent_twice(browser, form, button):
                acted |= {each["data-place"] for each in sent.tag.select("[data-place]")}
                twice += [sent.target(button)] * acted_again
    assert twice == ["/sign-in"], "only signing in is repeated, since the first cookie may never arrive"
    in_templates = {
        f"{file.relative_to(TEMPLATES)}:{number}"
        for file in TEMPLATES.rglob("*.html")
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if "{% csrf_token %}" in line
    }
    assert in_templates - acted == set(), "these forms were not reached, or changed nothing"


def test_every_form_that_posts_has_a_key():
    for file in TEMPLATES.rglob("*.html"):
        for form in re.findall(r"<form[^>]*(?:method=.post|hx-post).*?</form>", file.read_text(), re.DOTALL):
            assert "{% csrf_token %}" in form or "approvals/fields.html" in form, file


def other_values(control, shown):
    """Up to two things that a person could change a field to."""
    name, kind = control["name"], control.get("type")
    if name in NEVER_SHOWN:
        return []
    if name in EDITS:
        return [[each] for each in EDITS[name]]
    if kind == "checkbox":
        return [sorted({*shown} ^ {control.get("value", "on")})]
    if control.name == "select":
        return [[each["value"]] for each in control.select("option") if each["value"] not in shown][:2]
    if kind in ("number", "range"):
        number = float(shown[0] or 0)
        if control.get("max") == "1":
            return [[str(each)] for each in (0.37, 0.73, 0.55) if each != number][:2]
        return [[f"{number + n:.0f}"] for n in (1, 2)]
    return [] if kind in ("file", "password", "radio") else [[f"{shown[0]}{letter}"] for letter in "xy"]


def as_numbers(texts):
    return sorted(float(text) if re.fullmatch(r"[\d.]+", text) else text for text in texts)


def missing(changes, form, response):
    """The names of the changes that the same form, on this page, does not show."""
    same = [each.values() for each in forms_in(response) if each.target() == form.target()]
    return [
        name
        for name, value in changes.items()
        if not any(name in now and as_numbers(now[name]) == as_numbers(value) for now in same)
    ]


def saved_from_many_tabs(browser, form):
    """Each tab was opened at the start, and changes one field. None if this is no edit form."""
    needed = {name: PASSWORD for name in form.values() if name == "password"}
    saved, rivals = {}, {}
    for name, control in {each["name"]: each for each in form.controls()}.items():
        values = other_values(control, form.values()[name])
        if values and form.send(browser(), needed | {name: values[0]}).status_code == 302:
            if not saved and missing({name: values[0]}, form, browser().get(form.address)):
                return None
            saved[name] = values[0]
            rivals |= {name: values[1]} if values[1:] else {}
    if not saved:
        return None
    form.send(browser(), needed)
    faults = [f"{name} was undone" for name in missing(saved, form, browser().get(form.address))]
    if rivals:
        clash = form.send(browser(), needed | rivals)
        faults += [f"what was typed in {name} is lost" for name in missing(rivals, form, clash)]
        faults += ["a clash is not shown"] * (clash.text.count("Save again to keep yours") < len(rivals))
    return faults


def test_every_edit_form_saved_from_two_tabs_keeps_both_changes_or_shows_the_clash(pages):
    """An edit form is any that, opened again, shows what was saved."""
    faults = {}
    for browser, form in every_form(pages):
        if not form.address.endswith("/add/") and form.tag.get("id") != "changelist-form":
            with undone():
                if (found := saved_from_many_tabs(browser, form)) is not None:
                    faults[form.target()] = found
    assert not any(faults.values()), "\n".join(f"{where}: {found}" for where, found in faults.items())
    in_admin = {where.split("/")[3] for where in faults if where.startswith("/admin/")}
    assert in_admin == {name.lower() for name in EDITABLE} and len(faults) - len(in_admin) >= 11
