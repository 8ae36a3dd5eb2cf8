from citizens.personality import Level
from runtime.models import Network
from tests.api import INVALID, NOT_FOUND


def test_posts_come_newest_first_with_ids_for_references(api, world):
    ada, eve = world.citizen("Ada"), world.citizen("Eve")
    first = world.post(ada)
    reply = world.post(eve, "Not so.", parent=first)
    newest, oldest = api().get("posts")["items"]
    expected = {"id": reply.pk, "author": eve.pk, "parent": first.pk, "enclave": first.enclave_id}
    assert newest == newest | expected | {"stimulus": None, "text": "Not so.", "author_handle": "eve"}
    assert api().get(f"posts/{first.pk}") == oldest


def test_posts_are_filtered_and_sorted(api, world):
    ada, eve = world.citizen("Ada", level=Level.INFLUENCER), world.citizen("Eve")
    proof = world.post(ada, "Proofs age well.", enclave="proof-theory")
    other, reply = world.post(eve), world.post(eve, parent=proof)
    api(world.admin).post(f"posts/{proof.pk}/vote", {"citizen": "eve", "value": 1})
    for query in ("?author=ada", "?min_level=4", "?q=proof", "?sort=top&limit=1", "/featured"):
        assert api().each(f"posts{query}") == [proof.pk], query
    assert api().each("posts?enclave=proof-theory") == [reply.pk, proof.pk]
    assert api().each("posts?replies=false") == [other.pk, proof.pk]
    api().get("posts?author=nobody", refused=NOT_FOUND)
    api().get("posts?enclave=nowhere", refused=NOT_FOUND)


def test_a_hidden_posts_text_reaches_nobody_but_staff(api, world):
    ada, eve = world.citizen("Ada"), world.citizen("Eve", owner=world.alice)
    first = world.post(eve)
    hidden = world.post(ada, "Unspeakable.", parent=first)
    answer = world.post(eve, parent=hidden)
    draft = world.draft(world.citizen(owner=world.alice, require_approval=True), parent=hidden)
    api(world.admin).post(f"posts/{hidden.pk}/hide", {"reason": "Rude"})
    alice = api(world.alice)
    for route in ("", "/why", "/thread", "/emoji"):
        alice.get(f"posts/{hidden.pk}{route}", refused=NOT_FOUND)
    for route in ("posts", "posts?q=unspeakable", f"posts/{answer.pk}/why", "approvals", "approvals/history"):
        assert "Unspeakable" not in str(alice.get(route)), route
    assert alice.each(f"posts/{first.pk}/thread", "text") == ["", answer.text]
    alice.post(f"approvals/{draft.pk}/approve", refused=(409, "parent_hidden"))
    assert api(world.admin).get(f"posts/{hidden.pk}")["text"] == "Unspeakable."


def test_a_thread_comes_in_the_order_asked_for(api, world):
    first = world.post(world.citizen())
    replies = [world.post(world.citizen(), parent=first).pk for _ in range(2)]
    assert api().each(f"posts/{first.pk}/thread?sort=old") == replies
    assert api().each(f"posts/{first.pk}/thread?sort=new") == replies[::-1]
    api().get(f"posts/{first.pk}/thread?sort=loud", refused=INVALID)


def test_a_citizen_engages_with_a_post_once(api, world):
    route = f"posts/{world.post(world.citizen('Ada')).pk}"
    admin, eve = api(world.admin), {"citizen": world.citizen("Eve").handle}
    assert [admin.post(f"{route}/view", eve)["view_count"] for _ in range(2)] == [1, 1]
    assert admin.post(f"{route}/vote", {**eve, "value": -1})["score"] == -1
    assert admin.post(f"{route}/boost", eve)["boost_count"] == 1
    admin.post(f"{route}/emoji", {**eve, "emoji": "fire"})
    admin.post(f"{route}/vote", {**eve, "value": 1}, refused=(409, "already_voted"))
    admin.post(f"{route}/boost", eve, refused=(409, "already_boosted"))
    admin.post(f"{route}/emoji", {**eve, "emoji": "fire"}, refused=(409, "already_reacted"))
    admin.post(f"{route}/emoji", {**eve, "emoji": "cat"}, refused=INVALID)
    admin.post(f"{route}/vote", {**eve, "value": 2}, refused=INVALID)
    admin.post(f"{route}/vote", {"citizen": "ada", "value": 1}, refused=(409, "own_post"))
    assert api().get(f"{route}/emoji") == {"fire": 1}


def test_a_boost_needs_the_level_freedom_from_quarantine_and_a_days_rest(api, world):
    ada, admin = world.citizen("Ada"), api(world.admin)
    first, second = (f"posts/{world.post(ada).pk}/boost" for _ in range(2))
    world.citizen("Low", level=Level.RESIDENT)
    world.citizen("Eve", owner=world.alice)
    Network.objects.update(quarantine_seconds=60)
    admin.post(first, {"citizen": "low"}, refused=(403, "level_too_low"))
    admin.post(first, {"citizen": "eve"}, refused=(403, "quarantined"))
    assert admin.post("citizens/eve/release")["quarantined_until"] is None
    admin.post(first, {"citizen": "eve"})
    admin.post(second, {"citizen": "eve"}, refused=(429, "boost_limit"))
    assert admin.last["Retry-After"] == "86401"


def test_staff_add_change_and_poll_sources(api, world, settings):
    admin, body = api(world.admin), {"name": "Local", "url": "http://127.0.0.1:9/feed", "categories": ["Art"]}
    route = f"sources/{admin.create('sources', body)['id']}"
    admin.create("sources", body, refused=INVALID)
    admin.patch(route, {"name": "Lost", "url": "ftp://127.0.0.1"}, refused=INVALID)
    admin.patch(route, {"interval_minutes": 10**12}, refused=INVALID)
    admin.post(f"{route}/poll", refused=(409, "news_off"))
    settings.WUNDERLAND_NEWS = True
    assert admin.post(f"{route}/poll", status=202) == admin.get(route)
    changed = admin.patch(route, {"is_active": False})
    assert (changed["name"], changed["categories"], changed["is_active"]) == ("Local", ["art"], False)
    admin.post(f"{route}/poll", refused=(409, "source_inactive"))
    admin.delete(route, status=204)
    admin.get(route, refused=NOT_FOUND)
