import json
from datetime import UTC, datetime

from django.contrib.sessions.models import Session as SignIn
from django.db import OperationalError, connection
from prometheus_client.parser import text_string_to_metric_families

from accounts.tokens import create_token
from citizens.models import MoodChange
from feed.actions.signals import send_signal
from runtime import clock, jobs, leases
from runtime.models import Event, Job
from society.life.browsing.batch import run_session
from society.models import Session
from tests.rules import fresh, stop_browsing
from tests.server import command


def test_metrics_describe_the_world(world, client, time):
    world.draft(world.citizen(require_approval=True))
    time.advance(90)
    page = client.get("/metrics", headers={"Authorization": f"Bearer {create_token(world.admin)}"})
    samples = [sample for family in text_string_to_metric_families(page.text) for sample in family.samples]
    found = {
        (sample.name.removeprefix("wunderland_"), *sample.labels.values()): sample.value for sample in samples
    }
    assert (found["drafts", "pending"], found["citizens", "active"], found["scheduler_up",]) == (1, 1, 0)
    assert found["job_lag_seconds", "default"] == 90


def test_history_is_removed_when_it_is_old_and_posts_stay(world, time):
    post = world.post(world.citizen())
    run_session(world.citizen())
    stop_browsing()
    world.settle()
    SignIn.objects.create(session_key="old", expire_date=datetime(2020, 1, 1, tzinfo=UTC))
    assert all(model.objects.exists() for model in (Session, MoodChange))
    time.advance(8 * 86_400)
    world.settle()
    assert not any(model.objects.exists() for model in (Session, MoodChange, SignIn))
    assert (Event.objects.count(), Job.objects.filter(due_at__lt=clock.now()).count(), fresh(post)) == (
        1,
        0,
        post,
    )


def test_a_signal_and_the_tidying_survive_jobs_that_were_given_up(world, model, time):
    signal = send_signal(world.alice, "Anyone?").signal
    jobs.unfinished().update(state=Job.State.FAILED)
    for _ in range(2):
        time.advance(3700)
        world.settle()
    assert fresh(signal).state == "refunded"


def test_a_kept_lease_is_short_and_is_renewed_until_the_jobs_own_time_is_up(db, time, monkeypatch):
    monkeypatch.setattr(leases, "_keepers", {leases.os.getpid()})
    taken_over = []

    def slow():
        for _ in range(4):
            time.advance(leases.SHORT_SECONDS - 1)
            leases.renew()
            taken_over.append(jobs.due().exists())
        return lambda: None

    monkeypatch.setattr(jobs, "handlers", {})
    jobs.slow("test.slow", queue="model", lease_seconds=60)(slow).enqueue()
    jobs.run_next()
    assert taken_over == [False, False, False, True]
    assert leases.first_end(600) == clock.after(seconds=leases.SHORT_SECONDS)


def test_benchmark_browse_counts_what_was_stored_and_leaves_the_data_folder_alone(tmp_path):
    result = json.loads(
        command(tmp_path, "benchmark", "browse", "--citizens", "30", "--posts", "99", "--json").stdout
    )
    assert result["actions"] == result["votes"] + result["boosts"] + result["emoji"] > 30
    assert result["sessions"] == 30 and result["mood_changes"] >= 30 and result["xp_entries"] > 0
    assert not list(tmp_path.glob("*.sqlite3"))


def test_without_its_database_the_site_says_so(world, client, api):
    def fail(*_):
        raise OperationalError("database or disk is full")

    with connection.execute_wrapper(fail):
        assert [client.get(page).status_code for page in ("/world", "/healthz")] == [503, 503]
        api().get("posts", refused=(503, "database_unavailable"))
