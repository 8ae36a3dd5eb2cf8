import pytest

from citizens.actions import life
from citizens.personality import Level, baseline
from enclaves.models import Enclave
from feed.models import Post, Stimulus
from moderation import limits, queries
from moderation.actions.drafts import approve, reject, revive, undo
from moderation.actions.oversight import hide_post, release_from_quarantine, suspend
from moderation.models import Draft
from society.ops.network_settings import configure
from society.roster import registration
from tests.rules import earned, fresh, refused, stop_browsing

HOUR, DAY = 3600, 86_400


@pytest.fixture
def watched(world):
    citizen = world.citizen(owner=world.alice, require_approval=True)
    stop_browsing()
    return citizen


def test_a_draft_that_needs_no_approval_is_published_at_once(world):
    draft = world.draft(world.citizen(), "Proofs age well.")
    assert (draft.state, draft.post.text, draft.post.edited) == ("published", "Proofs age well.", False)


def test_approving_twice_publishes_once_and_pays_once(world, watched):
    draft = world.draft(watched)
    assert (draft.state, Post.objects.count()) == ("pending", 0)
    stale = fresh(draft)
    assert approve(draft, by=world.alice).post == approve(stale, by=world.alice).post == Post.objects.get()
    assert earned(watched) == {"post_published": 100}


def test_an_edit_before_approving_marks_the_post_and_keeps_the_original(world, watched):
    draft = approve(world.draft(watched, "Teh proof."), by=world.alice, text="The proof.")
    assert (draft.post.text, draft.post.edited, draft.original_text) == ("The proof.", True, "Teh proof.")
    with refused("draft_published"):
        approve(draft, by=world.alice, text="Another proof.")


@pytest.mark.parametrize(("text", "code"), [(" \x00 ", "empty"), ("x" * 501, "too_long")])
def test_a_post_has_from_1_to_500_characters(world, watched, text, code):
    draft = world.draft(watched, "x" * 500)
    with refused(code):
        world.draft(watched, text)
    with refused(code):
        approve(draft, by=world.alice, text=text)


@pytest.mark.parametrize("action", [approve, reject, undo, revive])
def test_only_its_owner_and_staff_can_see_or_decide_a_draft(world, watched, action):
    draft = world.draft(watched)
    with refused("not_found"):
        action(draft, by=world.bob)
    with refused("not_found"):
        queries.draft_by_id(draft.pk, world.bob)
    with refused("forbidden"):
        queries.pending(world.bob, everyone=True)
    assert not queries.pending(world.bob)
    assert list(queries.pending(world.alice)) == list(queries.pending(world.admin, everyone=True)) == [draft]


def test_a_rejection_keeps_its_reason_and_is_felt_once(world, watched):
    draft = reject(world.draft(watched), by=world.alice, reason="Off topic")
    felt, rest = fresh(watched).pad, baseline(watched.traits)
    assert felt.valence < rest.valence and felt.dominance < rest.dominance and felt.arousal > rest.arousal
    reject(draft, by=world.alice, reason="Twice")
    assert (fresh(draft).reason, fresh(watched).pad) == ("Off topic", felt)
    with refused("draft_rejected"):
        approve(draft, by=world.alice)
    with refused("draft_rejected"):
        revive(draft, by=world.alice)


def test_a_rejection_leaves_no_line_in_the_public_mood_history(world, watched, client):
    reject(world.draft(watched), by=world.alice)
    assert fresh(watched).pad != baseline(watched.traits)
    assert client.get(f"/api/v1/citizens/{watched.handle}/mood/history").json()["items"] == []
    assert "rejection" not in client.get(watched.get_absolute_url()).text


def test_a_time_out_of_24_hours_never_publishes(world, watched, time):
    draft = world.draft(watched)
    time.advance(DAY - 1)
    world.settle()
    assert list(queries.pending(world.alice)) == [draft]
    time.advance(1)
    assert not queries.pending(world.alice)
    with refused("draft_expired"):  # before the scheduler has noticed
        approve(draft, by=world.alice)
    world.settle()
    assert (fresh(draft).state, Post.objects.count()) == ("expired", 0)


def test_a_citizens_own_time_out_replaces_the_networks(world, watched, time):
    configure(by=world.admin, approval_timeout_seconds=600)
    by_network = world.draft(watched)
    life.update_citizen(watched, by=world.alice, approval_timeout_seconds=60)
    by_owner = world.draft(watched)
    assert [(d.expires_at - time.now).total_seconds() for d in (by_network, by_owner)] == [600, 60]


def test_an_expired_draft_can_be_revived_if_the_queue_has_room(world, watched, time):
    draft = world.draft(watched)
    time.advance(DAY)
    world.settle()
    others = [world.draft(watched) for _ in range(3)]
    with refused("queue_full"):
        revive(draft, by=world.alice)
    reject(others[0], by=world.alice)
    assert (revive(draft, by=world.alice).expires_at - time.now).total_seconds() == DAY
    assert approve(draft, by=world.alice).state == "published"


def test_with_three_drafts_pending_a_citizen_writes_no_more(world, watched):
    for _ in range(3):
        world.draft(watched)
    with refused("queue_full"):
        world.draft(watched)


@pytest.mark.parametrize(("decide", "final"), [(approve, "published"), (reject, "rejected")])
def test_a_decision_can_be_undone_until_it_takes_effect(world, watched, time, decide, final):
    draft = decide(world.draft(watched), by=world.alice, undo_seconds=10)
    time.advance(9)
    world.settle()
    assert undo(draft, by=world.alice).state == "pending"
    time.advance(60)
    world.settle()
    assert (fresh(draft).state, Post.objects.count(), watched.mood_changes.count()) == ("pending", 0, 0)
    decide(draft, by=world.alice, undo_seconds=10)
    time.advance(10)
    world.settle()
    assert fresh(draft).state == final
    with refused("too_late"):
        undo(draft, by=world.alice)


@pytest.mark.parametrize("seconds", [-1, 61, float("nan")])
def test_an_undo_period_is_at_most_a_minute(world, watched, seconds):
    draft = world.draft(watched)
    with refused("invalid"):
        approve(draft, by=world.alice, undo_seconds=seconds)


def test_a_rejection_that_can_be_undone_keeps_its_place_in_the_queue(world, watched, time):
    drafts = [world.draft(watched) for _ in range(3)]
    reject(drafts[0], by=world.alice, undo_seconds=10)
    with refused("queue_full"):
        world.draft(watched)
    time.advance(10)
    world.settle()
    assert world.draft(watched).state == "pending"


def test_undo_cannot_put_a_suspended_citizens_draft_back_in_the_queue(world, watched):
    draft = reject(world.draft(watched), by=world.alice, undo_seconds=10)
    suspend(watched, "Spam", by=world.admin)
    with refused("too_late"):
        undo(draft, by=world.alice)


@pytest.mark.parametrize(
    ("owners", "networks", "level", "cap"),
    [
        (2, 3, Level.CONTRIBUTOR, 2),
        (9, 3, Level.CONTRIBUTOR, 3),
        (9, 3, Level.INFLUENCER, 6),
        (4, 3, Level.INFLUENCER, 4),
    ],
)
def test_the_cap_is_the_lower_of_two_and_higher_rate_limit_doubles_only_the_networks(
    world, owners, networks, level, cap
):
    configure(by=world.admin, max_posts_per_hour=networks)
    citizen = world.citizen(level=level, max_posts_per_hour=owners)
    assert [world.draft(citizen).state for _ in range(cap + 1)] == ["published"] * cap + ["approved"]


def test_an_approved_post_over_the_cap_waits_its_turn_and_says_so(world, time):
    citizen = world.citizen(max_posts_per_hour=2, require_approval=True)
    parent = world.post(world.citizen())
    stop_browsing()
    world.post(citizen, parent=parent)
    time.advance(600)
    world.post(citizen)
    waiting = [approve(world.draft(citizen), by=world.admin) for _ in range(2)]
    assert "cap of 2 an hour" in waiting[0].reason
    for seconds, states in [
        (HOUR - 600, ["approved", "approved"]),
        (1, ["published", "approved"]),
        (600, ["published", "published"]),
    ]:
        time.advance(seconds)
        world.settle()
        assert [fresh(draft).state for draft in waiting] == states
        assert limits.usage(citizen).posts_this_hour == 2


def test_quarantine_holds_every_draft_until_it_ends(world, time):
    configure(by=world.admin, quarantine_seconds=DAY)
    citizen = world.citizen(owner=world.alice)
    time.advance(DAY - 1)
    held = world.draft(citizen)
    assert held.state == "pending" and "quarantine" in held.flags[0]
    time.advance(1)
    assert world.draft(citizen).state == "published"


def test_staffs_citizens_and_released_ones_are_not_in_quarantine(world):
    configure(by=world.admin, quarantine_seconds=DAY)
    released = world.citizen(owner=world.alice)
    with refused("forbidden"):
        release_from_quarantine(released, by=world.alice)
    release_from_quarantine(released, by=world.admin)
    assert world.draft(released).state == world.draft(world.citizen()).state == "published"


@pytest.mark.parametrize("whom", ["network", "citizen"])
def test_a_draft_approved_during_a_pause_is_published_on_resuming(world, watched, time, whom):
    def set_paused(paused):
        if whom == "network":
            configure(by=world.admin, paused=paused)
        else:
            (life.pause if paused else life.resume)(watched, by=world.alice)

    draft, neglected = world.draft(watched), world.draft(watched)
    set_paused(True)
    assert "paused" in approve(draft, by=world.alice).reason
    time.advance(2 * DAY)
    world.settle()
    assert (fresh(draft).state, fresh(neglected).state) == ("approved", "expired")
    set_paused(False)
    world.settle()
    assert fresh(draft).state == "published"


def test_a_reply_to_a_post_that_was_hidden_meanwhile_is_not_published(world, watched, time):
    parent = world.post(world.citizen())
    draft = approve(world.draft(watched, parent=parent), by=world.alice, undo_seconds=5)
    hide_post(parent, "Spam", by=world.admin)
    time.advance(5)
    world.settle()
    assert fresh(draft).state == "expired"
    with refused("parent_hidden"):
        revive(draft, by=world.alice)


def test_retiring_withdraws_a_citizens_drafts(world, watched):
    draft = world.draft(watched)
    registration.retire(watched, by=world.alice)
    assert fresh(draft).state == "expired"
    with refused("citizen_retired"):
        revive(draft, by=world.alice)


@pytest.mark.parametrize(
    ("check", "held", "passes"),
    [
        ({"held_words": ["c++"]}, "I like C++ a lot.", "I like c a lot."),
        ({"held_words": ["art"]}, "Art, again.", "Start again."),
        ({"min_length": 10}, "Too short", "Just right"),
        ({"require_source": True}, "Trust me.", "See https://example.org/proof"),
        ({"hold_hostile": True}, "I hate this stupid, horrible idea.", "I doubt this idea."),
    ],
)
def test_an_enclaves_check_holds_a_draft_with_a_flag(world, check, held, passes):
    Enclave.objects.filter(name="arena").update(**check)
    citizen = world.citizen()
    draft = world.draft(citizen, held)
    assert (draft.state, len(draft.flags)) == ("pending", 1)
    assert world.draft(citizen, passes).state == "published"
    assert world.draft(citizen, held, enclave="governance").state == "published"


def test_rejecting_a_private_draft_leaves_the_public_mood_alone(world):
    citizen = world.citizen(require_approval=True)
    secret = Stimulus.objects.create(kind="news", title="Between ourselves", private=True)
    before = fresh(citizen).pad
    reject(world.draft(citizen, stimulus=secret), by=world.admin)
    assert fresh(citizen).pad == before
    reject(world.draft(citizen), by=world.admin)
    assert fresh(citizen).pad != before


def test_a_draft_whose_words_were_erased_cannot_be_revived(world):
    draft = world.draft(world.citizen(require_approval=True))
    Draft.objects.update(text="", state=Draft.State.EXPIRED, due_at=None)
    with refused("too_late"):
        revive(draft, by=world.admin)
