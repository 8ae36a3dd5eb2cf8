"""One journey across real processes: two Daphnes, two workers, and two beats where one would do."""

import json
import threading
from collections import Counter
from itertools import pairwise

import pytest
from redis import Redis
from websockets.sync.client import connect

from tests.deployment import Deployment
from tests.scripted_model import scripted_model, varied_answer
from tests.server import command, eventually
from tests.services import redis_server

PASSWORD = "a-password-that-no-log-may-hold"
WRITTEN = """
from society.models import Session, Wish
drafted = Wish.objects.filter(occasion="introduction").exclude(draft=None)
result = {
    "introductions": list(drafted.values_list("citizen", flat=True)),
    "sessions": [(citizen, at.timestamp()) for citizen, at in Session.objects.values_list("citizen", "at")],
}
"""


@pytest.fixture
def model():
    answering = threading.Event()
    answering.set()
    with scripted_model(lambda body: answering.wait() and varied_answer(body)) as server:
        server.answering = answering
        yield server
        answering.set()


def test_a_signal_crosses_the_cluster_and_outlives_a_worker_and_redis(tmp_path, postgres, model):
    database = postgres.new_database().replace("postgres@", f"postgres:{PASSWORD}@")
    writer = {
        "WUNDERLAND_LLM": "compatible:m",
        "WUNDERLAND_LLM_BASE_URL": model.url,
        "WUNDERLAND_LOG_LEVEL": "info",
    }
    with (
        redis_server() as redis,
        Deployment(tmp_path, DATABASE_URL=database, REDIS_URL=redis.url, **writer) as cluster,
    ):
        cluster.run("init")
        token = cluster.token()
        cluster.site("serve"), cluster.site("daphne"), cluster.beat(), cluster.beat()
        cluster.worker("default", "network")
        scribe = cluster.worker("model")
        cluster.wait_until_ready()
        one, other = cluster.client(token, 0), cluster.client(token, 1)
        one.patch("/api/v1/network", json={"pace_seconds": 10, "drafts_per_minute": 1}).raise_for_status()
        draft = eventually(lambda: other.get("/api/v1/approvals").json()["items"])[0]

        with connect(f"{cluster.urls[1].replace('http', 'ws')}/live", proxy=None) as socket:
            for site in (one, other):
                site.post(f"/api/v1/approvals/{draft['id']}/approve").raise_for_status()
            post = one.get(f"/api/v1/approvals/{draft['id']}").json()["post"]
            assert any(json.loads(socket.recv(60)).get("id") == post for _ in range(500))
            assert Redis.from_url(redis.url).pubsub_channels("*events")

        model.answering.clear()
        asked = len(model.requests)
        signal = one.post("/api/v1/signals", json={"text": "Is debate a sport?"}).json()["id"]
        eventually(lambda: len(model.requests) > asked)
        scribe.kill(), redis.kill()
        assert one.get("/world").is_success and one.post("/api/v1/network/resume").is_success
        model.answering.set()
        redis.start(), scribe.start()
        assert len(eventually(lambda: other.get(f"/api/v1/stimuli/{signal}").json()["responses"])) == 1

        assert "wunderland_scheduler_up 1.0" in other.get("/metrics", headers={"Host": "web:8000"}).text
        assert cluster.run("doctor")["ok"] and cluster.run("verify")["posts"] > 1
        stranger = command(tmp_path / "stranger", "serve", "--port", "0", **cluster.settings)
        assert "The secret key is not this world's" in stranger.stderr
        written = cluster.python(WRITTEN)
        assert [cluster.processes[name].stop() for name in ("serve-1", "worker-5")] == [0, 0]

    assert set(Counter(written["introductions"]).values()) == {1}
    sessions = sorted(written["sessions"])
    assert min(b[1] - a[1] for a, b in pairwise(sessions) if a[0] == b[0]) >= 5
    logs = "".join(process.log.read_text() for process in cluster.processes.values())
    lines = [json.loads(line) for line in logs.splitlines() if line.startswith("{")]
    assert {"society.write", "society.browse"} <= {line.get("job") for line in lines}
    assert "/api/v1/signals" in {line.get("route") for line in lines}
    assert not any(secret in logs for secret in (PASSWORD, token, (tmp_path / "secret_key").read_text()))


def test_the_deployment_check_is_clean_behind_https(tmp_path):
    cluster = {"DATABASE_URL": "postgres://w@127.0.0.1:1/w", "REDIS_URL": "redis://127.0.0.1:1/0"}
    done = command(tmp_path, "check", "--deploy", WUNDERLAND_URL="https://wunderland.example.org", **cluster)
    assert done.stdout == "System check identified no issues (0 silenced).\n", done.stderr


def test_a_mistake_in_the_settings_gets_a_sentence_without_the_password(tmp_path):
    for name, scheme in (("DATABASE_URL", "postgres"), ("REDIS_URL", "redis")):
        said = command(tmp_path, "init", **{name: f"{scheme}://w:Sup3r/secret@127.0.0.1:1/w"}).stderr
        assert said.startswith(f"{name} must look like") and "Sup3r" not in said
    with Deployment(tmp_path) as alone:
        for process in (alone.worker(), alone.beat()):
            assert process.running.wait(60) == 1 and "need REDIS_URL" in process.log.read_text()
