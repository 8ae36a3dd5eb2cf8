import base64
import json
from random import Random

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from citizens.personality import Level
from enclaves.queries import by_name
from feed.actions.engagement import vote
from feed.queries.posts import featured, feed
from feed.ranking import SORTS
from tests.rules import refused


def test_each_ranking_puts_its_own_kind_of_post_first(world, time):
    author, voters = world.citizen(), [world.citizen() for _ in range(9)]
    posts = {}
    for sort, up, down, then_minutes in [
        ("top", 7, 2, 0),
        ("best", 4, 0, 0),
        ("controversial", 3, 3, 600),
        ("hot", 3, 0, 20),
        ("rising", 1, 0, 1),
        ("new", 0, 0, 0),
    ]:
        posts[sort] = world.post(author)
        for voter, value in zip(voters, [1] * up + [-1] * down, strict=False):
            vote(voter, posts[sort], value)
        time.advance(60 * then_minutes)
    assert {sort: feed(sort=sort).items[0] for sort in SORTS} == posts


def test_a_feed_filters_by_author_enclave_level_and_depth(world):
    newcomer, contributor = world.citizen(level=Level.NEWCOMER), world.citizen()
    first, second = world.post(newcomer), world.post(contributor, enclave="governance")
    reply = world.post(contributor, parent=first, enclave="governance")
    assert feed(author=newcomer).items == [first]
    assert feed(enclave=by_name("arena")).items == [reply, first]
    assert feed(min_level=Level.RESIDENT).items == [reply, second]
    assert feed(replies=False).items == [second, first]


@pytest.mark.parametrize("sort", SORTS)
def test_paging_neither_skips_nor_repeats_while_posts_arrive(world, time, sort):
    author, other, voters = world.citizen(), world.citizen(), [world.citizen() for _ in range(2)]
    for number in range(9):
        post = world.post(author)
        for voter, value in zip(voters[: number % 3], (1, -1), strict=False):
            vote(voter, post, value)
        time.advance(number % 2)
    expected, seen, page = feed(sort=sort).items, [], None
    while page is None or page.next:
        page = feed(sort=sort, limit=2, cursor=page and page.next)
        seen += page.items
        world.post(other)
    assert [post for post in seen if post.author == author] == expected
    assert len(set(seen)) == len(seen)


@pytest.mark.parametrize("enclave", [None, "arena"])
@pytest.mark.parametrize("sort", SORTS)
def test_paging_keeps_the_order_of_its_first_page_while_votes_arrive(world, time, monkeypatch, sort, enclave):
    monkeypatch.setattr("runtime.sieve.REACHES", (2, 7))
    monkeypatch.setattr("runtime.sieve.SORTED_FOR_ONE_READ", 1)
    author, chance, posts = world.citizen(), Random(sort), []
    for number in range(11):
        posts.append(world.post(author))
        time.advance(number % 2)

    def votes_arrive():
        for voter in (world.citizen(), world.citizen()):
            for post in chance.sample(posts, 4):
                vote(voter, post, chance.choice([1, 1, -1]))

    votes_arrive()
    asked = {"sort": sort, "enclave": enclave and by_name(enclave)}
    expected, seen, page = feed(**asked).items, [], None
    while page is None or page.next:
        page = feed(**asked, limit=3, cursor=page and page.next)
        seen += page.items
        votes_arrive()
    assert seen == expected


def test_a_cursor_that_names_no_vote_or_a_long_past_one_goes_on_in_the_present_order(world, monkeypatch):
    low, middle, high = (world.post(world.citizen()) for _ in range(3))
    cursor = feed(sort="top", limit=1).next
    vote(world.citizen(), low, 1)
    assert feed(sort="top", cursor=cursor).items == [middle, low]
    assert feed(sort="top", cursor=cursor_of("-score", 0, high.pk)).items == [middle]
    monkeypatch.setattr("feed.queries.ranked.MOST_VOTES", 0)
    assert feed(sort="top", cursor=cursor).items == [middle]


def test_a_feed_takes_one_query_whatever_its_length(world, django_assert_num_queries):
    first = world.post(world.citizen())
    for _ in range(5):
        world.post(world.citizen(), parent=first)
    with django_assert_num_queries(1):
        shown = [(p.author.name, p.enclave.name, p.parent and p.parent.author.name) for p in feed().items]
    assert len(shown) == 6


def cursor_of(*parts):
    return base64.urlsafe_b64encode(json.dumps(parts).encode()).decode()


def test_a_bad_sort_level_limit_or_cursor_is_refused(world):
    for arguments, code in [
        ({"sort": "id"}, "invalid"),
        ({"min_level": 7}, "invalid"),
        ({"limit": 0}, "bad_limit"),
        ({"limit": 101}, "bad_limit"),
        ({"query": "x" * 201}, "too_long"),
        ({"cursor": "é"}, "bad_cursor"),
        ({"cursor": cursor_of("-hot", 1, 1)}, "bad_cursor"),
        ({"cursor": cursor_of("-id", "1", 1)}, "bad_cursor"),
        ({"cursor": cursor_of("-id", float("nan"), 1)}, "bad_cursor"),
        ({"cursor": cursor_of("-id", 1, 2**63)}, "bad_cursor"),
        ({"sort": "hot", "cursor": cursor_of("-hot", 1, 1, "1")}, "bad_cursor"),
        ({"sort": "hot", "cursor": cursor_of("-hot", 1, 1, 1, 1)}, "bad_cursor"),
    ]:
        with refused(code):
            feed(**arguments)


@pytest.mark.parametrize("value", [10**30, 1e300])
def test_a_cursor_beyond_every_row_gives_all_or_nothing(world, value):
    post = world.post(world.citizen())
    for sort, order in SORTS.items():
        assert feed(sort=sort, cursor=cursor_of(order, value, 1)).items == [post]
        assert feed(sort=sort, cursor=cursor_of(order, -value, 1)).items == []


def test_search_finds_every_word_in_any_inflection_and_operators_are_words(world):
    author = world.citizen()
    kilns, both = (
        world.post(author, "Kilns outlast cafés."),
        world.post(author, "Kilns or ledgers, not maps."),
    )
    for query, found in {
        "kiln": [both, kilns],
        "OUTLASTING cafe": [kilns],
        "kilns OR ledgers": [both],
        "outlast OR ledgers": [],
        "kilns NOT maps": [both],
        "kilns -maps": [both],
        '"kilns': [both, kilns],
        "ki*": [],
        "text:kilns": [],
        "NEAR(kilns maps)": [],
        "'; DROP TABLE feed_post; --": [],
        "%": [],
    }.items():
        assert feed(query=query).items == found, query


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters() | st.sampled_from("\"'*^:(){}+-\\ \x00\ud800"), max_size=30))
@example("ᦰ")
def test_no_query_is_an_error(db, query):
    assert feed(query=query).items == []


def test_featured_posts_are_well_received_and_by_influencers(world):
    influencer, contributor, voter = world.citizen(level=Level.INFLUENCER), world.citizen(), world.citizen()
    liked = world.post(influencer)
    world.post(influencer)
    for post in (liked, world.post(contributor)):
        vote(voter, post, 1)
    assert featured() == [liked]
