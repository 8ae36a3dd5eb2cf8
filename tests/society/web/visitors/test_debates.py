from playwright.sync_api import expect

from citizens import follows
from feed.debates.actions import open_debate, set_stance
from moderation.actions.oversight import hide_post
from society.life.browsing.batch import run_session
from tests.browser import connected
from tests.society.life.test_debates import CLAIM, debate_with


def test_the_pages_show_who_changed_their_mind_and_which_post_did_it(world, client):
    debate, reader, author = debate_with(world, 0.14, 0.45)
    posts = [world.post(author, f"Streets are for people, part {n}.", debate=debate) for n in range(4)]
    run_session(reader)
    cause = reader.stance_changes.get(turned=True).post
    page = client.get(debate.get_absolute_url()).text
    assert "went from undecided to <b>for</b>" in page and f'data-quotes="{cause.pk}">{cause.text}' in page
    assert "2 for" in client.get("/debates").text and CLAIM in client.get("/world").text
    assert "For (+0.45)" in client.get(f"/posts/{posts[0].pk}/why").text
    assert 'aria-label="From +0.14 to' in client.get(reader.get_absolute_url()).text
    hide_post(cause, "Rude", by=world.admin)
    assert cause.text not in client.get(debate.get_absolute_url()).text


def test_a_debates_page_and_a_citizens_view_of_the_world_are_live(site, window):
    world = site.world
    watcher, followed, stranger = (world.citizen() for _ in range(3))
    debate = open_debate(CLAIM, by=world.admin)
    follows.store([(watcher.pk, followed.pk)], [])
    page, eyes = window(), window()
    page.goto(debate.get_absolute_url()), eyes.goto(f"/world?as={watcher.handle}")
    connected(page), connected(eyes)
    set_stance(followed, debate, -1, by=world.admin)
    world.post(stranger, "Something else entirely.")
    world.post(followed, "Cars carry the frail.", debate=debate)
    expect(page.locator("section", has_text="The best against")).to_contain_text("Cars carry the frail.")
    expect(eyes.locator("[data-feed] .text")).to_have_text(["Cars carry the frail."])
    expect(page.locator("[data-feed] .text")).to_have_text(["Cars carry the frail."])
