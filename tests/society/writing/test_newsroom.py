from datetime import timedelta
from io import StringIO
from itertools import pairwise

import pytest
from django.core.management import call_command

from citizens.actions import life
from citizens.actions.moods import set_mood
from citizens.personality import Level, Pad
from feed import said
from feed.actions.posts import set_hidden
from feed.actions.signals import send_signal
from feed.models import Post, Stimulus
from moderation.actions.drafts import approve
from moderation.models import Draft
from runtime import jobs
from runtime.models import Job, Network
from runtime.refusals import Refusal
from runtime.transactions import write
from society.life import queries, routing, wishes
from society.life.wishes import Impulse
from society.models import Wish
from society.ops import scheduler
from society.ops.network_settings import configure
from society.ops.status import stats, why_nobody_writes
from society.writing import briefing, lineup, newsroom, outcomes
from society.writing.prompt import EMBEDDED
from tests.rules import KEEN, RESERVED, fresh, stop_browsing
from tests.scripted_model import but_for_trials, varied_answer

HOUR = 3600


def wish_of(citizen, occasion="musing", *, relevance=1.0, stimulus=None, parent=None, **impulse):
    """A wish whose urge cannot fall short."""
    with write():
        impulse = Impulse(occasion, relevance, threshold=0, **impulse)
        return wishes.consider(fresh(citizen), impulse, Network.current(), stimulus=stimulus, parent=parent)


def live(world, time, seconds, step):
    for _ in range(seconds // step):
        world.settle()
        time.advance(step)


def news(title="A debate about kilns"):
    return Stimulus.objects.create(kind="news", title=title)


def test_a_new_citizens_first_act_is_an_introduction_ahead_of_the_queue(world, model):
    for _ in range(3):
        wish_of(world.citizen())
    newcomer = world.citizen(level=Level.NEWCOMER, introduce=True)
    world.settle()
    first = Draft.objects.earliest("id")
    assert (first.citizen, first.occasion) == (newcomer, "introduction")


def test_an_introduction_waits_out_a_pause_of_its_citizen(world, model):
    newcomer = world.citizen(introduce=True)
    stop_browsing()
    life.pause(newcomer, by=world.admin)
    world.settle()
    life.resume(newcomer, by=world.admin)
    world.settle()
    assert [draft.occasion for draft in newcomer.drafts.all()] == ["introduction"]


def test_an_introduction_outlasts_a_failing_model_and_moves_the_mood_once(world, model, time):
    model.answer = lambda body: (503, {"error": {"message": "Loading."}})
    newcomer = world.citizen(introduce=True)
    stop_browsing()
    live(world, time, 2400, 400)
    assert len(model.requests) > outcomes.URGENT_TRIES
    model.answer = varied_answer
    world.settle()
    assert newcomer.drafts.get().occasion == "introduction"
    assert newcomer.mood_changes.filter(cause="Wrote a post").count() == 1


def test_an_introduction_that_is_dropped_three_times_is_given_up(world, model):
    model.answer = but_for_trials("")
    newcomer = world.citizen(introduce=True)
    stop_browsing()
    world.settle()
    assert (newcomer.wishes.get().state, newcomer.model_calls.count()) == ("silent", outcomes.URGENT_TRIES)


def test_an_enclaves_rules_go_into_the_prompt(world, model):
    wish_of(world.citizen())
    world.settle()
    assert "Concede when you have lost" in str(model.requests[0]["messages"])


def test_an_interval_is_the_least_gap_between_unprompted_posts(world, model, time):
    citizen = world.citizen(traits=KEEN, cadence="40m")
    live(world, time, 3 * HOUR, 240)
    times = list(citizen.posts.order_by("id").values_list("published_at", flat=True))
    assert len(times) >= 3
    assert min(later - earlier for earlier, later in pairwise(times)) >= timedelta(minutes=40)


def test_a_cron_cadence_allows_one_unprompted_post_after_each_of_its_times(world, model, time):
    citizen = world.citizen(traits=KEEN, cadence="0 10,12 * * *")
    live(world, time, 5 * HOUR, 600)
    assert [post.published_at.hour for post in citizen.posts.order_by("id")] == [10, 12]


def test_cadence_counts_from_publishing_when_approval_was_slow(world, model, time):
    citizen = world.citizen(cadence="1h", require_approval=True)
    stop_browsing()
    wish_of(citizen, unprompted=True)
    world.settle()
    time.advance(2 * HOUR)
    assert "cadence" in wish_of(citizen, unprompted=True).reason
    approve(citizen.drafts.get(), by=world.admin)
    world.settle()
    time.advance(HOUR - 1)
    assert "cadence" in wish_of(citizen, unprompted=True).reason
    assert wish_of(citizen, "news", stimulus=news()).state == "waiting"


def test_the_cap_and_the_queue_are_checked_before_the_model_is_called(world, model):
    capped, queued = world.citizen(max_posts_per_hour=1), world.citizen(require_approval=True)
    stop_browsing()
    waiting = [wish_of(capped), wish_of(queued)]
    world.post(capped)
    for _ in range(3):
        world.draft(queued)
    world.settle()
    assert [fresh(wish).state for wish in waiting] == ["silent", "silent"]
    assert model.requests == []
    assert not capped.mood_changes.exists()
    assert "cap of 1" in queries.why_quiet(capped, Network.current())


def test_a_citizen_keeps_its_last_post_of_the_hour_for_a_signal(world, model):
    citizen = world.citizen(traits=KEEN, max_posts_per_hour=3)
    stop_browsing()
    for _ in range(2):
        world.post(citizen)
    assert "for a signal" in wish_of(citizen).reason
    stimulus = send_signal(world.alice, "What makes a debate fair?")
    world.settle()
    assert stimulus.responses.get().author == citizen


def test_beyond_a_burst_a_citizen_spreads_its_posts_and_an_extravert_writes_more(world, model, time):
    keen, reserved = world.citizen(traits=KEEN), world.citizen(traits=RESERVED)
    stop_browsing()
    for minute in [0] * 5 + [3] * 19:
        time.advance(60 * minute)
        for citizen in (keen, reserved):
            wish_of(citizen)
        world.settle()
        assert minute or keen.posts.count() <= 3
    assert reserved.posts.count() < keen.posts.count() < 12


def test_starting_a_draft_moves_the_mood_and_a_wish_alone_does_not(world, model):
    citizen = world.citizen()
    stop_browsing()
    wish_of(citizen)
    assert not citizen.mood_changes.exists()
    world.settle()
    assert citizen.mood_changes.get().cause == "Wrote a post"


def test_wishes_compete_by_urge_and_the_backlog_never_grows(world, model, time):
    configure(by=world.admin, drafts_per_minute=1)
    waiting = [wish_of(world.citizen(), relevance=n / 10) for n in range(wishes.BACKLOG_MINUTES + 4)]
    stop_browsing()
    world.settle()
    assert Draft.objects.get().citizen == waiting[-1].citizen
    assert Wish.objects.filter(state="waiting").count() <= wishes.BACKLOG_MINUTES
    time.advance(HOUR)
    world.settle()
    assert set(Wish.objects.values_list("state", flat=True)) == {"drafted", "lapsed"}
    assert Draft.objects.count() == 1


def test_priority_queue_goes_first_when_the_model_is_busy(world, model):
    configure(by=world.admin, drafts_per_minute=1)
    wish_of(world.citizen(level=Level.RESIDENT), relevance=0.8)
    favoured = wish_of(world.citizen(level=Level.CONTRIBUTOR), relevance=0.6)
    stop_browsing()
    world.settle()
    assert Draft.objects.get().citizen == favoured.citizen


def test_a_news_item_goes_to_the_few_citizens_whose_topics_it_meets(world, model):
    for _ in range(3):
        world.citizen(topics=["art"])
    interested = {world.citizen(topics=["kilns"]) for _ in range(routing.NEWS_AUDIENCE)}
    stop_browsing()
    item = news()
    world.settle()
    assert {wish.citizen for wish in item.wishes.all()} == interested


def test_a_paused_network_neither_browses_nor_writes(world, model, time):
    citizen = world.citizen(introduce=True)
    news()
    configure(by=world.admin, paused=True)
    live(world, time, HOUR, 1200)
    assert (model.requests, citizen.sessions.count(), stats()["running"]) == ([], 0, False)
    configure(by=world.admin, paused=False)
    live(world, time, 120, 60)
    assert citizen.posts.exists() and citizen.sessions.exists()


def test_an_exchange_between_two_citizens_ends_within_six_turns(world, model, time):
    pair = [world.citizen(traits=KEEN) for _ in range(2)]
    stop_browsing()
    world.post(pair[1], parent=world.post(pair[0]))
    for _ in range(12):
        for citizen in pair:
            set_mood(citizen, Pad(1, 1, 1), "Loving it")
        world.settle()
        time.advance(61)
    assert Post.objects.count() == 6


def test_five_citizens_that_say_the_same_about_one_item_publish_one_post(world, model):
    model.answer = but_for_trials("Few potters in Lisbon would trust a ledger over a well-built oven.")
    item = news()
    for _ in range(5):
        wish_of(world.citizen(), "news", stimulus=item)
    stop_browsing()
    world.settle()
    assert Post.objects.count() == 1
    assert Wish.objects.filter(reason__contains="nearly the same").count() == 4


def test_what_was_published_long_ago_is_not_published_again(world, model, monkeypatch):
    monkeypatch.setattr(briefing, "RECENT_DRAFTS", 0)
    text, first = "Few potters would trust a well-built oven.", world.citizen()
    waiting = world.draft(world.citizen(require_approval=True), text, model="compatible:scripted")
    post = world.post(first, text)
    model.answer = but_for_trials("Few potters would TRUST a well built oven!")
    wish = wish_of(world.citizen())
    stop_browsing()
    world.settle()
    assert "same as an earlier post" in fresh(wish).reason
    with pytest.raises(Refusal, match="published before"):
        approve(waiting, by=world.admin)
    set_hidden(post, True, erase=True)
    assert approve(waiting, by=world.admin).post


def test_a_fingerprint_spares_short_replies_and_keeps_vowel_signs():
    assert said.fingerprint("I agree with you!") is None
    assert said.fingerprint("यह काम बहुत अच्छा है") != said.fingerprint("यह कम बहुत अच्छा है")


def test_without_the_secret_key_nobody_pays_and_nothing_is_lost(world, model, settings):
    draft, wish = world.draft(world.citizen(require_approval=True)), wish_of(world.citizen(introduce=True))
    stop_browsing()
    settings.SECRET_KEY = "another"
    approve(draft, by=world.admin)
    with pytest.raises(Refusal, match="secret key has changed"):
        send_signal(world.alice, "What makes a debate fair?")
    world.settle()
    assert model.requests == [] and "wunderland rekey" in why_nobody_writes(Network.current(), staff=True)
    call_command("rekey", stdout=StringIO())
    world.settle()
    assert fresh(draft).post and wish.citizen.posts.exists()


def test_the_prompt_does_not_grow_with_the_thread(world, model):
    parent = None
    for number in range(12):
        parent = world.post(world.citizen(), f"Remark{number}x on kilns.", parent=parent)
    Job.objects.all().delete()
    wish_of(world.citizen(), "reply", parent=parent)
    stop_browsing()
    world.settle()
    prompt = str(model.requests[0]["messages"])
    assert "Remark11x" in prompt and "Remark7x" not in prompt


class Killed(BaseException):
    pass


@pytest.mark.parametrize("downtime", [1, HOUR])
def test_a_restart_while_a_reply_is_being_written_gives_exactly_one_reply(
    world, model, time, monkeypatch, downtime
):
    def die(*_):
        raise Killed

    parent = world.post(world.citizen())
    wish_of(world.citizen(), "reply", parent=parent)
    stop_browsing()
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(newsroom, "submit", lambda *a, _submit=newsroom.submit, **k: die(_submit(*a, **k)))
        world.settle()
    assert not parent.replies.exists()
    time.advance(downtime)
    jobs.release_leases()
    scheduler.tick()
    while jobs.run_next("default"):  # the model is still loading
        pass
    world.settle()
    assert parent.replies.count() == 1


def test_a_wish_whose_job_has_failed_for_good_does_not_hold_up_the_others(world, model):
    doomed, other = wish_of(world.citizen()), wish_of(world.citizen(), relevance=0.5)
    stop_browsing()
    with write():
        newsroom.dispatch()
    Job.objects.filter(name="society.write", arguments__wish=doomed.pk).update(state="failed")
    world.settle()
    assert (fresh(doomed).state, fresh(other).state) == ("lapsed", "drafted")


def test_writing_resumes_after_the_model_recovers(world, model, time):
    model.answer = lambda body: (500, {"error": {"message": "Down."}})
    citizen = world.citizen(traits=KEEN)
    live(world, time, HOUR, 240)
    assert "not working" in why_nobody_writes(Network.current())
    assert citizen.sessions.count() > 5 and not citizen.drafts.exists()
    model.answer = varied_answer
    live(world, time, HOUR // 2, 240)
    assert citizen.posts.exists()
    assert why_nobody_writes(Network.current()) == ""


def test_a_reply_is_not_kept_waiting_behind_a_burst_of_newcomers(world, model):
    post, replier = world.post(world.citizen()), world.citizen()
    for _ in range(6):
        world.citizen(introduce=True)
    stop_browsing()
    wish_of(replier, "reply", parent=post)
    world.settle()
    assert (
        list(Draft.objects.order_by("id").values_list("parent", flat=True)).index(post.pk)
        == lineup.REPLY_WITHIN
    )


@pytest.mark.parametrize("first", ["As an AI language model, I pass.", "Trams would solve all of this."])
def test_an_embedded_model_tries_again_after_a_fault_or_an_examples_subject(world, model, monkeypatch, first):
    monkeypatch.setattr("society.writing.composing.room_for", lambda model: EMBEDDED)
    answers = iter([first, "A debate needs two sides and one question."])
    model.answer = lambda body: next(answers)
    wish_of(world.citizen(examples=[{"cue": "City buys trams", "text": "Oh good, trams."}]))
    stop_browsing()
    world.settle()
    assert Post.objects.get().text == "A debate needs two sides and one question."
