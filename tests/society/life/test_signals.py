import pytest
from django.contrib.auth.models import AnonymousUser

from accounts.models import User
from citizens.actions import life
from citizens.actions.moods import set_mood
from citizens.personality import Pad
from feed.actions.engagement import vote
from feed.actions.signals import send_signal
from feed.queries import posts, stimuli
from moderation import queries as moderation_queries
from moderation.actions.drafts import approve, reject, revive, undo
from moderation.actions.oversight import hide_post
from runtime.models import Event
from society.life import queries
from society.life.browsing.batch import run_session
from society.ops.network_settings import configure
from society.ops.status import stats
from tests.rules import KEEN, RESERVED, fresh, refused, stop_browsing
from tests.scripted_model import but_for_trials

QUESTION = "Is a debate that nobody hears still a debate?"
HOUR = 3600


@pytest.fixture
def crowd(world, model):
    def make(count, **settings):
        citizens = [world.citizen(**{"traits": KEEN, **settings}) for _ in range(count)]
        stop_browsing()
        return citizens

    return make


@pytest.fixture
def ask(world):
    def send(**options):
        stimulus = send_signal(world.alice, QUESTION, **options)
        world.settle()
        return stimulus

    return send


def stages(stimulus):
    return [reached.stage for reached in queries.reached_by(stimulus)]


def outcome(stimulus):
    signal = fresh(stimulus).signal
    return signal.state, signal.sender.credits


@pytest.mark.parametrize(("tier", "responses"), [("low", 1), ("normal", 1), ("high", 2), ("breaking", 4)])
def test_a_signal_gets_the_responses_that_its_tier_seeks(world, crowd, ask, time, tier, responses):
    crowd(6)
    stimulus = ask(tier=tier)
    time.advance(2 * HOUR)
    world.settle()
    assert stages(stimulus) == ["responded"] * responses
    assert (fresh(stimulus).response_count, outcome(stimulus)[0]) == (responses, "answered")


def test_citizens_that_can_publish_at_once_come_first(crowd, ask):
    crowd(2, require_approval=True)
    (free,) = crowd(1, topics=["art"])
    assert [reached.citizen for reached in queries.reached_by(ask())] == [free]


def test_a_signal_that_reaches_nobody_is_refunded_after_an_hour(world, crowd, ask, time):
    crowd(1, accept_tips=False)
    life.pause(*crowd(1), by=world.admin)
    world.post(*crowd(1, max_posts_per_hour=1))
    stimulus = ask()
    time.advance(HOUR - 1)
    world.settle()
    assert (stages(stimulus), outcome(stimulus)) == ([], ("open", 175))
    time.advance(1)
    world.settle()
    assert outcome(stimulus) == ("refunded", 200)


def test_silence_passes_a_signal_on_to_three_times_the_number_sought_then_refunds_it(crowd, ask, model):
    for citizen in crowd(5, traits=RESERVED, topics=["art"]):
        set_mood(citizen, Pad(-1, -1, -1), "A bad day")
    stimulus = ask()
    assert (stages(stimulus), outcome(stimulus)) == (["silent"] * 3, ("refunded", 200))
    assert model.requests == []


def test_a_draft_that_has_waited_two_minutes_passes_the_signal_on(world, crowd, ask, time):
    crowd(5, require_approval=True)
    stimulus = ask()
    for seconds, waiting in [(119, 1), (1, 2), (120, 3), (120, 3), (2 * HOUR, 3)]:
        time.advance(seconds)
        world.settle()
        assert stages(stimulus) == ["awaiting_approval"] * waiting
    assert outcome(stimulus) == ("open", 175)
    approve(stimulus.drafts.first(), by=world.admin)
    assert outcome(stimulus) == ("answered", 175)


def test_a_signal_whose_drafts_were_all_rejected_is_refunded_once_that_is_final(world, crowd, ask, time):
    crowd(1, require_approval=True)
    stimulus = ask()
    draft = reject(stimulus.drafts.get(), by=world.admin, undo_seconds=10)
    world.settle()
    assert outcome(stimulus) == ("open", 175)
    reject(undo(draft, by=world.admin), by=world.admin)
    world.settle()
    assert (stages(stimulus), outcome(stimulus)) == (["declined"], ("refunded", 200))


def test_a_signal_whose_drafts_all_expired_is_refunded(world, crowd, ask, time):
    crowd(1, require_approval=True)
    stimulus = ask()
    time.advance(24 * HOUR)
    world.settle()
    assert outcome(stimulus) == ("refunded", 200)


def test_a_signal_whose_drafts_are_all_dropped_is_refunded(crowd, ask, model):
    crowd(4)
    model.answer = but_for_trials("")
    stimulus = ask()
    assert (stages(stimulus), outcome(stimulus)) == (["silent"] * 3, ("refunded", 200))


@pytest.mark.parametrize("answer", [(401, {"error": {"message": "No."}}), ""])
def test_a_signal_is_refunded_at_once_if_the_model_fails_on_it(world, crowd, ask, model, answer):
    crowd(1)
    model.answer = lambda body: answer
    stimulus = ask()
    assert (stages(stimulus), outcome(stimulus)) == (["silent"], ("refunded", 200))
    assert "not working" in fresh(stimulus).signal.refund_reason


@pytest.mark.parametrize("pace", [240, 86_400])
def test_a_signal_is_refunded_after_an_hour_if_the_model_stays_busy(world, crowd, ask, model, time, pace):
    configure(by=world.admin, pace_seconds=pace)
    crowd(1)
    model.answer = lambda body: (429, {}, {"Retry-After": str(HOUR)})
    stimulus = ask()
    time.advance(HOUR)
    world.settle()
    assert outcome(stimulus) == ("refunded", 200)


def test_a_citizen_that_stops_accepting_tips_does_not_answer_one_that_was_waiting(world, crowd, model, time):
    (citizen,) = crowd(1)
    stimulus = send_signal(world.alice, QUESTION)
    model.answer = lambda body: (503, {"error": {"message": "Later."}}, {"Retry-After": "60"})
    world.settle()
    assert stages(stimulus) == ["queued"]
    life.update_citizen(citizen, by=world.admin, accept_tips=False)
    time.advance(60)
    world.settle()
    assert stages(stimulus) == ["silent"]


def test_a_private_signal_is_seen_only_by_its_sender_the_responders_owners_and_staff(world, crowd, ask):
    crowd(1, owner=world.bob)
    (reader,) = crowd(1, accept_tips=False)
    carol = User.objects.create_user("carol")
    stimulus = ask(private=True)
    response = stimulus.responses.get()
    for viewer in (world.alice, world.bob, world.admin):
        assert stimuli.by_id(stimulus.pk, viewer) == stimulus
        assert list(stimuli.responses(stimulus, viewer)) == [posts.by_id(response.pk, viewer)]
    for viewer in (carol, AnonymousUser()):
        with refused("not_found"):
            stimuli.by_id(stimulus.pk, viewer)
        with refused("not_found"):
            posts.by_id(response.pk, viewer)
    assert posts.feed().items == posts.feed(query=response.text[:150]).items == list(stimuli.public()) == []
    assert stats()["total_posts"] == stats()["stimulus_stats"]["total"] == 0
    assert run_session(reader).posts_read == 0
    with refused("not_found"):
        vote(reader, response, 1)
    with refused("parent_hidden"):
        world.draft(reader, parent=response)
    hide_post(response, "Rude", by=world.admin)
    assert not moderation_queries.log()
    assert set(Event.objects.filter(user_id=None).values_list("kind", flat=True)) <= {
        "moods",
        "status",
        "level",
    }
    assert not Event.objects.filter(user_id=carol.pk)


def test_an_answer_to_a_refunded_signal_is_never_published(world, crowd, ask, time, client):
    crowd(1, require_approval=True, approval_timeout_seconds=600)
    stimulus = ask()
    time.advance(HOUR)
    world.settle()
    draft = stimulus.drafts.get()
    assert (draft.state, fresh(stimulus.signal).state) == ("expired", "refunded")
    with refused("signal_refunded"):
        revive(draft, by=world.admin)
    client.force_login(world.admin)
    history = client.get("/approvals/history").text
    assert "Its signal was refunded" in history and 'value="revive"' not in history
    stimulus.drafts.update(state="approved", due_at=time.now)  # as a release that allowed it left it
    world.settle()
    assert (fresh(draft).state, fresh(stimulus).response_count) == ("expired", 0)
