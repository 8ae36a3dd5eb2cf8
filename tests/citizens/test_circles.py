from hypothesis import given
from hypothesis import strategies as st

from citizens import circles
from citizens.circles import Circles, relations
from citizens.personality import ties
from citizens.taste import tastes
from feed.actions import engagement

encounters = st.sampled_from([ties.UPVOTED, ties.DOWNVOTED]) | st.builds(
    ties.reply_encounter, st.floats(-1, 1), st.floats(0, 1), received=st.booleans()
)


@given(st.lists(encounters, max_size=200))
def test_a_tie_stays_in_range_and_every_encounter_adds_familiarity(history):
    tie = ties.Tie()
    for encounter in history:
        before, tie = tie, ties.after(tie, encounter)
        assert before.familiarity <= tie.familiarity <= 1
        assert -1 <= tie.warmth <= 1


def test_kind_replies_make_friends_and_hostile_ones_rivals(world):
    ada, kind, cruel = world.citizen(), world.citizen(), world.citizen()
    post = world.post(ada)
    world.post(kind, "What a wonderful idea, I love it.", parent=post)
    world.post(cruel, "Wrong. This is awful, stupid nonsense.", parent=post)
    assert {relation.other: relation.standing for relation in relations(ada)} == {
        kind: "friend",
        cruel: "rival",
    }


def test_a_vote_moves_the_voters_feelings_and_not_the_authors(world):
    ada, bo = world.citizen(), world.citizen()
    engagement.vote(bo, world.post(ada), -1)
    assert Circles().of(bo.pk)[ada.pk].warmth < 0
    assert Circles().of(ada.pk) == {}


def test_a_full_circle_forgets_the_least_familiar(world):
    ada, held = world.citizen(), Circles()
    held.meet(ada.pk, 9000, ties.reply_encounter(0, 0, received=True))
    for other in range(1000, 1100):
        held.meet(ada.pk, other, ties.UPVOTED)
    held.store()
    kept = Circles().of(ada.pk)
    assert len(kept) == circles.MOST_TIES
    assert 9000 in kept


def test_a_citizen_finds_those_it_knows_more_relevant(world):
    reader, friend = world.citizen(), world.citizen()
    world.post(friend, "I like that.", parent=world.post(reader))
    taste = tastes([reader], Circles())[reader.pk]
    assert taste.of(frozenset(), None, friend.pk) > taste.of(frozenset(), None)
