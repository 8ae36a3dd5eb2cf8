from pathlib import Path

import pytest

from runtime.refusals import Refusal
from society.studies.experiments import reading
from society.studies.experiments.reading import Run

PLAN = """hours = 1
runs = 2
words = false
[population]
citizens = 5
[[debates]]
claim = "Cafés should close early."
[arms.control]
[arms.other]
"""


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "plan.toml").write_bytes(text.encode(encoding))
    return reading.from_path(path)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (PLAN.replace("hours", "huors"), "no key “huors”; the nearest is hours"),
        (PLAN.replace("hours = 1", ""), "hours: this is missing"),
        (PLAN.replace("hours = 1", "hours = nan"), "hours: give a finite number"),
        (PLAN.replace("runs = 2", "runs = 0"), "runs: give greater than or equal to 1, not 0"),
        (PLAN.replace("runs = 2", 'runs = "two"'), "runs: give a valid integer, not 'two'"),
        (PLAN.replace("words = false", ""), "WUNDERLAND_LLM is none"),
        (PLAN.replace("citizens = 5", ""), "population: give citizens or file"),
        (
            PLAN.replace("citizens = 5", 'file = "peple.csv"'),
            "no file “peple.csv”; the nearest is people.csv",
        ),
        (PLAN.replace("citizens = 5", 'file = "empty.txt"'), "population.file: "),
        ('measures = ["polarization"]\n' + PLAN, "the nearest is polarisation"),
        (PLAN + 'settings = { feed_ordr = "new" }', "arms.other.settings: there is no setting “feed_ordr”"),
        (
            PLAN + 'settings = { feed_order = "nwe" }',
            "feed_order: there is no choice “nwe”; the nearest is new",
        ),
        (PLAN + "settings = { pace_seconds = 1.5 }", "pace_seconds: give a whole number"),
        (PLAN + "settings = { score_sway = 2 }", "score_sway: Ensure this value is less than or equal to 1"),
        (PLAN + 'settings = { scores_visible = "no" }', "scores_visible: give true or false"),
        (PLAN + "population.traits = { openess = 1 }", "the nearest is openness"),
        (PLAN + "population.traits = { openness = [1, 0] }", "give one number, or a range"),
        (PLAN + 'events = [{ at_hours = 2, news = "Late" }]', "arms.other.events: at_hours is 2"),
        (PLAN + "events = [{ at_hours = 0 }]", "arms.other.events[1]: give one of news, signal and settings"),
        (PLAN + 'debates = [{ claim = "cafés should close early." }]', "all different"),
        (PLAN + 'debates = [{ claim = "A", leanings = { open = 1 } }]', "the nearest is openness"),
        (PLAN + '[[surveys]]\nat_hours = 0\nquestion = "Why?"', "need words = true"),
        (PLAN + '[arms."../out"]', "cannot name an arm"),
        (PLAN + "[arms", "it is not TOML"),
        ("a = " + "[" * 5000, "it is not TOML"),
    ],
)
def test_a_bad_plan_is_refused_by_name(tmp_path, text, said):
    (tmp_path / "people.csv").write_text("name\nAda")
    (tmp_path / "empty.txt").touch()
    with pytest.raises(Refusal) as refused:
        read(tmp_path, text)
    assert said in refused.value.message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "windows-1252"])
def test_how_a_plan_was_saved_does_not_make_it_another(tmp_path, encoding):
    saved = read(tmp_path, f"# A comment\n\n{PLAN}".replace("\n", "\r\n"), encoding)
    assert saved.fingerprint == read(tmp_path, PLAN).fingerprint
    assert saved.fingerprint != read(tmp_path, f"seed = 2\n{PLAN}").fingerprint


@pytest.mark.parametrize("paired", [True, False])
def test_only_paired_arms_share_seeds(tmp_path, paired):
    experiment = read(tmp_path, f"paired = {str(paired).lower()}\n{PLAN}")
    assert len({experiment.order(run)["seed"] for run in experiment.runs}) == (2 if paired else 4)


def test_an_arm_adds_to_the_plan(tmp_path):
    own = "settings = { persuasion = 0 }\npopulation.traits = { openness = 1 }"
    experiment = read(tmp_path, f"settings = {{ persuasion = 1, backfire = 0 }}\n{PLAN}{own}")
    trial = experiment.order(Run("other", 1))["trial"]
    assert trial["settings"] == {"persuasion": 0, "backfire": 0}
    assert (trial["population"]["citizens"], trial["population"]["traits"]) == (5, {"openness": 1})


def test_the_examples_are_valid_plans():
    examples = list(Path(__file__).parents[3].glob("examples/*.toml"))
    assert len(examples) >= 3 and all(len(reading.from_path(each).plan.arms) > 1 for each in examples)
