"""The same bindings through the JSON API, the Python API, the pages and admin."""

import re

import pytest
from playwright.sync_api import expect

from citizens.actions.seeds import create_seed
from runtime.llm import current
from society.bindings import actions, delivery
from society.scripting.caller import Caller
from society.scripting.listeners import Listeners
from society.scripting.network import Network
from tests.api import INVALID, NOT_FOUND
from tests.rules import every_row, fresh
from tests.scripted_model import scripted_model

TOKEN = "s3cretS3CRET"
DISCORD = f"https://discord.com/api/webhooks/123/{TOKEN}"


@pytest.fixture
def browse(client):
    def browse(user):
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return browse


def test_the_json_api_shows_a_signing_secret_once_and_a_destination_never(world, ada, api, server):
    admin, route = api(world.admin), f"seeds/{ada.seed.seed_id}/bindings"
    body = {"platform": "imessage", "channel_id": "family", "destination": f"{server.url}/hook?key={TOKEN}"}
    made = admin.create(route, body)
    one = f"bindings/{made['id']}"
    admin.create(route, body, refused=(400, "already_bound"))
    admin.create(f"{one}/test")
    world.settle()
    assert server.requests[0].query == {"key": TOKEN}
    assert api(world.alice).each(f"{one}/deliveries", "state") == ["sent"]
    later = repr([admin.get(route), admin.get(one), every_row()])
    assert made["signing_secret"].startswith("whsec_")
    assert made["signing_secret"] not in later
    assert TOKEN not in later + repr(made)
    assert admin.post(f"{one}/secret")["signing_secret"] != made["signing_secret"]
    assert admin.patch(one, {"destination": ""})["status"] == "no_destination"
    admin.post(f"{one}/test", refused=(409, "no_destination"))
    admin.patch(one, {"daily_messages": 0}, refused=INVALID)
    admin.delete(one, status=204)
    assert admin.each(route) == []


def test_another_owners_binding_does_not_exist(world, ada, api, browse, hook):
    bob, one = api(world.bob), f"bindings/{hook.pk}"
    for method, route, body in [
        ("GET", f"seeds/{ada.seed.seed_id}/bindings", None),
        ("POST", f"seeds/{ada.seed.seed_id}/bindings", {"platform": "webchat", "channel_id": "a"}),
        ("POST", f"seeds/{ada.seed.seed_id}/chat", {"text": "No webchat is open."}),
        ("GET", one, None),
        ("PATCH", one, {}),
        ("DELETE", one, None),
        ("POST", f"{one}/test", None),
        ("POST", f"{one}/secret", None),
        ("GET", f"{one}/deliveries", None),
        ("GET", f"bindings/{10**30}", None),
    ]:
        bob.call(method, route, body, refused=NOT_FOUND)
    pages = browse(world.bob)
    for end in ("", "/on", "/off", "/test", "/secret", "/remove"):
        assert pages.post(hook.get_absolute_url() + end).status_code == 404


def test_lists_take_a_fixed_number_of_queries(world, ada, api, bind, hook):
    alice, routes = api(world.alice), [f"seeds/{ada.seed.seed_id}/bindings", f"bindings/{hook.pk}/deliveries"]
    counts = []
    for name in ("a", "b", "c"):
        bind("slack", channel_id=name)
        world.post(ada)
        world.settle()
        counts.append([alice.queries(route) for route in routes])
    assert counts[1] == counts[2]


def test_a_chat_is_read_only_by_the_person_who_had_it(world, ada, api, bind, model):
    bind("webchat")
    route = f"seeds/{ada.seed.seed_id}/chat"
    turn = api(world.bob).create(route, {"text": "Hello."})
    world.settle()
    assert api(world.bob).get(f"{route}/{turn['id']}")["state"] == "answered"
    api(world.alice).get(f"{route}/{turn['id']}", refused=NOT_FOUND)
    assert api(world.alice).each(route) == []
    assert api(world.bob).delete(route) == {"erased": 1}


def test_the_python_api_binds_tests_and_chats(world, server, model):
    seed, network = create_seed(world.admin, "Cipher"), Network(Caller("admin", Listeners()))
    bindings = network.bindings
    hook = bindings.add(seed, "pager", "lab", destination=f"{server.url}/hook")
    assert hook.signing_secret not in repr(hook)
    assert bindings.new_signing_secret(hook) != hook.signing_secret
    bindings.test(hook)
    webchat = bindings.add(seed.seed_id, "webchat", "main")
    bindings.say(seed, "Hello.")
    network.run_until_idle()
    assert [each.state for each in bindings.deliveries(hook)] == ["sent"]
    assert [turn.state for turn in bindings.conversation(seed)] == ["answered"]
    assert bindings.erase_conversation(seed) == 1
    assert bindings.update(webchat, is_active=False).status == bindings.get(webchat.id).status == "off"
    bindings.remove(webchat)
    assert [each.id for each in bindings.of(seed)] == [hook.id]


def test_the_form_names_the_field_at_fault_and_keeps_what_was_typed(world, ada, browse):
    url = f"{ada.seed.get_absolute_url()}/channels/new?platform=discord"
    reply = browse(world.alice).post(url, {"channel_id": "lab", "destination": "discord.com/oops"})
    assert list(reply.context["form"].errors) == ["destination"]
    assert (reply["X-Refusal"], "no-store" in reply["Cache-Control"]) == ("bad_destination", True)
    assert "discord.com/oops" in reply.text
    assert not ada.seed.bindings.exists()


def test_no_page_shows_a_stored_destination(world, ada, browse, platforms):
    pages, listing = browse(world.admin), f"{ada.seed.get_absolute_url()}/channels"
    pages.post(
        f"{listing}/new?platform=discord", {"channel_id": "<i>", "destination": DISCORD, "is_active": "on"}
    )
    binding = ada.seed.bindings.get()
    pages.post(f"{binding.get_absolute_url()}/test")
    world.settle()
    admin = ["/admin/society/binding/", f"/admin/society/binding/{binding.pk}/change/"]
    for url in (listing, binding.get_absolute_url(), *admin, "/admin/society/delivery/"):
        text = pages.get(url).text
        assert "answered with status 404" in text
        assert not re.search(f"{TOKEN}|{binding.sealed_destination[:30]}|<i>", text)


def test_a_binding_without_a_destination_says_that_it_cannot_deliver(world, ada, bind, browse):
    bind("discord")
    assert "It cannot deliver yet" in browse(world.alice).get(f"{ada.seed.get_absolute_url()}/channels").text


def test_admin_switches_and_removes_a_binding(world, hook, browse):
    delivery.send_message(hook, "Hello.")
    browse(world.admin).post(f"/admin/society/binding/do/off/?ids={hook.pk}")
    assert fresh(hook).status == "off"
    browse(world.admin).post(f"/admin/society/binding/do/remove/?ids={hook.pk}", {"confirmed": "1"})
    assert not hook.seed.bindings.exists()


def test_the_citizens_page_links_to_an_open_chat_only(world, ada, bind, client):
    link = f"/chat/{ada.seed.seed_id}"
    for is_active in (True, False):
        bind("webchat", is_active=is_active)
        assert (link in client.get(ada.get_absolute_url()).text) == is_active
        assert client.get(link).status_code == (200 if is_active else 404)


def test_the_chat_works_without_scripts_for_those_signed_in(world, ada, bind, model, client, browse):
    bind("webchat")
    url = f"/chat/{ada.seed.seed_id}"
    assert client.post(url, {"text": "Hello."})["Location"].startswith("/sign-in")
    assert "is writing" in browse(world.bob).post(url, {"text": "<b>Hi</b>"}, follow=True).text
    assert "Second thoughts" in client.post(url, {"text": "Second thoughts"}).text
    model.answer = lambda body: "Is 1 < 2 and 3 > 2?"
    world.settle()
    text = client.get(url).text
    assert "&lt;b&gt;Hi" in text
    assert "1 &lt; 2" in text


def test_in_a_browser_the_answer_and_a_tests_result_arrive_by_themselves(site, window, server, settings):
    world = site.world
    seed = create_seed(world.admin, "Cipher")
    actions.bind(seed, by=world.admin, platform="webchat", channel_id="main")
    hook = actions.bind(
        seed, by=world.admin, platform="pager", channel_id="a", destination=f"{server.url}/hook"
    )
    page = window(world.admin)
    with scripted_model(lambda body: "Tides interest me most.") as model:
        settings.WUNDERLAND_LLM, settings.WUNDERLAND_LLM_BASE_URL = "compatible:scripted", model.url
        current.start()
        world.settle()
        page.goto(f"/chat/{seed.seed_id}")
        box = page.get_by_label("Your message")
        box.fill("What interests you?")
        box.press("Enter")
        expect(page.get_by_role("log")).to_contain_text("is writing")
        expect(box).to_have_value("")
        box.fill("And why?")
        box.press("Enter")
        expect(page.locator("#toasts")).to_contain_text("Wait for the answer")
        world.settle()
    expect(page.get_by_role("log")).to_contain_text("Tides interest me most.")
    expect(box).to_have_value("And why?")
    page.goto(hook.get_absolute_url())
    page.get_by_role("button", name="Send a test").click()
    expect(page.locator(".deliveries")).to_contain_text("Queued")
    world.settle()
    expect(page.locator(".deliveries")).to_contain_text("Sent")


def test_a_misspelt_platform_is_bound_with_a_warning(world, ada, api, browse):
    def add(platform):
        body = {"platform": platform, "channel_id": "lab"}
        return api(world.alice).create(f"seeds/{ada.seed.seed_id}/bindings", body)["warning"]

    warning = add("telegarm")
    assert "“telegarm”" in warning and "Did you mean Telegram?" in warning
    assert [add(name) for name in ("Telegram", "mattermost", "webhook", "pager")] == [""] * 4
    assert browse(world.alice).get(f"/seeds/{ada.seed.seed_id}/channels").text.count(warning) == 1


def test_a_plain_webhook_has_a_button(world, ada, browse):
    client = browse(world.alice)
    page = client.get(f"/seeds/{ada.seed.seed_id}/channels").text
    [address] = re.findall(r'href="([^"]+)">Webhook<', page)
    client.post(address, {"channel_id": "lab", "destination": "https://hooks.example/in", "is_active": "on"})
    binding = ada.seed.bindings.get()
    assert (binding.platform, binding.status, bool(binding.sealed_signing_secret)) == (
        "webhook",
        "ready",
        True,
    )
