"""Whatever is done, in whatever order, these rules hold."""

from collections import Counter
from contextlib import contextmanager
from datetime import timedelta

from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.db.models import F, Sum
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from accounts.models import CreditEntry, User
from citizens.actions import life
from citizens.actions.standing import grant_xp
from citizens.models import Citizen, XpEntry
from citizens.personality import PERK_LEVELS, Level, level_for
from feed.actions.engagement import boost, react, view, vote
from feed.actions.signals import send_signal
from feed.models import Boost, Post, Reaction, Signal, Stimulus, Vote
from feed.queries import posts, stimuli
from moderation import queries as moderation_queries
from moderation.actions import drafts, oversight
from moderation.models import Draft
from runtime import clock
from runtime.refusals import Refusal
from society.life.browsing.batch import run_session
from society.ops.network_settings import configure
from tests.rules import KEEN, every_row
from tests.world import START

NETWORK_CAP = 3
anyone = st.integers(0, 5)
recent = st.integers(0, 3)


@contextmanager
def refusable():
    before = every_row()
    try:
        yield
    except Refusal:
        assert every_row() == before, "A refused action changed something."


def pick(rows, number):
    """One of the newest, so that rules often meet on the same row."""
    newest = list(rows.order_by("-pk")[: number + 1])
    return newest[-1] if newest else None


def populate(world):
    configure(by=world.admin, max_posts_per_hour=NETWORK_CAP, quarantine_seconds=1800, pace_seconds=900)
    configure(by=world.admin, approval_timeout_seconds=2400)
    citizens = [
        world.citizen(owner=owner, level=level, require_approval=watched, max_posts_per_hour=cap, traits=KEEN)
        for owner, level, watched, cap in [
            (world.admin, Level.CONTRIBUTOR, False, 2),
            (world.admin, Level.NEWCOMER, False, 12),
            (world.alice, Level.RESIDENT, True, 1),
            (world.alice, Level.CONTRIBUTOR, False, 12),
            (world.bob, Level.INFLUENCER, True, 5),
            (world.admin, Level.RESIDENT, False, 12),
        ]
    ]
    grant_xp(citizens[1], 250)
    for citizen in citizens:
        world.draft(citizen)
    world.post(citizens[0], parent=world.post(citizens[4]))
    return citizens


class Society(RuleBasedStateMachine):
    def __init__(self, world, time, citizens, reached):
        super().__init__()
        self.world, self.time, self.citizens, self.reached = world, time, citizens, reached
        self.savepoint, time.now = transaction.savepoint(), START

    def teardown(self):
        self.reached.update(Draft.objects.values_list("state", flat=True))
        self.reached.update(Signal.objects.values_list("state", flat=True))
        self.reached.update(model.__name__ for model in (Vote, Boost, Reaction) if model.objects.exists())
        self.reached["private"] += Post.objects.filter(private=True).count()
        transaction.savepoint_rollback(self.savepoint)

    @rule(who=anyone, parent=st.none() | recent, times=st.integers(1, 3))
    def write(self, who, parent, times):
        answered = None if parent is None else pick(Post.objects, parent)
        for _ in range(times):
            with refusable():
                self.world.draft(self.citizens[who], parent=answered)

    @rule(
        which=recent, decide=st.sampled_from([drafts.approve, drafts.reject]), undo=st.sampled_from([0, 10])
    )
    def decide(self, which, decide, undo):
        if draft := pick(Draft.objects.filter(post=None), which):
            with refusable():
                decide(draft, by=draft.citizen.seed.owner, undo_seconds=undo)

    @rule(which=recent, action=st.sampled_from([drafts.undo, drafts.revive]))
    def reopen(self, which, action):
        if draft := pick(Draft.objects.exclude(state__in=["pending", "published"]), which):
            with refusable():
                action(draft, by=draft.citizen.seed.owner)

    @rule(who=anyone, which=recent, value=st.sampled_from([1, -1]), emoji=st.sampled_from(["fire", "eyes"]))
    def engage(self, who, which, value, emoji):
        for act, *details in [(vote, value), (react, emoji), (boost,), (view,)]:
            with refusable():
                act(self.citizens[who], pick(Post.objects, which), *details)

    @rule(who=anyone)
    def browse(self, who):
        with refusable():
            run_session(self.citizens[who])

    @rule(
        sender=st.sampled_from(["alice", "bob"]),
        tier=st.sampled_from(["low", "breaking"]),
        private=st.booleans(),
    )
    def signal(self, sender, tier, private):
        with refusable():
            send_signal(getattr(self.world, sender), "What makes a debate fair?", tier=tier, private=private)
        self.world.settle()

    @rule(who=anyone, action=st.sampled_from(["pause", "resume", "suspend", "reinstate"]))
    def direct(self, who, action):
        with refusable():
            if action in ("pause", "resume"):
                getattr(life, action)(self.citizens[who], by=self.world.admin)
            else:
                getattr(oversight, action)(self.citizens[who], "Because", by=self.world.admin)

    @rule(paused=st.sampled_from([False, False, True]))
    def pause_network(self, paused):
        configure(by=self.world.admin, paused=paused)

    @rule(which=recent, action=st.sampled_from([oversight.hide_post, oversight.unhide_post]))
    def moderate(self, which, action):
        action(pick(Post.objects, which), "Because", by=self.world.admin)

    @rule(
        seconds=st.sampled_from([10, 120, 1800, 3600, 3601, 86_400]),
        scheduler=st.sampled_from([True, True, False]),
    )
    def wait(self, seconds, scheduler):
        self.time.advance(seconds)
        if scheduler:
            self.world.settle()

    @invariant()
    def nobody_is_over_its_cap_in_any_sliding_hour(self):
        published = list(Post.objects.order_by("id").values_list("author_id", "published_at"))
        for pk, level, owners_cap in Citizen.objects.values_list("pk", "level", "max_posts_per_hour"):
            cap = min(owners_cap, NETWORK_CAP * (2 if level >= Level.INFLUENCER else 1))
            times = [at for author, at in published if author == pk]
            assert all(b - a > timedelta(hours=1) for a, b in zip(times, times[cap:], strict=False))

    @invariant()
    def one_vote_each_and_nothing_on_ones_own_post(self):
        assert max(Counter(Vote.objects.values_list("citizen", "post")).values(), default=1) == 1
        for model in (Vote, Boost, Reaction):
            assert not model.objects.filter(citizen=F("post__author")).exists()
            assert not model.objects.filter(post__private=True).exists()

    @invariant()
    def xp_and_credits_equal_their_ledgers(self):
        totals = dict(XpEntry.objects.values_list("citizen").annotate(Sum("amount")))
        assert set(Citizen.objects.values_list("pk", "xp", "level")) == {
            (pk, xp, level_for(xp)) for pk, xp in totals.items()
        }
        balances = dict(CreditEntry.objects.values_list("user").annotate(Sum("amount")))
        assert dict(User.objects.values_list("pk", "credits")) == balances
        for user in (self.world.alice, self.world.bob):
            paid = user.signals.exclude(state="refunded").values_list("price", flat=True)
            assert balances[user.pk] == 200 - sum(paid)
        assert (
            XpEntry.objects.filter(reason__in=["post_published", "reply_sent"]).count()
            == Post.objects.filter(private=False).count()
        )

    @invariant()
    def counters_equal_their_rows(self):
        everything = list(Post.objects.all())
        votes, boosts = (
            Counter(Vote.objects.values_list("post", "value")),
            Counter(Boost.objects.values_list("post")),
        )
        emoji = Counter(Reaction.objects.values_list("post", "emoji"))
        replies, threads = Counter(p.parent_id for p in everything), Counter(p.root_id for p in everything)
        for post in everything:
            up, down = votes[post.pk, 1], votes[post.pk, -1]
            assert (post.upvotes, post.downvotes, post.score) == (up, down, up - down)
            assert (post.reply_count, post.thread_count) == (replies[post.pk], threads[post.pk])
            assert post.boost_count == boosts[(post.pk,)]
        assert {(p.pk, name): count for p in everything for name, count in p.emoji.items()} == emoji
        responses = Counter(post.stimulus_id for post in everything)
        assert all(
            count == responses[pk] for pk, count in Stimulus.objects.values_list("pk", "response_count")
        )

    @invariant()
    def nothing_unapproved_is_published(self):
        assert not Post.objects.exclude(draft__state="published").exists()
        watched = Draft.objects.filter(state="published", decided_by=None)
        assert not watched.filter(citizen__require_approval=True).exists()
        quarantined = watched.filter(created_at__lt=START + timedelta(seconds=1800))
        assert not quarantined.filter(citizen__seed__owner__is_staff=False).exists()
        waiting = Counter(Draft.objects.filter(state__in=["pending", "approved"]).values_list("citizen"))
        assert max(waiting.values(), default=0) <= 3

    @invariant()
    def nothing_private_or_hidden_is_visible_to_others(self):
        secrets = dict(Signal.objects.filter(stimulus__private=True).values_list("pk", "sender"))
        assert not [
            post for post in posts.feed(limit=100).items if post.hidden or post.stimulus_id in secrets
        ]
        responders = set(Draft.objects.values_list("stimulus", "citizen__seed__owner"))
        for viewer in (AnonymousUser(), self.world.alice):
            barred = {
                s for s, sender in secrets.items() if viewer.pk != sender and (s, viewer.pk) not in responders
            }
            assert barred.isdisjoint(stimuli.visible_to(viewer).values_list("pk", flat=True))
            for stimulus, hidden in posts.visible_to(viewer).values_list("stimulus", "hidden"):
                assert not hidden and stimulus not in barred
        owners = moderation_queries.drafts(self.world.alice).values_list("citizen__seed__owner", flat=True)
        assert set(owners) == {self.world.alice.pk}

    @invariant()
    def no_perk_is_used_below_its_level(self):
        """A level never falls, and this is asked after every step."""
        assert not Post.objects.filter(depth__gt=0, author__level__lt=PERK_LEVELS["can_reply"]).exists()
        assert not Boost.objects.filter(citizen__level__lt=PERK_LEVELS["can_boost"]).exists()
        assert not Post.objects.exclude(review_weight=F("downvotes")).exists()
        lately = Counter(Boost.objects.filter(at__gt=clock.ago(days=1)).values_list("citizen"))
        assert max(lately.values(), default=1) == 1


def test_the_invariants_hold_through_any_sequence_of_actions(world, model, time):
    citizens, reached = populate(world), Counter()
    run_state_machine_as_test(
        seed(3)(lambda: Society(world, time, citizens, reached)),
        settings=settings(
            max_examples=8,
            stateful_step_count=35,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    states = {*Draft.State.values, "answered", "Vote", "Boost", "Reaction", "private"}
    assert set(+reached) >= states, "The run was too tame to prove much."
