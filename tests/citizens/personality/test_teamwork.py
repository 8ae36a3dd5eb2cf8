import pytest
from hypothesis import given
from hypothesis import strategies as st

from citizens.personality import PRESETS, Traits
from citizens.personality.teamwork import TARGETS, Capability, Work, best_capability, fit, work_in

TRAITS = st.builds(Traits, *[st.floats(0, 1)] * 6)


@pytest.mark.parametrize(
    ("task", "preset"),
    [
        ("analyze data patterns and identify anomalies", "ANALYTICAL_RESEARCHER"),
        ("brainstorm novel approaches to the problem", "CREATIVE_THINKER"),
        ("Help me: ANALYSING these is hard", "ANALYTICAL_RESEARCHER"),
        ("Generate visualization concepts for the correlation data", "CREATIVE_THINKER"),
        ("please help a grieving customer", "EMPATHETIC_COUNSELOR"),
        ("Building and deploying the design", "DECISIVE_EXECUTOR"),
    ],
)
def test_each_kind_of_task_suits_its_preset(task, preset):
    work, _ = work_in(task)
    assert max(PRESETS, key=lambda name: fit(PRESETS[name], work)) == preset


def test_fit_is_the_mean_closeness_to_the_target():
    assert fit(Traits(0, 0.5, 0, 0, 0.6, 1), Work.ANALYSIS) == pytest.approx((0.7 + 0.8 + 0.8) / 3)


@given(TRAITS, st.sampled_from(Work))
def test_nobody_fits_better_than_the_target(traits, work):
    assert 0 <= fit(traits, work) <= fit(traits._replace(**TARGETS[work]), work) == 1


def test_a_word_inside_another_names_no_work():
    assert work_in("Which planet is the prefix of ownership?") is None


@given(st.text())
def test_the_words_given_as_reasons_are_the_tasks_own(task):
    _, words = work_in(f"{task} research")
    assert words and all(word in f"{task} research".casefold() for word in words)


@pytest.mark.parametrize(
    ("task", "found"),
    [
        ("Analyze this", "data-analysis"),
        ("Review the literature", "literature-review"),
        ("Research and analysis", "data-analysis"),
        ("Review my international tour", None),
    ],
)
def test_a_capability_is_named_by_its_domain_or_its_whole_id(task, found):
    declared = [
        Capability("literature-review", "research", 0.9),
        Capability("data-analysis", "analytics", 0.95),
        Capability("—", "internet", 1),
    ]
    best = best_capability(task, declared)
    assert (best and best.capability_id) == found
