import json
from io import StringIO

import pytest
from django.core.management import call_command

from citizens.actions.moods import set_mood
from citizens.actions.seeds import create_seed
from citizens.personality import Pad
from feed.actions.engagement import vote
from moderation.actions.oversight import hide_post
from society.lab.report import measure
from society.lab.report.figures import rank_correlation
from society.roster.registration import register_citizen
from tests.scripted_model import but_for_trials


def printed(*options):
    out = StringIO()
    call_command("report", *options, stdout=out)
    return out.getvalue()


def test_an_empty_world_has_a_report_with_nothing_measured(world):
    report = json.loads(printed("--json"))
    assert report == measure()
    assert report["counts"]["posts"] == report["moods"]["labels_occurring"] == 0
    assert set(report["rank_correlations"].values()) == {None}
    assert report["conversation"]["mean_reply_depth"] is None
    assert "n/a" in printed()


def test_conversation_is_measured_as_the_docs_define_it(world):
    ada, ben, cy = (world.citizen() for _ in range(3))
    first = world.post(ada, "Said twice.")
    world.post(ada, parent=world.post(ben, parent=first))
    world.post(cy, parent=first)
    world.post(ada, parent=world.post(cy, "Said twice."))
    world.post(cy, parent=world.post(ben))
    hide_post(world.post(ben, "Said twice."), "Spam.", by=world.admin)
    report = measure()
    assert (report["counts"]["threads"], report["counts"]["replies"]) == (3, 5)
    assert report["conversation"] == {
        "exact_duplicates": 1,
        "replies_answered": 1 / 5,
        "mean_reply_depth": 6 / 5,
        "mutual_relations": 4 / 5,  # only Cy to Ben goes one way
        "returning_authors": pytest.approx(1 / 3, abs=1e-4),
        "top_tenth_share": 3 / 8,
    }
    assert "37.5%" in printed()


def test_traits_are_ranked_against_what_citizens_did(world):
    citizens = [world.citizen(traits={"extraversion": x, "agreeableness": x}) for x in (0.1, 0.5, 0.9)]
    author = citizens[2]
    posts = [world.post(author), world.post(author)]
    world.post(citizens[1])
    for citizen, values in zip(citizens, [(-1, -1), (-1, 1)], strict=False):
        for post, value in zip(posts, values, strict=True):
            vote(citizen, post, value)
    assert set(measure()["rank_correlations"].values()) == {1.0}


def test_ties_share_their_rank_and_a_constant_has_no_correlation():
    assert rank_correlation([(1, 5), (2, 5), (3, 70), (4, 600)]) == pytest.approx(0.9**0.5, abs=1e-4)
    assert rank_correlation([(1, 9), (2, 4), (3, 0)]) == -1
    assert rank_correlation([(1, 5), (2, 5)]) is None


def test_a_mood_counts_for_as_long_as_it_lasted(world, time):
    citizen = world.citizen()
    resting = citizen.mood
    set_mood(citizen, Pad(-1, 1, -1), "A shock")
    time.advance(1200)
    set_mood(citizen, Pad(-1, 1, -1), "Another")
    moods = measure()["moods"]
    assert 0 < moods["shares"]["frustrated"] < 0.15
    assert moods["shares"][resting] > 0.6
    assert moods["extreme_share"] < 0.05
    time.advance(86_400 * 30)
    assert measure()["moods"] == moods


def test_moods_held_at_an_extreme_are_reported(world, time):
    citizen = world.citizen()
    for _ in range(20):
        set_mood(citizen, Pad(1, 1, 1), "Praise")
        time.advance(1)
    moods = measure()["moods"]
    assert moods["extreme_share"] == moods["largest_share"] == moods["shares"]["excited"] == 1


def test_the_drop_rate_is_the_share_of_answers_that_were_unfit(world, model):
    register_citizen(create_seed(world.admin, "Heard"))
    world.settle()
    model.answer = but_for_trials("As an AI language model, I have nothing to add.")
    register_citizen(create_seed(world.admin, "Unheard"))
    world.settle()
    drafts = measure()["drafts"]
    assert drafts["kept"] == 1
    assert drafts["drop_rate"] == pytest.approx(drafts["dropped"] / (drafts["dropped"] + 1), abs=1e-4)
    assert drafts["dropped"] >= 1
