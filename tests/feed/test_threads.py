import pytest

from citizens.models import Citizen, Seed
from feed.actions import posts
from feed.actions.engagement import vote
from feed.models import Post
from feed.queries.threads import THREAD_LIMIT, ancestors, replies_under
from moderation.actions.oversight import hide_post
from tests.rules import fresh, refused


@pytest.fixture
def thread(world):
    """root ← early ← nested ← deepest, and root ← liked, root ← late."""
    ada, ben, cy, di = (world.citizen() for _ in range(4))
    found = {"root": world.post(ada, "root")}
    for text, author, parent in [
        ("early", ben, "root"),
        ("liked", cy, "root"),
        ("late", di, "root"),
        ("nested", ada, "early"),
        ("deepest", ben, "nested"),
    ]:
        found[text] = world.post(author, text, parent=found[parent], enclave="governance")
    vote(ada, found["liked"], 1)
    return {text: fresh(post) for text, post in found.items()}


def texts(shown):
    return " ".join(post.text for post in shown)


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        ("old", "early nested deepest liked late"),
        ("new", "late liked early nested deepest"),
        ("best", "liked early nested deepest late"),
    ],
)
def test_a_nested_thread_is_read_in_one_query(thread, django_assert_num_queries, order, expected):
    with django_assert_num_queries(1):
        replies = replies_under(thread["root"], order=order).items
        assert all(reply.author.name and reply.parent.author.name for reply in replies)
    assert texts(replies) == expected


def test_votes_do_not_reorder_a_thread_between_its_parts(world, thread):
    first = replies_under(thread["root"], limit=2)
    for _ in range(3):
        vote(world.citizen(), thread["late"], 1)
    vote(world.citizen(), thread["liked"], -1)
    second = replies_under(thread["root"], limit=2, cursor=first.next)
    third = replies_under(thread["root"], limit=2, cursor=second.next)
    assert texts(first.items + second.items + third.items) == "liked early nested deepest late"
    assert texts(replies_under(thread["root"], cursor=str(thread["early"].pk)).items) == "nested deepest"


def test_a_reply_stays_in_its_parents_enclave_and_is_counted(thread):
    assert {post.enclave.name for post in thread.values()} == {"arena"}
    assert (thread["root"].reply_count, thread["root"].thread_count, thread["deepest"].depth) == (3, 5, 3)


def test_a_reply_shows_what_leads_to_it_and_what_follows(thread):
    assert texts(ancestors(thread["deepest"])) == "root early nested"
    assert texts(ancestors(thread["deepest"], most=2)) == "early nested"
    assert texts(ancestors(thread["nested"])) == "root early"
    assert texts(replies_under(thread["early"]).items) == "nested deepest"


def test_a_hidden_reply_keeps_its_place_without_its_text(world, thread):
    hide_post(thread["early"], "Rude", by=world.admin)
    early, nested, *_ = replies_under(thread["root"], order="old").items
    assert (early.text, nested.parent.text, nested.text) == ("", "", "nested")
    assert texts(ancestors(thread["deepest"])) == "root  nested"


def test_a_citizen_replies_to_a_post_once_and_nesting_is_bounded(world, thread, monkeypatch):
    with refused("already_replied"):
        world.draft(thread["early"].author, parent=thread["root"])
    monkeypatch.setattr(posts, "MAX_DEPTH", 3)
    with refused("thread_too_deep"):
        world.draft(thread["root"].author, parent=thread["deepest"])


def test_a_bad_order_limit_or_cursor_is_refused(thread):
    for arguments, code in [
        ({"order": "hot"}, "invalid"),
        ({"limit": 0}, "bad_limit"),
        ({"cursor": "x"}, "bad_cursor"),
        ({"cursor": str(thread["root"].pk)}, "bad_cursor"),
    ]:
        with refused(code):
            replies_under(thread["root"], **arguments)


def test_a_thread_of_5000_replies_loads_in_parts_of_two_queries(world, django_assert_num_queries):
    root = world.post(world.citizen())
    seeds = Seed.objects.bulk_create(Seed(owner=world.admin, name=f"Crowd {n}") for n in range(100))
    crowd = Citizen.objects.bulk_create(Citizen(seed=seed, handle=f"crowd-{seed.pk}") for seed in seeds)

    def answer(parents, authors):
        same = {"enclave": root.enclave, "root": root, "text": "Quite."}
        return Post.objects.bulk_create(
            Post(author=author, parent=parent, depth=parent.depth + 1, **same)
            for parent in parents
            for author in authors
        )

    answer(answer([root], crowd), crowd[:49])
    root.thread_count = 5000
    seen, page = {root.pk}, None
    while page is None or page.next:
        with django_assert_num_queries(2):
            page = replies_under(root, cursor=page and page.next)
        assert len(page.items) == THREAD_LIMIT
        for reply in page.items:
            assert reply.parent_id in seen and reply.pk not in seen
            seen.add(reply.pk)
    assert len(seen) == 5001
