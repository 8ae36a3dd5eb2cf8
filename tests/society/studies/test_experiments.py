import csv
import json

import pytest
from bs4 import BeautifulSoup

from runtime.refusals import Refusal
from society.studies.experiments import reading, running
from tests.deployment import Deployment
from tests.scripted_model import scripted_model, varied_answer
from tests.server import command
from tests.services import redis_server

PLAN = """hours = 0.25
runs = 2
seed = 1
words = false
population.citizens = 12
debates = [{ claim = "Cities should <b>ban</b> cars." }]
events = [{ at_hours = 0.1, news = "Robots learn music" }, { at_hours = 0.1, signal = "Is it raining?" }]
[arms.control]
[arms.same]
[arms.deaf]
settings = { persuasion = 0, backfire = 0, feed_order = "bridging", first_vote_up = 0.5 }
"""


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("experiment")
    (plan := folder / "plan.toml").write_text(PLAN)
    ran = command(folder / "home", "experiment", plan, "--out", folder / "out", "--jobs", "2", "--json")
    assert ran.returncode == 0, ran.stderr
    assert not (folder / "home/world.sqlite3").exists()
    return plan, folder / "out", json.loads(ran.stdout)


def test_an_experiment_from_its_plan_to_its_report_stopped_or_not(done, tmp_path):
    plan, out, results = done
    assert results == json.loads((out / "results.json").read_text())
    assert results["arms"]["same"] == results["arms"]["control"]
    assert results["differences"]["same"]["votes"]["verdict"] == "identical"
    assert (
        results["arms"]["deaf"]["stances_moved"]["mean"]
        == 0
        < results["arms"]["same"]["stances_moved"]["mean"]
    )
    assert "first_up_score" in results["arms"]["deaf"]
    rows = list(csv.DictReader((out / "runs.csv").read_text().splitlines()))
    assert [(row["arm"], row["run"]) for row in rows[:3]] == [
        ("control", "1"),
        ("control", "2"),
        ("same", "1"),
    ]
    assert rows[0]["votes"] != rows[1]["votes"] and int(rows[0]["posts"]) > 5
    assert len(json.loads((out / "plan.json").read_text())["seeds"]["deaf"]) == 2
    page = BeautifulSoup((out / "report.html").read_text(), "html.parser")
    assert page.select("svg.interval") and page.select("polyline") and "<b>ban</b>" in page.text
    assert not page.select("script, [src], [href^=http]")

    def stop_half_way(done, words):
        if done > 0.5:
            raise KeyboardInterrupt

    experiment = reading.from_path(plan)
    with pytest.raises(KeyboardInterrupt):
        running.run(experiment, tmp_path, stop_half_way, jobs=1)
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("runs/*/*/result.json")}
    assert 0 < len(kept) < 6 and "runs are missing" in (tmp_path / "report.html").read_text()
    assert running.run(experiment, tmp_path, jobs=1) == results
    assert kept == {path: path.stat().st_mtime_ns for path in kept}
    for name in ("runs.csv", "report.html"):
        assert (tmp_path / name).read_bytes() == (out / name).read_bytes()

    for folder in (out, plan.parent):
        with pytest.raises(Refusal, match="left alone"):
            running.run(reading.read(PLAN.replace("seed = 1", "seed = 2").encode(), bytes), folder)

    world = Deployment(out / "runs/control/1")
    rows_in = world.run("export", tmp_path / "export")["rows"]
    assert rows_in["votes.jsonl"] == int(rows[0]["votes"]) < rows_in["exposures.jsonl"]
    assert json.loads((tmp_path / "export/network.jsonl").read_text())["words"] is False
    assert world.run("advance", "--hours", 0.1)["counts"]["votes"] > int(rows[0]["votes"])
    world.run("verify")

    with redis_server() as redis, Deployment(tmp_path / "far", tmp_path, REDIS_URL=redis.url) as cluster:
        cluster.worker("lab", concurrency=2)
        far = cluster.run("experiment", plan, "--out", tmp_path / "far-out", "--only", "deaf")
    assert (far["arms"]["deaf"], far["missing"]) == (results["arms"]["deaf"], 4)


def test_with_words_a_persona_file_and_a_survey_a_failed_run_is_reported_and_tried_again(tmp_path):
    (tmp_path / "people.csv").write_text("name,openness\nAda,0.9\nBen,0.1\nCy,0.5\n")
    (plan := tmp_path / "plan.toml").write_text("""hours = 0.1
runs = 1
population.file = "people.csv"
surveys = [{ at_hours = 0.1, question = "How open are you?", scale = [1, 5] }]
[arms.control]
[arms.open]
population.traits = { openness = 1 }
""")

    def answer(body, broken=False):
        told = json.dumps(body["messages"])
        if "How open" not in told:
            return varied_answer(body)
        if "uncultured" in told:
            return (401, {"error": {"message": "No."}}) if broken else "1"
        return "4"

    with scripted_model(lambda body: answer(body, broken=True)) as server:
        model = {"WUNDERLAND_LLM": "compatible:scripted", "WUNDERLAND_LLM_BASE_URL": server.url}
        words = tmp_path / "home", "experiment", plan, "--out", tmp_path / "out", "--jobs", "1", "--json"
        first = command(*words, **model)
        assert first.returncode == 1 and "control, run 1: Survey 1 stopped" in first.stderr
        assert json.loads(first.stdout)["differences"] == {"open": {}}
        server.answer = answer
        results = json.loads(command(*words, **model).stdout)
    assert results["differences"]["open"]["survey_1_1"]["mean"] == 1
    assert len((tmp_path / "out/answers.csv").read_text().splitlines()) == 7
