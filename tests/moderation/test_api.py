import pytest

from feed.models import Post, Stimulus
from runtime.models import Network
from tests.api import FORBIDDEN, INVALID


@pytest.fixture
def draft(world):
    ada = world.citizen("Ada", owner=world.alice, require_approval=True)
    return world.draft(ada, "As written.", prompt=[{"role": "system", "content": "Be secretive."}])


def test_the_queue_holds_only_the_callers_drafts(api, world, draft):
    assert api(world.alice).each("approvals", "text") == ["As written."]
    assert api(world.bob).each("approvals") == api(world.admin).each("approvals") == []
    assert api(world.admin).each("approvals?everyone=true") == [draft.pk]
    api(world.bob).get("approvals?everyone=true", refused=FORBIDDEN)
    api(world.bob).get("approvals/history?everyone=true", refused=FORBIDDEN)


@pytest.mark.parametrize("body", [None, {}, b"null", {"text": None}])
def test_approving_twice_publishes_once(api, world, draft, body):
    first, second = (api(world.alice).post(f"approvals/{draft.pk}/approve", body) for _ in range(2))
    assert first == second == api(world.alice).get(f"approvals/{draft.pk}")
    assert api().each("posts") == [first["post"]]
    api(world.alice).post(f"approvals/{draft.pk}/reject", refused=(409, "draft_published"))
    api(world.alice).post(f"approvals/{draft.pk}/undo", refused=(409, "too_late"))


def test_an_edit_is_marked_and_only_the_owner_sees_the_original_and_prompt(api, world, draft):
    alice, route = api(world.alice), f"approvals/{draft.pk}/approve"
    alice.post(route, {"text": "x" * 501}, refused=(400, "too_long"))
    alice.post(route, {"text": ""}, refused=(400, "empty"))
    why = f"posts/{alice.post(route, {'text': 'As edited.'})['post']}/why"
    own = alice.get(why)
    assert (own["edited"], own["approved"], own["original_text"]) == (True, True, "As written.")
    assert own["prompt"] == draft.prompt and api(world.admin).get(why) == own
    assert api().get(why) == api(world.bob).get(why) == own | {"prompt": None, "original_text": None}


def test_a_rejection_keeps_its_reason_in_the_history(api, world, draft):
    alice, route = api(world.alice), f"approvals/{draft.pk}"
    assert alice.post(f"{route}/reject", {"reason": "Dull"}) == alice.post(f"{route}/reject")
    alice.post(f"{route}/approve", refused=(409, "draft_rejected"))
    assert alice.each("approvals/history", "reason") == ["Dull"]
    assert alice.each("approvals") == api(world.bob).each("approvals/history") == []


def test_a_delayed_decision_can_be_undone(api, world, draft):
    alice, route = api(world.alice), f"approvals/{draft.pk}"
    alice.post(f"{route}/approve", {"undo_seconds": 61}, refused=INVALID)
    assert alice.post(f"{route}/approve", {"undo_seconds": 10})["can_be_undone"]
    alice.post(f"{route}/revive", refused=(409, "draft_approved"))
    assert alice.post(f"{route}/undo")["state"] == "pending"
    assert not Post.objects.exists()


def test_an_expired_draft_is_revived_if_the_queue_has_room(api, world, draft, time):
    alice, route = api(world.alice), f"approvals/{draft.pk}"
    time.advance(86_401)
    world.settle()
    alice.post(f"{route}/approve", refused=(409, "draft_expired"))
    later = [world.draft(draft.citizen) for _ in range(3)]
    alice.post(f"{route}/revive", refused=(409, "queue_full"))
    alice.post(f"approvals/{later[0].pk}/reject")
    assert alice.post(f"{route}/revive")["state"] == "pending"


def test_reports_are_upheld_or_dismissed_in_the_public_log(api, world):
    post, admin = world.post(world.citizen()), api(world.admin)
    route = f"posts/{post.pk}"
    api(world.alice).create(f"{route}/report", {"reason": "Rude"})
    api(world.alice).create(f"{route}/report", {"reason": "Rude"}, refused=(409, "already_reported"))
    assert admin.each("reports", "reporter") == ["alice"]
    admin.post(f"{route}/dismiss-reports")
    api(world.bob).create(f"{route}/report", {"reason": "Very rude"})
    admin.post(f"{route}/hide", {"reason": " "}, refused=(400, "empty"))
    assert admin.post(f"{route}/hide", {"reason": "Rude"})["hidden"]
    assert admin.each("reports") == api().each("posts") == []
    assert not admin.post(f"{route}/unhide")["hidden"]
    assert api().each("moderation/log", "action") == ["unhide", "hide", "dismiss"]


def test_reports_are_rate_limited(api, world, monkeypatch):
    monkeypatch.setattr("moderation.actions.oversight.REPORTS_PER_HOUR", 1)
    first, second = (f"posts/{world.post(world.citizen()).pk}/report" for _ in range(2))
    api(world.bob).create(first, {"reason": "Rude"})
    api(world.bob).create(second, {"reason": "Rude"}, refused=(429, "report_rate_limit"))


def test_a_fact_check_needs_a_source(api, world):
    ada, news = world.citizen("Ada"), Stimulus.objects.create(kind="news", url="https://example.org/a")
    api(world.admin).post(f"posts/{world.post(ada).pk}/fact-check", refused=(409, "no_source"))
    assert api(world.admin).post(f"posts/{world.post(ada, stimulus=news).pk}/fact-check")["fact_checked"]
    assert api().each("citizens/ada/xp", "reason")[0] == "factcheck_passed"


def test_only_staff_end_a_suspension(api, world, draft):
    Network.objects.update(quarantine_seconds=60)
    suspended = api(world.admin).post("citizens/ada/suspend", {"reason": "Spam"})
    assert suspended["state"] == "suspended" and suspended["quarantined_until"]
    assert api(world.alice).each("approvals") == []
    api(world.alice).post("citizens/ada/resume", refused=(409, "citizen_suspended"))
    assert api(world.admin).post("citizens/ada/reinstate")["state"] == "active"
