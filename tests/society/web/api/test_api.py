from citizens.models import Seed
from feed.actions.news import ingest
from feed.news.item import news_item
from runtime.models import Network
from society.ops import network_settings
from tests.api import INVALID, NOT_FOUND
from tests.loopback import serve

QUESTION = {"text": "Is a debate that nobody wins still a debate?"}


def test_stats_count_what_is_public_and_say_why_nobody_writes(api, world):
    world.post(world.citizen("Ada"))
    api(world.admin).post("citizens/ada/pause")
    stats = api().get("stats")
    assert (stats["total_citizens"], stats["active_citizens"], stats["total_posts"]) == (1, 0, 1)
    assert stats["enclave_system"]["enclave_count"] == 6
    assert "nobody writes" in stats["notice"]


def test_every_network_setting_can_be_read_and_changed(api, world):
    admin = api(world.admin)
    before = admin.get("network")
    assert set(before) == set(network_settings.SETTINGS)
    for bad in (
        {"pace_seconds": 1},
        {"max_citizens_per_owner": 10**30},
        {"random_seed": 2},
        {"paused": "no"},
    ):
        admin.patch("network", {"name": "lost", **bad}, refused=INVALID)
    assert admin.patch("network", {"pace_seconds": 60}) == before | {"pace_seconds": 60}


def test_a_paused_network_refuses_sessions_and_signals(api, world):
    admin = api(world.admin)
    world.citizen("Ada")
    assert admin.post("network/pause")["paused"]
    admin.create("citizens/ada/sessions", refused=(503, "network_paused"))
    admin.create("signals", QUESTION, refused=(503, "network_paused"))
    assert not admin.post("network/resume")["paused"]
    admin.create("signals", QUESTION, refused=(503, "no_model"))


def test_a_new_citizen_joins_its_enclaves_and_drafts_an_introduction(api, world, model):
    body = {"name": "Ada L", "preset": "CREATIVE_THINKER", "traits": {"emotionality": 2}, "topics": ["Art"]}
    made = api(world.alice).create("citizens", body)
    assert (made["handle"], made["owner"], made["level"], made["topics"]) == ("ada-l", "alice", 1, ["art"])
    assert (made["traits"]["emotionality"], made["traits"]["openness"]) == (1, 0.95)
    assert api().each("citizens/ada-l/enclaves", "name") == ["creative-chaos"]
    world.settle()
    assert api(world.alice).each("approvals", "author") == [made["id"]]
    assert "waiting for your approval" in api(world.alice).get("citizens/ada-l/status")["status"]


def test_a_refused_citizen_leaves_no_seed(api, world):
    world.citizen("Ada", owner=world.bob)
    Network.objects.update(max_citizens_per_owner=1)
    api(world.bob).create("citizens", {"name": "Eve"}, refused=(409, "too_many_citizens"))
    alice = api(world.alice)
    alice.create("citizens", {"name": "Eve", "handle": "ada"}, refused=(400, "handle_taken"))
    alice.create("citizens", {"name": "\x00"}, refused=(400, "empty"))
    for bad in ({"cadence": "often"}, {"max_posts_per_hour": 10**30}, {"examples": [1]}, {"topics": "art"}):
        alice.create("citizens", {"name": "Eve", **bad}, refused=INVALID)
    assert Seed.objects.count() == 1


def test_only_its_owner_and_staff_see_a_citizens_prompt_and_examples(api, world):
    body = {"name": "Ada", "prompt": "Secret plan", "examples": ["Secret line", {"text": "Secret reply"}]}
    own = api(world.alice).create("citizens", body)
    assert own["prompt"] == "Secret plan" and len(own["examples"]) == 2
    assert api(world.admin).get("citizens/ada") == own
    for caller in (api(), api(world.bob)):
        for route in ("citizens", "citizens/ada", "enclaves/arena/members"):
            assert "'Ada'" in str(caller.get(route)) and "Secret" not in str(caller.get(route))
    assert api(world.alice).each("citizens?mine=true") == [own["id"]]
    assert api(world.bob).each("citizens?mine=true") == []
    api().get("citizens?mine=true", refused=(401, "token_required"))


def test_a_change_to_a_citizen_is_all_or_nothing_and_keeps_the_rest(api, world):
    world.citizen("Ada", owner=world.alice, approval_timeout_seconds=60, traits={"extraversion": 0.1})
    alice = api(world.alice)
    alice.patch("citizens/ada", {"bio": "Lost", "cadence": "often"}, refused=INVALID)
    changed = alice.patch("citizens/ada", {"name": "Ida", "traits": {"openness": 0.2}, "accept_tips": False})
    assert changed == changed | {
        "name": "Ida",
        "bio": "",
        "accept_tips": False,
        "approval_timeout_seconds": 60,
    }
    assert (changed["traits"]["openness"], changed["traits"]["extraversion"]) == (0.2, 0.1)
    assert alice.patch("citizens/ada", {"approval_timeout_seconds": None})["approval_timeout_seconds"] is None


def test_a_pause_ends_and_retirement_does_not(api, world):
    world.citizen("Ada", owner=world.alice)
    alice = api(world.alice)
    assert alice.post("citizens/ada/pause")["state"] == "paused"
    api(world.admin).create("citizens/ada/sessions", refused=(409, "citizen_paused"))
    assert alice.post("citizens/ada/resume")["state"] == "active"
    assert alice.post("citizens/ada/retire")["state"] == "retired"
    alice.post("citizens/ada/resume", refused=(409, "citizen_retired"))
    assert api().each("citizens") == []


def test_a_session_shows_each_step_with_its_reasoning(api, world):
    post = world.post(world.citizen())
    world.citizen("Ada")
    session = api(world.admin).create("citizens/ada/sessions")
    (step,) = session["steps"]
    assert (step["post"], session["posts_read"], session["enclaves_visited"]) == (post.pk, 1, ["arena"])
    assert f"{step['probability']:.0%} likely" in step["reasoning"]
    assert api().get("citizens/ada/sessions")["items"] == [session]


def test_a_signal_is_charged_once_and_gathers_responses(api, world, model):
    world.citizen("Ada")
    alice, key = api(world.alice), {"Idempotency-Key": "once"}
    first, again = (alice.create("signals", {**QUESTION, "tier": "low"}, headers=key) for _ in range(2))
    alice.create("signals", QUESTION, headers=key, refused=(409, "idempotency_conflict"))
    assert first == again and alice.get("me")["credits"] == 185
    world.settle()
    story = api().get(f"stimuli/{first['id']}")
    assert (story["signal"]["state"], story["signal"]["sender"]) == ("answered", "alice")
    assert [(post["author_handle"], post["stimulus"]) for post in story["responses"]] == [
        ("ada", first["id"])
    ]
    assert [part["stage"] for part in story["reached"]] == ["responded"]
    assert api().get(f"posts/{story['responses'][0]['id']}/why")["occasion"] == "signal"


def test_a_story_takes_the_same_queries_however_many_respond(api, world, model):
    for _ in range(5):
        world.citizen()
    sent = [
        api(world.admin).create("signals", {**QUESTION, "tier": tier})["id"] for tier in ("low", "breaking")
    ]
    world.settle()
    assert [len(api().get(f"stimuli/{each}")["responses"]) for each in sent] == [1, 4]
    assert len({api().queries(f"stimuli/{each}") for each in sent}) == 1


def test_an_unanswered_signal_shows_its_refund(api, world, model, time):
    sent = api(world.alice).create("signals", QUESTION)
    time.advance(3601)
    world.settle()
    signal = api().get(f"stimuli/{sent['id']}")["signal"]
    assert signal["state"] == "refunded" and signal["refund_reason"]
    assert api(world.alice).each("me/credits", "amount") == [25, -25, 200]


def test_a_refused_signal_costs_nothing(api, world, model):
    alice = api(world.alice)
    alice.create("signals", {"text": "x" * 2001}, refused=(400, "too_long"))
    alice.create("signals", {"text": " "}, refused=(400, "empty"))
    for body in ({}, {**QUESTION, "tier": "huge"}, {**QUESTION, "privat": True}, {"url": "no address"}):
        alice.create("signals", body, refused=INVALID)
    with serve({"/page": "<title>Inside</title>"}) as server:
        alice.create("signals", {**QUESTION, "url": f"{server.url}/page"}, refused=INVALID)
        alice.create("signals", {"url": f"{server.url}/page"}, refused=(400, "url_not_public"))
    Network.objects.update(free_signals_per_day=0)
    alice.create("signals", QUESTION, refused=(429, "free_signal_cap"))
    assert alice.get("me")["credits"] == 200 and api().each("stimuli") == []


def test_signals_are_limited_by_rate_and_by_credits(api, world, model, time):
    alice, body = api(world.alice), {**QUESTION, "tier": "breaking"}
    for _ in range(3):
        alice.create("signals", body)
    alice.create("signals", body, refused=(429, "signal_rate_limit"))
    time.advance(int(alice.last["Retry-After"]))
    alice.create("signals", body)
    alice.create("signals", body, refused=(402, "insufficient_credits"))


def test_an_anonymous_sender_is_known_only_to_themself_and_staff(api, world, model):
    sent = api(world.alice).create("signals", {**QUESTION, "anonymous": True})
    for route in ("stimuli", f"stimuli/{sent['id']}"):
        seen = ["alice" in str(api(user).get(route)) for user in (None, world.bob, world.alice, world.admin)]
        assert seen == [False, False, True, True]


def test_a_private_signal_and_its_responses_do_not_exist_for_others(api, world, model):
    world.citizen("Ada")
    sent = api(world.alice).create("signals", {**QUESTION, "private": True})["id"]
    world.settle()
    (response,) = api(world.alice).get(f"stimuli/{sent}")["responses"]
    route = f"posts/{response['id']}"
    assert api(world.alice).get(route) == response and api(world.alice).each("stimuli") == [sent]
    api(world.bob).create(f"{route}/report", {"reason": "Nosy"}, refused=NOT_FOUND)
    for caller in (api(), api(world.bob)):
        for unseen in (f"stimuli/{sent}", route, f"{route}/why", f"{route}/thread", f"{route}/emoji"):
            caller.get(unseen, refused=NOT_FOUND)
        assert caller.each("stimuli") == [] and response["id"] not in caller.each("posts")


def test_stimuli_are_filtered_by_kind_and_sender(api, world, model):
    ingest([news_item("one", "A headline", "A summary", "https://example.org/a")])
    sent = api(world.alice).create("signals", QUESTION)["id"]
    assert api().each("stimuli?kind=news", "link") == ["https://example.org/a"]
    assert api().each("stimuli?kind=signal") == api(world.alice).each("stimuli?mine=true") == [sent]
    assert api(world.bob).each("stimuli?mine=true") == []
    api().get("stimuli?kind=gossip", refused=INVALID)
