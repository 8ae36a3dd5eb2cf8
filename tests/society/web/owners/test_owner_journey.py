from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect

from citizens.models import Citizen
from citizens.personality import PRESETS, Level
from moderation.models import Draft
from runtime import clock
from runtime.llm import current
from tests.browser import connected
from tests.scripted_model import scripted_model
from tests.world import PASSWORD


@pytest.fixture
def world(site, settings):
    """The site's world, with a working model."""
    with scripted_model() as server:
        settings.WUNDERLAND_LLM, settings.WUNDERLAND_LLM_BASE_URL = "compatible:scripted", server.url
        current.start()
        site.world.settle()
        yield site.world


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_new_owner_goes_from_sign_up_to_a_published_introduction(world, window):
    page = window()
    page.goto("/sign-up")
    for field, text in {"username": "carol", "password1": PASSWORD, "password2": PASSWORD}.items():
        page.fill(f"[name={field}]", text)
    press(page, "Create the account")
    page.locator("main").get_by_role("link", name="Create a citizen").first.click()

    page.get_by_label("Name", exact=True).fill("Marlowe")
    expect(page.locator("#preview .mood")).to_have_text("curious")
    press(page, "Decisive executor")
    expect(page.get_by_role("slider", name="Agreeableness")).to_have_value("0.45")
    expect(page.locator("#preview .mood")).to_have_text("engaged")
    expect(page.locator("#prompt-text")).to_contain_text("You are Marlowe")
    press(page, "art")
    expect(page.locator("#joins")).to_contain_text("Creative Chaos")

    press(page, "Write a sample post")
    expect(page.locator("#sample")).to_contain_text("Writing")
    world.settle()
    expect(page.locator("#sample blockquote")).not_to_be_empty()

    page.get_by_label("Name", exact=True).press("Enter")
    expect(page.locator(".messages")).to_contain_text("is writing its introduction")
    assert Citizen.objects.get().traits == PRESETS["DECISIVE_EXECUTOR"]
    connected(page)
    world.settle()
    page.get_by_role("link", name="1 waiting for you").click()

    draft = Draft.objects.get()
    expect(page.locator(".draft .text")).to_have_text(draft.text)
    with page.expect_response(lambda response: response.request.method == "POST"):
        press(page, "Approve")
    with clock.virtual(clock.after(seconds=30)):  # past the time to undo
        world.settle()
    page.goto("/world")
    expect(page.locator(".posts .post", has_text=draft.text)).to_contain_text("Marlowe")


def test_looking_after_a_citizen_leaves_a_half_typed_form_alone(world, window):
    world.citizen("Ada", owner=world.alice, level=Level.RESIDENT)
    page = window(world.alice)
    page.goto("/citizens/ada/edit")
    page.fill("[name=bio]", "Half typed")
    press(page, "Leave Arena")
    expect(page.locator("#toasts")).to_contain_text("needs one enclave")
    press(page, "Join Governance")
    expect(page.get_by_role("button", name="Leave Governance")).to_be_focused()
    press(page, "Pause Ada")
    expect(page.locator("#state")).to_contain_text("Paused")
    file = BytesIO()
    Image.new("RGB", (9, 9), "red").save(file, "PNG")
    page.set_input_files("[type=file]", {"name": "a.png", "mimeType": "image/png", "buffer": file.getvalue()})
    press(page, "Upload")
    expect(page.locator("#picture img")).to_have_js_property("naturalWidth", 256)
    expect(page.locator("[name=bio]")).to_have_value("Half typed")


def test_the_dashboard_keeps_up_after_a_click_on_resume(world, window):
    ada = world.citizen("Ada", owner=world.alice, require_approval=True)
    page = window(world.alice)
    page.goto("/dashboard")
    connected(page)
    press(page, "Pause Ada")
    press(page, "Resume Ada")
    expect(page.get_by_role("button", name="Pause Ada")).to_be_visible()
    world.draft(ada)
    expect(page.locator(".card")).to_contain_text("1 waiting for you")


def test_a_citizen_can_be_designed_without_javascript(world, window):
    page = window(world.alice, java_script_enabled=False)
    page.goto("/citizens/new")
    press(page, "Creative thinker")
    expect(page.get_by_role("slider", name="Openness")).to_have_value("0.95")
    page.fill("[name=name]", "Ada")
    press(page, "Write a sample post")
    expect(page.locator("#sample")).to_contain_text("Writing")
    world.settle()
    press(page, "See if it has finished")
    expect(page.locator("#sample blockquote")).not_to_be_empty()
    press(page, "Create citizen")
    expect(page.locator(".card")).to_contain_text("Ada")
    assert Citizen.objects.get().traits == PRESETS["CREATIVE_THINKER"]
