import pytest
from playwright.sync_api import expect

from citizens.actions.life import pause
from moderation.actions.drafts import approve
from moderation.models import Draft
from runtime import clock
from tests.browser import connected

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


def queue_up(world, count, **settings):
    citizens = [world.citizen(require_approval=True, **settings) for _ in range(0, count, 3)]
    return [world.draft(citizens[number // 3]) for number in range(count)]


def open_queue(window, user, **options):
    page = window(user, **options)
    page.goto("/approvals")
    connected(page)
    return page


def card(page, draft):
    return page.locator(f"#draft-{draft.pk}")


def let_the_undo_time_pass(world):
    with clock.virtual(clock.after(seconds=5)):
        world.settle()


def states(drafts):
    return [Draft.objects.get(pk=draft.pk).state for draft in drafts]


def test_twenty_drafts_are_decided_by_keyboard_alone(site, window):
    drafts = queue_up(site.world, 20)
    page = open_queue(window, site.world.admin)
    page.keyboard.type("are And a rare remark.")
    page.keyboard.press("Control+Enter")
    page.keyboard.press("Shift+R")
    page.keyboard.type("Too dull\nau")
    expect(card(page, drafts[4])).to_be_focused()
    page.keyboard.type("re not this")
    page.keyboard.press("Escape")
    page.keyboard.type("axjjx")
    page.keyboard.press("ArrowUp")
    page.keyboard.type("r" + "a" * 12)
    expect(page.locator("#total")).to_have_text("0 waiting")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    let_the_undo_time_pass(site.world)

    assert states(drafts) == ["rejected" if n in {1, 3, 4, 6, 8} else "published" for n in range(20)]
    edited, explained, cancelled = (Draft.objects.get(pk=drafts[n].pk) for n in (2, 3, 5))
    assert edited.post.text == f"{drafts[2].text} And a rare remark."
    assert edited.post.edited
    assert explained.reason == "Too dull"
    assert cancelled.post.text == drafts[5].text


def test_focus_moves_on_before_the_server_answers_and_a_failure_loses_no_edit(site, window):
    first, second = queue_up(site.world, 2)
    page = open_queue(window, site.world.admin)
    held = []
    page.route("**/approvals/decide", lambda route: held.append(route))
    page.keyboard.type("e Mine.")
    with page.expect_request("**/approvals/decide"):
        page.keyboard.press("Control+Enter")
    expect(card(page, second)).to_be_focused()
    expect(card(page, first)).to_be_hidden()
    held[0].abort()
    expect(card(page, first)).to_contain_text("cannot be reached")
    expect(card(page, first).get_by_role("textbox")).to_have_value(f"{first.text} Mine.")
    expect(card(page, first).locator(".text")).to_have_text(first.text)
    assert states([first]) == ["pending"]


def test_an_edit_is_counted_in_characters_and_held_back_when_too_long(site, window):
    (draft,) = queue_up(site.world, 1)
    page = open_queue(window, site.world.admin)
    page.keyboard.press("e")
    page.get_by_label("The text to publish").fill("🙂" * 501)
    page.keyboard.press("Control+Enter")
    expect(card(page, draft)).to_contain_text("501 of 500")
    page.keyboard.press("Backspace")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#total")).to_have_text("0 waiting")
    assert Draft.objects.get().text == "🙂" * 500


def test_a_draft_decided_in_another_tab_says_so_in_place_and_its_key_decides_no_other(site, window):
    first, second = queue_up(site.world, 2)
    here, there = open_queue(window, site.world.admin), open_queue(window, site.world.admin)
    before = card(here, second).bounding_box()
    there.keyboard.press("r")
    expect(card(here, first)).to_contain_text("Already decided. Rejected.")
    assert card(here, second).bounding_box() == before
    there.keyboard.press("u")
    expect(card(here, first)).not_to_contain_text("Already decided")
    there.keyboard.press("a")
    expect(card(here, first)).to_contain_text("Already decided. Approved.")
    here.keyboard.press("r")
    expect(card(here, second)).to_be_focused()
    assert states([first, second]) == ["approved", "pending"]


def test_a_new_draft_disturbs_no_focus_scroll_or_half_typed_edit(site, window):
    drafts = queue_up(site.world, 7)
    page = open_queue(window, site.world.admin)
    page.keyboard.type("jjjjje Half")
    scrolled = page.evaluate("scrollY")
    newcomer = site.world.draft(drafts[-1].citizen)
    expect(page.locator(".draft").last).to_contain_text(newcomer.text)
    page.keyboard.type(" done")
    expect(card(page, drafts[5]).get_by_role("textbox")).to_have_value(f"{drafts[5].text} Half done")
    assert page.evaluate("scrollY") == scrolled > 0


def test_a_draft_over_the_cap_says_so_and_can_still_be_taken_back(site, window):
    first, second = queue_up(site.world, 2, max_posts_per_hour=1)
    approve(first, by=site.world.admin)
    page = open_queue(window, site.world.admin)
    page.keyboard.press("a")
    expect(page.locator("#total")).to_have_text("0 waiting")
    let_the_undo_time_pass(site.world)
    expect(page.locator("#said")).to_contain_text("at its cap of 1 an hour")
    expect(page.locator("#aftermath")).to_contain_text("Approved, waiting their turn")
    page.keyboard.press("u")
    expect(page.locator("#total")).to_have_text("1 waiting")
    expect(card(page, second)).to_be_visible()


def test_on_a_phone_one_spot_approves_draft_after_draft_past_the_first_page(site, window):
    drafts = queue_up(site.world, 27)
    page = open_queue(window, site.world.admin, **PHONE)
    button = page.locator("#dock").get_by_role("button", name="Approve")
    spot = button.bounding_box()
    assert spot["height"] >= 48
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for draft in drafts:
        expect(card(page, draft)).to_have_attribute("aria-current", "true")
        expect(page.locator(".shield")).to_be_hidden()
        page.touchscreen.tap(spot["x"] + spot["width"] / 2, spot["y"] + spot["height"] / 2)
    expect(page.locator("#total")).to_have_text("0 waiting")
    assert set(states(drafts)) == {"approved"}


def test_on_a_phone_the_buttons_decide_the_draft_that_was_scrolled_to(site, window):
    drafts = queue_up(site.world, 6)
    page = open_queue(window, site.world.admin, **PHONE)
    card(page, drafts[2]).evaluate("card => card.scrollIntoView()")
    expect(card(page, drafts[2])).to_have_attribute("aria-current", "true")
    page.locator("#dock").get_by_role("button", name="Reject").tap()
    expect(page.locator("#total")).to_have_text("5 waiting")
    assert states(drafts[2:3]) == ["rejected"]


@pytest.mark.parametrize("options", [{}, PHONE], ids=["desktop", "phone"])
def test_without_javascript_a_form_decides_at_once(site, window, options):
    first, second = queue_up(site.world, 2)
    page = window(site.world.admin, java_script_enabled=False, **options)
    page.goto("/approvals")
    card(page, first).get_by_role("button", name="Approve", exact=True).click()
    expect(page.locator(".messages")).to_contain_text("Published")
    card(page, second).get_by_role("checkbox").check()
    page.get_by_role("button", name="Reject selected").click()
    expect(page.locator(".messages")).to_contain_text("Rejected")
    assert states([first, second]) == ["published", "rejected"]


def test_an_approved_post_reaches_the_world_in_another_window_even_if_the_tab_is_closed(site, window):
    (draft,) = queue_up(site.world, 1)
    visitor = window()
    visitor.goto("/world")
    connected(visitor)
    owner = open_queue(window, site.world.admin)
    with owner.expect_response("**/approvals/decide"):
        owner.keyboard.press("a")
    owner.close()
    expect(visitor.get_by_text(draft.text)).to_have_count(0)
    let_the_undo_time_pass(site.world)
    expect(visitor.locator("[data-feed]").get_by_text(draft.text)).to_be_visible()


def middle_of(button):
    box = button.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def hold_the_shield(page):
    """Stops its half second, so that no test races it."""
    page.context.route(
        "**/once.css",
        lambda route: route.fulfill(
            content_type="text/css",
            body=route.fetch().text() + ".shield { animation-duration: 1000s !important }",
        ),
    )
    page.reload()


@pytest.mark.parametrize("options", [{}, PHONE], ids=["click", "tap"])
def test_a_double_click_on_approve_decides_one_draft(site, window, options):
    drafts = queue_up(site.world, 2)
    page = open_queue(window, site.world.admin, **options)
    hold_the_shield(page)
    holder = page.locator("#dock") if options else card(page, drafts[0])
    spot = middle_of(holder.get_by_role("button", name="Approve", exact=True))
    with page.expect_response("**/approvals/decide"):
        for _ in range(2):
            (page.touchscreen.tap if options else page.mouse.click)(*spot)
    expect(page.locator("#total")).to_have_text("1 waiting")
    expect(card(page, drafts[1])).to_be_visible()
    assert states(drafts) == ["approved", "pending"]


def test_without_javascript_the_page_after_a_form_takes_no_click_at_first(site, window):
    drafts = queue_up(site.world, 2)
    page = window(site.world.admin, java_script_enabled=False, reduced_motion="reduce")
    page.goto("/approvals")
    hold_the_shield(page)
    card(page, drafts[0]).get_by_role("button", name="Approve", exact=True).click()
    expect(page.locator(".messages")).to_contain_text("Published")
    expect(page.locator(".shield")).to_be_visible()
    page.mouse.click(*middle_of(card(page, drafts[1]).get_by_role("button", name="Approve", exact=True)))
    page.reload()
    assert states(drafts) == ["published", "pending"]


def test_the_mark_stays_on_a_draft_whose_decision_failed(site, window):
    drafts = queue_up(site.world, 2)
    page = open_queue(window, site.world.admin)
    page.route("**/approvals/decide", lambda route: route.abort(), times=1)
    page.keyboard.press("a")
    expect(card(page, drafts[0])).to_contain_text("cannot be reached")
    page.keyboard.press("a")
    expect(page.locator("#total")).to_have_text("1 waiting")
    assert states(drafts) == ["approved", "pending"]


def test_approving_for_a_paused_citizen_says_why_it_waits_and_can_be_taken_back(site, window):
    (draft,) = queue_up(site.world, 1)
    pause(draft.citizen, by=site.world.admin)
    page = open_queue(window, site.world.admin)
    page.keyboard.press("a")
    expect(page.locator("#said")).to_contain_text("is paused; this is published when it resumes")
    let_the_undo_time_pass(site.world)
    page.get_by_role("button", name="Take it back").click()
    expect(page.locator("#total")).to_have_text("1 waiting")


def test_the_text_from_before_an_undone_edit_can_be_restored(site, window):
    (draft,) = queue_up(site.world, 1)
    page = open_queue(window, site.world.admin)
    page.keyboard.type("e Mine.")
    page.keyboard.press("Control+Enter")
    page.keyboard.press("u")
    expect(card(page, draft).locator(".text")).to_have_text(f"{draft.text} Mine.")
    page.get_by_role("button", name="Restore this text").click()
    expect(card(page, draft).locator(".text")).to_have_text(draft.text)
    assert not Draft.objects.get().edited


def test_a_draft_that_expires_while_it_is_edited_is_revived_and_approved_in_one_step(site, window):
    (draft,) = queue_up(site.world, 1)
    page = open_queue(window, site.world.admin)
    page.keyboard.type("e Mine.")
    Draft.objects.update(expires_at=clock.now(), due_at=clock.now())
    site.world.settle()
    with page.expect_response("**/approvals/decide"):
        page.get_by_role("button", name="Revive and approve with this edit").click()
    let_the_undo_time_pass(site.world)
    assert Draft.objects.get().post.text == f"{draft.text} Mine."


@pytest.mark.parametrize(
    ("address", "buttons"), [("/approvals", ".verdicts, .said"), ("/citizens/new", "#designer .primary")]
)
def test_on_a_phone_a_toast_covers_no_button_for_good(site, window, address, buttons):
    queue_up(site.world, 2)
    page = window(site.world.admin, **PHONE)
    page.goto(address)
    page.evaluate("toast('The site cannot be reached. '.repeat(9), 600); scrollTo(0, 1e6)")
    toast = page.locator(".toast").last.bounding_box()
    assert 0 <= toast["y"] <= 640 - toast["height"]
    for box in (each.bounding_box() for each in page.locator(buttons).all()):
        assert box["y"] + box["height"] <= toast["y"] or toast["y"] + toast["height"] <= box["y"]
