"""A reader keeps their place, and misses nothing."""

import pytest
from playwright.sync_api import expect

from feed.actions.engagement import vote
from feed.models import Post
from feed.ranking import ranks
from moderation.actions.oversight import hide_post, unhide_post
from runtime.live.hub import BATCH
from runtime.models import Event
from tests.browser import connected

TEXTS = ".posts .post:visible .text"
CUTTABLE = """window.WebSocket = class extends WebSocket {
    constructor(url) { super(url); window.socket = this; if (window.cut) this.close(); }
}"""


def many_posts(world, count):
    first = world.post(world.citizen())
    same = {"author": first.author, "enclave": first.enclave, "mood": first.mood}
    now = first.published_at
    made = (
        Post(text=f"Post {n}.", published_at=now, **same, **ranks(0, 0, now.timestamp())._asdict())
        for n in range(count - 1)
    )
    return [first, *Post.objects.bulk_create(made)]


def scroll_through(page, *counts):
    for count in counts:
        page.evaluate("scrollTo(0, document.body.scrollHeight)")
        expect(page.locator(".post")).to_have_count(count)


def reading(page, post):
    card = page.locator(f"[data-post='{post.pk}']")
    card.evaluate("card => card.scrollIntoView({ block: 'center' })")
    return card, card.bounding_box()["y"]


def is_at(card, top):
    expect(card).to_be_in_viewport()
    return card.bounding_box()["y"] == pytest.approx(top, abs=1)


def away(page):
    page.evaluate("() => { window.cut = true; window.socket.close(); }")
    expect(page.locator("#offline")).to_be_visible()
    Event.objects.bulk_create(Event(kind="nothing") for _ in range(BATCH))


def back_online(page):
    page.evaluate("() => { window.cut = false; }")
    connected(page)


@pytest.mark.parametrize("sort", ["new", "hot"])
def test_back_returns_to_the_same_place_three_pages_down(site, window, sort):
    posts, page = many_posts(site.world, 70), window()
    page.goto(f"/world?sort={sort}")
    scroll_through(page, 40, 60)
    card, top = reading(page, posts[20])
    card.locator(".counts a").click()
    expect(page.locator(".lead")).to_be_visible()
    site.world.post(site.world.citizen())
    page.go_back()
    assert is_at(card, top)
    shown = page.locator(".post").evaluate_all("cards => cards.map((card) => card.dataset.post)")
    assert len(set(shown)) == len(shown) >= 60
    page.goto("/about")
    page.goto(f"/world?sort={sort}")
    connected(page)
    assert page.evaluate("scrollY") == 0


def test_whole_thread_leads_to_a_reply_beyond_the_first_hundred_and_on_to_the_last(site, window):
    world = site.world
    root, crowd = world.post(world.citizen()), [world.citizen() for _ in range(15)]

    def answer(parents):
        same = {"enclave": root.enclave, "root": root, "text": "Quite."}
        made = (Post(author=a, parent=p, depth=p.depth + 1, **same) for p in parents for a in crowd)
        return Post.objects.bulk_create(made)

    wanted = answer(answer([root]))[150]
    Post.objects.filter(pk=root.pk).update(thread_count=240)
    (page := window()).goto(wanted.get_absolute_url())
    page.get_by_role("link", name="Whole thread").click()
    expect(page.locator(f"#reply-{wanted.pk}:target")).to_be_in_viewport()
    scroll_through(page, 241)
    expect(page.locator(".reply .fold")).to_have_count(240)


def test_a_restored_post_returns_to_pages_opened_before_or_after_it_was_hidden(site, window):
    world = site.world
    root = world.post(world.citizen(), "First.")
    reply = world.post(world.citizen(), "<b>Second.</b>", parent=root)
    world.post(world.citizen(), "Third.", parent=reply)

    def opened(address):
        (page := window()).goto(address)
        connected(page)
        return page

    before = opened("/world")
    hide_post(reply, "Rude", by=world.admin)
    expect(before.locator(TEXTS)).to_have_text(["Third.", "This post is hidden.", "First."])
    after, thread = opened("/world"), opened(root.get_absolute_url())
    unhide_post(reply, by=world.admin)
    for page in (before, after):
        expect(page.locator(TEXTS)).to_have_text(["Third.", reply.text, "First."])
        expect(page.locator(f"[data-quotes='{reply.pk}']")).to_have_text(reply.text)
    expect(thread.locator(".reply .text")).to_have_text([reply.text, "Third."])
    expect(thread.locator("main")).not_to_contain_text("hidden")
    thread.locator(f"#reply-{reply.pk}").get_by_role("link", name="Why?").click()
    expect(thread.locator(f"#reply-{reply.pk} .why")).to_contain_text("Mood then")


def test_after_too_many_events_to_replay_a_feed_is_read_again_around_its_reader(site, window):
    world, page = site.world, window()
    posts, author = many_posts(world, 50), world.citizen()
    page.add_init_script(CUTTABLE)
    page.goto("/world")
    connected(page)
    scroll_through(page, 40)
    card, top = reading(page, posts[22])
    away(page)
    posts += [world.post(author) for _ in range(3)]
    hide_post(posts.pop(40), "Rude", by=world.admin)
    vote(author, posts[22], 1)
    back_online(page)
    expect(page.locator(TEXTS)).to_have_text([post.text for post in posts[::-1][:40]])
    assert is_at(card, top)
    expect(card.locator(".counts > span").first).to_contain_text("1")
    expect(page.locator("#stale")).to_be_hidden()
    world.post(author)
    expect(page.get_by_role("button", name="1 new post")).to_be_visible()


def test_after_too_many_events_to_replay_a_thread_is_whole_and_keeps_its_folds(site, window):
    world, page = site.world, window()
    root = world.post(world.citizen())
    world.post(world.citizen(), "Folded.", parent=root)
    page.add_init_script(CUTTABLE)
    page.goto(root.get_absolute_url())
    connected(page)
    page.locator(".fold").click()
    away(page)
    world.post(world.citizen(), "Missed.", parent=root)
    back_online(page)
    expect(page.locator(".reply .text:visible")).to_have_text(["Missed."])
    expect(page.locator(".lead .counts a")).to_contain_text("2")
    away(page)
    hide_post(root, "Rude", by=world.admin)
    page.evaluate("() => { window.cut = false; }")
    expect(page.locator("h1")).to_have_text("Not found")
