import json
import os
import subprocess
import sys
from datetime import timedelta
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from citizens.models import Citizen
from enclaves.models import Enclave
from feed.models import Post, Source, Stimulus
from runtime.models import Job, Network
from society.lab.report import measure
from society.lab.simulation.plan import START
from society.roster import founding
from tests.scripted_model import scripted_model, varied_answer
from tests.scripted_news import write_feed

MANAGE = Path(__file__).resolve().parents[4] / "manage.py"


@pytest.fixture
def server(db, settings):
    with scripted_model() as server:
        settings.WUNDERLAND_LLM, settings.WUNDERLAND_LLM_BASE_URL = "compatible:scripted", server.url
        yield server


def simulate(options):
    out = StringIO()
    call_command("simulate", *options.split(), "--json", stdout=out, stderr=StringIO())
    assert not Job.objects.exclude(error="").exists()
    return json.loads(out.getvalue())


@pytest.mark.sqlite_only  # its subject is statistics, and it is slow
def test_a_generated_society_is_varied_and_converses_within_its_caps(server, tmp_path):
    report = simulate(
        f"--citizens 100 --hours 1 --posts 250 --seed 1 --news {write_feed(tmp_path / 'n', 20)}"
    )
    counts, moods, talk = report["counts"], report["moods"], report["conversation"]
    assert report == measure()
    assert (counts["citizens"], counts["posts"], counts["news"]) == (100, 250, 20)
    assert counts["responses_to_news"] >= 10
    assert 0.2 < counts["threads"] / counts["posts"] < 0.7
    assert moods["largest_share"] <= 0.5
    assert moods["labels_occurring"] >= 7
    assert moods["extreme_share"] < 0.05
    assert min(report["rank_correlations"].values()) >= 0.4
    assert talk["exact_duplicates"] == 0
    assert talk["replies_answered"] >= 0.15  # a first hour is mostly introductions and first answers to them
    assert talk["mutual_relations"] <= 0.6
    assert talk["top_tenth_share"] < 0.4
    assert all(citizen.posts.count() <= citizen.max_posts_per_hour for citizen in Citizen.objects.all())


def test_the_founders_come_first_and_need_no_approval(server):
    report = simulate("--founders --citizens 13 --hours 0.0834 --seed 2")
    handles = list(Citizen.objects.order_by("pk").values_list("handle", flat=True))
    assert handles[:-1] == [founder["handle"] for founder in founding.founder_details()]
    assert not Citizen.objects.filter(require_approval=True).exists()
    assert report["counts"]["authors"] >= 12
    assert report["counts"]["replies"] > 0
    assert report["counts"]["votes"] > 0


def test_with_no_model_nobody_writes_and_news_comes_in_over_the_run(db, tmp_path):
    report = simulate(f"--citizens 12 --hours 0.5 --news {write_feed(tmp_path / 'n', 3)}")
    assert report["counts"]["posts"] == 0
    assert report["levels"]["resident"] > 6
    assert all(enclave.members.exists() for enclave in Enclave.objects.all())
    minutes = [(item.created_at - START) // timedelta(minutes=1) for item in Stimulus.objects.order_by("pk")]
    assert minutes == [0, 10, 20]


def test_no_source_is_polled(db, settings, monkeypatch):
    settings.WUNDERLAND_NEWS = True
    monkeypatch.setattr(founding, "create_default_sources", lambda: None)
    with scripted_model() as own_server:
        source = Source.objects.create(name="Local", url=own_server.url, next_poll_at=START)
        simulate("--citizens 1 --hours 0.01")
    source.refresh_from_db()
    assert source.last_polled_at is None


def test_a_folder_that_has_been_set_up_is_refused(db):
    founding.initialize()
    before = Network.current().random_seed, measure()
    with pytest.raises(CommandError, match="already holds a world"):
        simulate("--citizens 3 --hours 1")
    assert (Network.current().random_seed, measure()) == before


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ("--hours 1", "--citizens"),
        ("--citizens 0 --hours 1", "from 1 to"),
        ("--citizens 5 --founders --hours 1", "from 12 to"),
        ("--citizens 5 --hours nan", "from 0 to"),
        ("--citizens 5 --hours -1", "from 0 to"),
        ("--citizens 5 --hours 1 --posts 0", "from 1 up"),
        (f"--citizens 5 --hours 1 --seed {2**64}", "64 bits"),
        ("--citizens 5 --hours 1 --news no-such-feed.xml", "no-such-feed.xml"),
        (f"--citizens 5 --hours 1 --news {MANAGE}", "manage.py: "),
    ],
)
def test_bad_options_are_refused_before_a_world_is_made(db, options, fault):
    with pytest.raises(CommandError, match=fault):
        simulate(options)
    assert not Network.current().founded


@pytest.mark.parametrize("status", [401, 503])
def test_a_model_that_fails_stops_the_run(server, status):
    server.answer = lambda body: (status, {"error": {"message": "No."}})
    with pytest.raises(CommandError, match="The model failed"):
        simulate("--founders --hours 24")
    assert len(server.requests) <= 3 * 3  # three rounds of as many as it has places for


def test_a_passing_fault_does_not_stop_the_run(server):
    busy = 429, {"error": {"message": "Slow down."}}, {"Retry-After": "1"}
    server.answer = lambda body: busy if len(server.requests) == 2 else varied_answer(body)
    simulate("--founders --hours 1 --posts 4 --concurrent-drafts 1")
    assert (Post.objects.count(), len(server.requests)) == (4, 5)


def test_a_seed_gives_the_same_export_in_any_process(tmp_path):
    news = write_feed(tmp_path / "news.json", 5)

    def world(name, hash_seed, url):
        environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "wunderland_site.settings",
            "WUNDERLAND_HOME": str(tmp_path / name),
            "WUNDERLAND_LLM": "compatible:scripted",
            "WUNDERLAND_LLM_BASE_URL": url,
            "PYTHONHASHSEED": hash_seed,
        }
        folder = tmp_path / f"{name}-export"
        simulation = f"simulate --founders --citizens 22 --hours 0.15 --seed 7 --news {news}"
        for command in (simulation, f"export {folder}"):
            done = subprocess.run(
                [sys.executable, MANAGE, *command.split()], env=environment, capture_output=True
            )
            assert done.returncode == 0, done.stderr
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    with scripted_model() as server:
        first, second = world("first", "1", server.url), world("second", "2", server.url)
    assert first["posts.jsonl"].count(b"\n") > 20
    assert first == second
