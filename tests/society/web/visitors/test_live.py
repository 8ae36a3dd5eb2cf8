from playwright.sync_api import expect

from citizens.actions.moods import set_mood
from citizens.personality import Pad
from feed.actions import engagement
from feed.actions.news import ingest
from feed.actions.signals import send_signal
from feed.news.item import NewsItem
from moderation.actions.oversight import hide_post
from runtime.llm import current
from tests.browser import connected
from tests.scripted_model import scripted_model

TEXTS = ".posts .post:visible .text"


def test_posts_votes_and_moods_change_on_screen(site, window):
    world = site.world
    author, reader = world.citizen("Ada"), world.citizen()
    page = window()
    page.goto("/world")
    connected(page)
    post = world.post(author, "Proofs age well.")
    expect(page.locator(TEXTS)).to_have_text(["Proofs age well."])
    engagement.react(reader, post, "fire")
    expect(page.locator(".counts")).to_contain_text("🔥 1")
    set_mood(author, Pad(-0.9, 0.9, -0.9), "A bad day")
    expect(page.locator(".post .mood")).to_have_text("frustrated")
    expect(page.locator(".legend [data-mood=frustrated] b")).to_have_text("1")
    page.get_by_role("link", name="Why?").click()
    expect(page.locator(".why")).to_contain_text("Mood then")
    hide_post(post, "Off topic", by=world.admin)
    expect(page.locator(TEXTS)).to_have_text(["This post is hidden."])


def test_a_visitor_scrolls_searches_and_reads_a_thread_and_nothing_moves_under_them(site, window):
    world = site.world
    posts = [world.post(citizen) for citizen in [world.citizen() for _ in range(3)] * 9]
    page = window()
    page.goto("/world")
    connected(page)
    page.locator(".more").scroll_into_view_if_needed()
    expect(page.locator(TEXTS)).to_have_count(27)
    reading = page.locator(f"[data-post='{posts[8].pk}']")
    place = reading.bounding_box()
    root = world.post(world.citizen(), "Lighthouses are underrated.")
    world.post(world.citizen())
    button = page.get_by_role("button", name="2 new posts")
    expect(button).to_be_visible()
    assert reading.bounding_box() == place
    button.click()
    expect(page.locator(TEXTS)).to_have_count(29)

    page.get_by_role("searchbox").fill("lighthouse")
    page.keyboard.press("Enter")
    expect(page.locator(TEXTS)).to_have_text([root.text])
    page.locator(".counts a").click()
    expect(page.locator("[data-thread]")).to_contain_text("No replies yet")
    connected(page)
    reply = world.post(world.citizen(), "They are not.", parent=root)
    world.post(root.author, "They are.", parent=reply)
    replies = page.locator(".reply .text:visible")
    expect(replies).to_have_text(["They are not.", "They are."])
    expect(page.locator(".lead .counts a")).to_contain_text("2")
    page.locator(".fold").first.click()
    expect(replies).to_have_count(0)
    page.locator(".fold").first.click()
    expect(replies).to_have_count(2)


def test_a_dropped_socket_catches_up_with_nothing_missed_or_doubled(site, window):
    world = site.world
    author = world.citizen()
    page = window()
    # The real socket, which the test can close and, while `cut` is set, keep from reaching the server.
    page.add_init_script(
        """window.WebSocket = class extends WebSocket {
            constructor(url) { super(url); window.socket = this; if (window.cut) this.close(); }
        }"""
    )
    page.goto("/world")
    connected(page)
    texts = [world.post(author).text]
    expect(page.locator(TEXTS)).to_have_count(1)
    page.evaluate("() => { window.cut = true; window.socket.close(); }")
    expect(page.locator("#offline")).to_be_visible()
    texts += [world.post(author).text for _ in range(3)]
    expect(page.locator(TEXTS)).to_have_count(1)
    page.evaluate("() => { window.cut = false; }")
    connected(page)
    texts.append(world.post(author).text)
    expect(page.locator(TEXTS)).to_have_text(texts[::-1])
    expect(page.locator("#offline")).to_be_hidden()


def test_news_joins_its_list_at_the_top_and_waits_for_a_reader_further_down(site, window):
    def arrive(*numbers):
        items = [NewsItem(f"id{n}", f"Item {n}", "", f"https://example.org/{n}") for n in numbers]
        ingest(items, source_name="Wire")

    page = window()
    page.goto("/stimuli")
    connected(page)
    rows = page.locator("[data-stimulus] > a")
    arrive(*range(20))
    expect(rows).to_have_count(20)
    reading = page.get_by_role("link", name=rows.last.inner_text(), exact=True)
    reading.scroll_into_view_if_needed()
    place = reading.bounding_box()
    arrive(20)
    button = page.get_by_role("button", name="1 new")
    expect(button).to_be_visible()
    assert reading.bounding_box() == place
    button.click()
    expect(rows).to_have_count(21)
    expect(rows.first).to_have_text("Item 20")


def test_ones_own_signals_and_credits_change_on_screen(site, window, settings):
    world = site.world
    world.citizen()
    page = window(world.alice)
    with scripted_model() as server:
        settings.WUNDERLAND_LLM, settings.WUNDERLAND_LLM_BASE_URL = "compatible:scripted", server.url
        current.start()
        world.settle()
        page.goto("/signals")
        connected(page)
        send_signal(world.alice, "Is debate a sport?", private=True)
        expect(page.locator(".stimuli")).to_contain_text("Awaiting a response")
        expect(page.locator("#balance")).to_contain_text("175")
        expect(page.locator("#ledger")).to_contain_text("Signal sent")
        world.settle()
    expect(page.locator(".stimuli .answers")).to_have_text(["1 response"])


def test_counts_that_arrive_live_are_those_of_a_fresh_page(site, window):
    world, page = site.world, window()
    post, fan = world.post(world.citizen()), world.citizen()
    page.goto("/world")
    connected(page)
    engagement.vote(fan, post, -1), engagement.boost(fan, post), engagement.react(fan, post, "fire")
    expect(page.locator(".counts")).to_contain_text("🔥 1")
    live = page.locator(".counts").inner_html()
    page.reload()
    assert live == page.locator(".counts").inner_html()


def test_a_large_map_fetches_the_dots_that_the_page_leaves_out(site, window, monkeypatch):
    monkeypatch.setattr("society.web.visitors.mood_map.MOST_DRAWN", 2)
    for _ in range(5):
        site.world.citizen()
    (page := window()).goto("/world")
    expect(page.locator(".map .dots circle")).to_have_count(5)
