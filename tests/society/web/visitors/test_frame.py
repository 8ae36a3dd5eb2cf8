from playwright.sync_api import expect

from society.ops import network_settings
from tests.browser import connected


def test_the_badge_and_the_banner_follow_the_network_without_a_reload(site, window):
    world = site.world
    page = window(world.alice)
    page.goto("/nowhere")
    connected(page)
    expect(page.locator("#banner")).to_contain_text("nobody writes")
    world.draft(world.citizen(owner=world.alice, require_approval=True))
    expect(page.locator("#queue-badge")).to_contain_text("1")
    network_settings.configure(by=world.admin, paused=True)
    expect(page.locator("#banner")).to_contain_text("paused")
