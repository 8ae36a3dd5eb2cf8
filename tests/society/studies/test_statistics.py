from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from society.studies.experiments import reading, report, results
from society.studies.experiments.measures import MEASURES
from society.studies.experiments.reading import Run
from society.studies.experiments.statistics import critical, holm, interval, p_value

PLAN = b"hours = 1\nruns = 8\nwords = false\npopulation.citizens = 5\n[arms.a]\n[arms.b]"


@pytest.mark.parametrize(("freedom", "t"), [(1, 12.706), (2, 4.303), (5, 2.571), (10, 2.228), (999, 1.962)])
def test_critical_values_are_those_of_the_tables(freedom, t):
    assert critical(freedom) == pytest.approx(t, abs=0.001)


@given(st.lists(st.integers(-50, 50), min_size=2, max_size=12).filter(lambda each: len(set(each)) > 1))
def test_an_interval_leaves_out_zero_just_when_p_is_small(values):
    found = interval(values)
    assert (found["low"] > 0 or found["high"] < 0) == (p_value(values) < 0.05)


def test_holm_steps_down():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def trial(rng, effect=0.0):
    experiment = reading.read(PLAN, bytes)
    finished = {
        run: {"labels": {}, "measures": {name: rng.gauss(0, 1) for name in MEASURES}}
        for run in experiment.runs
    }
    for run, each in finished.items():
        each["measures"]["votes"] += effect * (run.arm == "b")
    return experiment, finished


def test_among_many_measures_chance_is_seldom_a_finding():
    rng = Random(1)
    found = [results.summarise(*trial(rng), {})["differences"]["b"].values() for _ in range(200)]
    covering = [each["low"] <= 0 <= each["high"] for one in found for each in one]
    assert 0.94 < sum(covering) / len(covering) < 0.96
    assert sum(any(each["verdict"] == "differs" for each in one) for one in found) <= 16


def test_a_planted_effect_is_put_in_words_and_a_failed_run_takes_its_pair_out():
    experiment, finished = trial(Random(1), effect=6)
    del finished[Run("b", 3)]
    summary = results.summarise(experiment, finished, {Run("b", 3): "It broke."})
    assert report.in_words(summary, "b")[0].startswith("votes is higher by")
    assert (summary["arms"]["a"]["votes"]["runs"], summary["differences"]["b"]["votes"]["runs"]) == (8, 7)
    assert (summary["failed"], summary["missing"]) == ([{"arm": "b", "run": 3, "error": "It broke."}], 1)
