from feed.models import Stimulus
from moderation.actions.oversight import hide_post, unhide_post
from tests.society.web.reading import MARKUP, queries_for, read, texts


def test_the_log_gives_the_reason_as_text_and_links_a_post_only_while_it_can_be_read(world, client):
    post = world.post(world.citizen(), "Regrettable.")
    link = f'main a[href="{post.get_absolute_url()}"]'
    hide_post(post, MARKUP, by=world.admin)
    page = read(client, "/moderation")
    assert texts(page, "main li b, main .words") == ["Hid a post", MARKUP]
    assert "Regrettable" not in page.text
    assert not page.select(link)
    unhide_post(post, by=world.admin)
    assert read(client, "/moderation").select(link)


def test_what_concerns_a_private_post_is_not_in_the_log(world, client):
    secret = Stimulus.objects.create(kind="signal", body="Psst", private=True)
    hide_post(world.post(world.citizen(), stimulus=secret), "Rude", by=world.admin)
    assert "Nothing has been moderated" in read(client, "/moderation").text


def test_the_log_is_paged_at_a_fixed_number_of_queries(world, client):
    post = world.post(world.citizen())
    hide_post(post, "The first time", by=world.admin)
    few = queries_for(client, "/moderation")
    for _ in range(25):
        unhide_post(post, by=world.admin)
        hide_post(post, "Again", by=world.admin)
    assert queries_for(client, "/moderation") == few
    earlier = read(client, "/moderation").select_one(".more")["href"]
    assert texts(read(client, f"/moderation{earlier}"), "main .words") == ["The first time"]
