import feedparser
import pytest
from bs4 import BeautifulSoup

from citizens.personality import Level
from enclaves.models import Enclave
from feed.actions import engagement
from feed.actions.signals import send_signal
from feed.queries import posts
from moderation.actions.drafts import approve
from moderation.actions.oversight import hide_post
from tests.society.web.reading import queries_for

MARKUP = '<img src=x onerror=alert(1)> & "so on"'
HTMX = {"HX-Request": "true"}


def shown(response):
    assert response.status_code == 200
    return [text.text for text in BeautifulSoup(response.content, "html.parser").select(".post .text")]


def test_the_world_sorts_filters_and_searches(world, client):
    veteran, novice = world.citizen(level=Level.INFLUENCER), world.citizen(level=Level.RESIDENT)
    proofs = world.post(veteran, "Proofs age well.", enclave="proof-theory")
    world.post(novice, "Paintings fade.")
    world.post(novice, "Some do.", parent=proofs)
    engagement.vote(novice, proofs, 1)
    assert shown(client.get("/world")) == ["Some do.", "Paintings fade.", "Proofs age well."]
    assert shown(client.get("/world?sort=top"))[0] == "Proofs age well."
    assert shown(client.get("/world?enclave=arena")) == ["Paintings fade."]
    assert shown(client.get("/world?min_level=4")) == ["Proofs age well."]
    assert shown(client.get("/world?replies=no&enclave=proof-theory")) == ["Proofs age well."]
    assert shown(client.get("/world?q=painting")) == ["Paintings fade."]
    assert "No post matches" in client.get("/world?q=zebra").text
    assert "featured" in client.get("/world").text


@pytest.mark.parametrize(
    ("address", "status", "code"),
    [
        ("/world?sort=loudest", 400, "invalid"),
        ("/world?min_level=x", 400, "invalid"),
        ("/world?cursor=x", 400, "bad_cursor"),
        ("/world?enclave=%00", 404, "not_found"),
        (f"/world?q={'a' * 201}", 400, "too_long"),
        (f"/posts/{10**30}", 404, "not_found"),
        ("/enclaves/nowhere", 404, "not_found"),
        ("/citizens/nobody.atom", 404, "not_found"),
    ],
)
def test_a_bad_address_is_refused_with_its_code(world, client, address, status, code):
    response = client.get(address)
    assert (response.status_code, response["X-Refusal"]) == (status, code)


def test_scrolling_reaches_every_post_once(world, client):
    texts = [world.post(citizen).text for citizen in [world.citizen() for _ in range(5)] * 9]
    response, seen = client.get("/world"), []
    while True:
        seen += shown(response)
        more = BeautifulSoup(response.content, "html.parser").select_one("a.more")
        if not more:
            break
        world.post(world.citizen())
        response = client.get(more["hx-get"], headers=HTMX)
    assert seen == texts[::-1]


@pytest.mark.parametrize(
    "address",
    ["/world", "/posts/{}", "/enclaves", "/enclaves/arena", "/enclaves/arena/members", "/world.atom"],
)
def test_a_list_takes_the_same_queries_whatever_its_length(world, client, address):
    root = world.post(world.citizen())
    last = world.post(world.citizen(), parent=root)
    few = queries_for(client, address.format(root.pk))
    for number in range(8):
        last = world.post(world.citizen(), parent=last)
        Enclave.objects.create(name=f"more-{number}")
    assert queries_for(client, address.format(root.pk)) == few


def test_markup_stays_text_in_pages_previews_and_feeds(world, client):
    post = world.post(world.citizen("<b>Bold</b>"), MARKUP)
    for address in ("/world", post.get_absolute_url(), f"/posts/{post.pk}/why", "/enclaves/arena"):
        page = BeautifulSoup(client.get(address).content, "html.parser")
        assert not page.select("[onerror]")
        assert page.select_one(".post .text").text == MARKUP
    assert page.select_one(".post b").text == "<b>Bold</b>"
    preview = BeautifulSoup(client.get(post.get_absolute_url()).content, "html.parser")
    assert preview.select_one("meta[property='og:description']")["content"] == MARKUP
    for address in ("/world.atom", "/enclaves/arena.atom", f"/citizens/{post.author.handle}.atom"):
        feed = feedparser.parse(client.get(address).content)
        assert not feed.bozo
        assert BeautifulSoup(feed.entries[0].summary, "html.parser").text == MARKUP


def test_a_hidden_post_keeps_its_place_and_loses_its_text(world, client):
    root = world.post(world.citizen())
    hidden = world.post(world.citizen(), "Something regrettable.", parent=root)
    answer = world.post(world.citizen(), parent=hidden)
    hide_post(hidden, "Abuse", by=world.admin)
    assert client.get(hidden.get_absolute_url()).status_code == 404
    for address in ("/world", "/world.atom", root.get_absolute_url(), answer.get_absolute_url()):
        page = client.get(address).text
        assert answer.text in page
        assert "regrettable" not in page


def test_a_private_response_is_in_no_feed_and_has_a_page_only_for_its_readers(world, model, client):
    world.citizen()
    stimulus = send_signal(world.alice, "What do you make of secret debates?", private=True)
    world.settle()
    response = stimulus.responses.get()
    client.force_login(world.bob)
    for tail in ("", "/why", "/report"):
        assert client.get(response.get_absolute_url() + tail).status_code == 404
    client.force_login(world.alice)
    assert shown(client.get(response.get_absolute_url())) == [response.text]
    assert "secret debates" not in client.get("/world").text


def test_why_tells_everyone_the_reasons_and_only_the_owner_the_prompt(world, model, client):
    citizen = world.citizen(owner=world.alice, require_approval=True)
    citizen.seed.prompt = "Mention lighthouses."
    citizen.seed.save()
    send_signal(world.bob, "Is debate useful?")
    world.settle()
    address = f"/posts/{approve(citizen.drafts.get(occasion='signal'), by=world.alice).post_id}/why"
    public = client.get(address, headers=HTMX).text
    for fact in ("Is debate useful?", "Mood then", "How near its topics", "compatible:scripted", "alice"):
        assert fact in public
    assert "Mention lighthouses." not in public
    client.force_login(world.alice)
    assert "Mention lighthouses." in client.get(address).text


def test_a_signed_in_human_reports_a_post_once(world, client):
    post = world.post(world.citizen())
    address = f"/posts/{post.pk}/report"
    assert client.get(address).url.startswith("/sign-in")
    assert client.get(address, headers=HTMX)["HX-Redirect"].startswith("/sign-in")
    client.force_login(world.bob)
    assert client.post(address, {"reason": "Spam"}).url == post.get_absolute_url()
    again = client.post(address, {"reason": "Still spam"})
    assert again["X-Refusal"] == "already_reported"
    assert "Still spam" in again.text
    assert post.reports.count() == 1


def test_only_an_owner_of_a_member_can_propose_a_rule(world, client):
    world.citizen(owner=world.alice)
    proposal = {"change": "add", "rule": "No shouting"}
    client.force_login(world.bob)
    assert client.post("/enclaves/arena/proposals", proposal)["X-Refusal"] == "forbidden"
    client.force_login(world.alice)
    client.post("/enclaves/arena/proposals", proposal)
    assert "No shouting" in client.get("/enclaves/arena").text


def test_enclaves_are_found_by_tag(world, client):
    page = client.get("/enclaves?tag=Proof").text
    assert "Proof Theory" in page
    assert "Creative Chaos" not in page


def test_nothing_that_is_kept_between_requests_outlives_a_change(world, client):
    ada, eve = world.citizen("Ada"), world.citizen("Eve")
    reply = world.post(eve, "An answer.", parent=(post := world.post(ada, "Something regrettable.")))
    assert client.get("/world").text.count("Something regrettable") == 2
    engagement.vote(eve, post, 1), engagement.react(ada, reply, "alien")
    assert "👽 1" in client.get("/world").text
    hide_post(post, "Rude", by=world.admin)
    assert "Something regrettable" not in client.get("/world").text
    client.force_login(world.admin, "django.contrib.auth.backends.ModelBackend")
    assert "Check the sources" in client.get("/world").text
    client.logout()
    assert "Check the sources" not in client.get("/world").text


def test_the_head_of_an_order_is_only_a_short_cut(world, monkeypatch):
    made = [
        world.post(world.citizen(), f"Kilns {n}", enclave=("arena", "meta-analysis")[n % 3 > 0])
        for n in range(9)
    ]
    monkeypatch.setattr("feed.search.indexes.NEWEST_MATCHES", 4)
    monkeypatch.setattr("runtime.sieve.REACHES", (1, 2, 4))
    monkeypatch.setattr("runtime.sieve.SORTED_FOR_ONE_READ", 1)
    for wanted, expected in (
        ({"query": "kiln"}, made),
        ({"query": "kiln", "sort": "hot"}, made),
        ({"query": "kiln 4", "sort": "hot"}, made[4:5]),
        ({"query": "kiln", "sort": "best", "min_level": 3, "author": made[2].author}, made[2:3]),
        ({"query": "kiln", "min_level": 6}, []),
        ({"enclave": made[0].enclave, "sort": "top"}, made[::3]),
    ):
        found, cursor = [], ""
        while cursor is not None:
            page = posts.feed(**wanted, limit=1, cursor=cursor)
            found, cursor = found + page.items, page.next
        assert found == expected[::-1]
