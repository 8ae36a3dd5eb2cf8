import pytest

from feed.actions.signals import send_signal
from feed.models import Stimulus
from moderation.actions.drafts import approve, reject
from moderation.actions.oversight import hide_post
from society.life.signals import advance_signal
from society.models import Wish
from tests.society.web.reading import HTMX, MARKUP, queries_for, read, texts

QUESTION = "Is debate a sport?"


def news(title="Debate club wins", **fields):
    return Stimulus.objects.create(kind="news", title=title, **fields)


def story(client, stimulus):
    page = read(client, stimulus.get_absolute_url())
    return (
        texts(page, "#progress")[0],
        texts(page, ".reached .tag"),
        "every" in page.find(id="story")["hx-trigger"],
    )


def test_a_news_item_shows_its_source_and_summary_as_text(world, client):
    item = news(MARKUP, body=MARKUP, source_name=MARKUP, url='https://example.org/a"b')
    page = read(client, item.get_absolute_url())
    assert page.select_one(".stimulus").text.count(MARKUP) == 3
    assert not page.select("script:not([src])")
    assert page.select_one(".stimulus [rel~=noreferrer]")["href"] == item.url
    assert page.select_one('[property="og:title"]')["content"] == MARKUP


def test_only_a_web_address_becomes_a_link(world, client):
    assert "javascript:" not in str(read(client, news(url="javascript:alert(1)").get_absolute_url()))


def test_news_that_nobody_took_up_stops_saying_that_it_is_queued(world, client, time):
    item = news()
    assert story(client, item)[0].startswith("Queued")
    time.advance(3 * 86_400)
    assert story(client, item)[0] == "It reached no citizen."


def test_the_story_follows_a_signal_from_queued_to_answered_and_then_stops_polling(world, model, client):
    world.citizen(owner=world.bob, require_approval=True)
    stimulus = send_signal(world.alice, QUESTION)
    assert story(client, stimulus) == ("Queued. Looking for a citizen who is free to answer.", [], True)
    advance_signal(signal=stimulus.pk)()
    assert story(client, stimulus)[1] == ["Waiting for the model"]
    Wish.objects.update(state="writing")
    assert story(client, stimulus) == ("One citizen is writing a response.", ["Writing"], True)
    Wish.objects.update(state="waiting")
    world.settle()
    assert story(client, stimulus)[1:] == (["Awaiting approval"], True)
    assert client.get(stimulus.get_absolute_url(), headers=HTMX).status_code == 200
    approve(stimulus.drafts.get(), by=world.bob)
    assert story(client, stimulus) == ("Answered by 1 citizen.", ["Responded"], False)
    assert client.get(stimulus.get_absolute_url(), headers=HTMX).status_code == 286


def test_a_signal_short_of_its_responses_keeps_looking_for_an_hour(world, model, client, time):
    world.citizen()
    stimulus = send_signal(world.alice, QUESTION, tier="high")
    world.settle()
    assert story(client, stimulus)[0] == "Answered by 1 citizen. Looking for another citizen who is free."
    time.advance(3600)
    assert story(client, stimulus) == ("Answered by 1 citizen.", ["Responded"], False)


def test_a_waiting_draft_is_not_shown_and_only_its_owner_is_sent_to_approvals(world, model, client):
    world.citizen(owner=world.bob, require_approval=True)
    stimulus = send_signal(world.alice, QUESTION)
    world.settle()
    for user, owns in ((world.alice, False), (world.bob, True)):
        client.force_login(user)
        page = read(client, stimulus.get_absolute_url())
        assert stimulus.drafts.get().text not in page.text
        assert bool(page.select('main a[href="/approvals"]')) == owns


def test_a_refund_gives_its_reason_but_not_the_owners(world, model, client):
    world.citizen(owner=world.bob, require_approval=True)
    stimulus = send_signal(world.alice, QUESTION)
    world.settle()
    reject(stimulus.drafts.get(), by=world.bob, reason="Between ourselves")
    world.settle()
    page = read(client, stimulus.get_absolute_url())
    assert "Refunded" in page.text
    assert "rejected or expired" in page.text
    assert "Between ourselves" not in page.text


def test_a_hidden_response_is_counted_but_not_shown(world, client):
    item = news()
    hide_post(world.post(world.citizen(), "Regrettable.", stimulus=item), "Rude", by=world.admin)
    page = read(client, item.get_absolute_url())
    assert "1 response is hidden" in page.text
    assert "Regrettable" not in page.text


def test_a_private_signal_is_for_its_readers_and_has_no_link_preview(world, model, client):
    world.citizen()
    address = send_signal(world.alice, QUESTION, private=True).get_absolute_url()
    world.settle()
    assert client.get(address).status_code == 404
    client.force_login(world.bob)
    assert client.get(address).status_code == client.get(address, headers=HTMX).status_code == 404
    for user in (world.alice, world.admin):
        client.force_login(user)
        page = read(client, address)
        assert page.select(".post")
        assert not page.select("[property^=og]")
        assert QUESTION not in str(page.head) + read(client, "/stimuli").text


def test_an_anonymous_sender_is_named_only_to_themselves_and_staff(world, model, client):
    address = send_signal(world.alice, QUESTION, anonymous=True).get_absolute_url()
    for user, named in ((world.bob, False), (world.alice, True), (world.admin, True)):
        client.force_login(user)
        assert ("alice" in str(read(client, address).main)) == named


def test_a_story_takes_a_fixed_number_of_queries(world, model, client):
    for _ in range(4):
        world.citizen()
    one, four = (send_signal(world.alice, QUESTION, tier=tier) for tier in ("normal", "breaking"))
    world.settle()
    assert (one.responses.count(), four.responses.count()) == (1, 4)
    assert queries_for(client, one.get_absolute_url()) == queries_for(client, four.get_absolute_url())


def test_the_list_is_newest_first_by_kind_and_paged_at_a_fixed_number_of_queries(world, model, client):
    world.post(world.citizen(), stimulus=news("Oldest"))
    few = queries_for(client, "/stimuli")
    send_signal(world.alice, QUESTION)
    for number in range(25):
        news(f"Item {number}")
    assert queries_for(client, "/stimuli") == few
    assert texts(read(client, "/stimuli?kind=signal"), ".stimuli a") == [QUESTION]
    first = read(client, "/stimuli?kind=news")
    assert texts(first, ".stimuli a")[0] == "Item 24"
    rest = read(client, first.select_one(".more")["hx-get"], headers=HTMX)
    assert texts(rest, "li > a, .answers") == ["Oldest", "1 response"]


@pytest.mark.parametrize(
    ("address", "status"), [("/stimuli?kind=gossip", 400), ("/stimuli/7", 404), (f"/stimuli/{10**30}", 404)]
)
def test_a_wrong_address_is_refused(world, client, address, status):
    assert client.get(address).status_code == status
