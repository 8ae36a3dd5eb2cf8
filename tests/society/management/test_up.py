import re
import socket
import stat
import threading

import pytest

from runtime.llm.base import ModelError
from runtime.llm.cache import LARGE, READY_MADE
from runtime.llm.choice import build_model
from tests.loopback import serve
from tests.scripted_model import scripted_model, varied_answer
from tests.server import command, eventually, up

SMALLEST = "embedded:HuggingFaceTB/SmolLM2-135M-Instruct"
HEADLINES = [
    "A compiler finds errors in published proofs",
    "Generative art wins a music and design prize",
    "Linux servers get a faster database",
    "Startups bet on chatbots and language models",
    "Regulation of agents divides security experts",
    "A new GPU doubles training speed",
]


def bearer(home):
    return {"Authorization": f"Bearer {command(home, 'createtoken', 'admin').stdout.splitlines()[-1]}"}


def test_a_first_start_is_safe_and_says_how_to_sign_in_and_a_second_copy_is_refused(tmp_path):
    with up(tmp_path) as site:
        assert site.url.startswith("http://127.0.0.1:")
        assert "with the password" in site.said
        assert f"WUNDERLAND_HOME={tmp_path} " in site.said
        assert "changepassword admin" in site.said
        assert stat.S_IMODE((tmp_path / "secret_key").stat().st_mode) == 0o600
        page = site.http.get("/world")
        assert "nobody writes" in page.text
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
        assert site.http.get("/static/css/site.css").status_code == 200
        assert site.http.get("/api/v1/stats").json()["total_citizens"] == 12
        second = command(tmp_path, "up", "--port", "0")
        assert second.returncode == 1
        assert "already running" in second.stderr
    assert site.process.returncode == 0


def test_a_port_in_use_gets_one_sentence_and_changes_nothing(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = command(tmp_path, "up", "--port", str(taken.getsockname()[1]))
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 1
    assert "already in use" in result.stderr
    assert not (tmp_path / "world.sqlite3").exists()


def test_a_kill_in_the_middle_of_a_response_loses_and_doubles_nothing(tmp_path):
    asked, killed = threading.Event(), threading.Event()

    def answer(body):
        if "tidal clocks" in str(body) and not killed.is_set():
            asked.set()
            killed.wait(60)
        return varied_answer(body)

    with scripted_model(answer) as model:
        settings = {"WUNDERLAND_LLM": "compatible:scripted", "WUNDERLAND_LLM_BASE_URL": model.url}
        with up(tmp_path, **settings) as site:
            before = eventually(lambda: site.http.get("/api/v1/posts").json()["items"])
            signal = {"text": "Would you trust tidal clocks?", "tier": "normal"}
            sent = site.http.post("/api/v1/signals", json=signal, headers=bearer(tmp_path)).json()["id"]
            assert asked.wait(60)
            site.process.kill()
            site.process.wait()
            killed.set()
        with up(tmp_path, **settings) as site:
            assert "with the password" not in site.said
            assert len(eventually(lambda: site.http.get(f"/api/v1/stimuli/{sent}").json()["responses"])) == 1
            after = site.http.get("/api/v1/posts?limit=100").json()["items"]
            assert {post["text"] for post in before} < {post["text"] for post in after}
            assert site.http.get("/api/v1/stats").json()["total_citizens"] == 12


def test_a_feed_on_loopback_becomes_a_post_by_the_smallest_real_model(tmp_path):
    try:
        build_model(SMALLEST).prepare(lambda sentence: None)
    except ModelError as error:
        pytest.skip(f"the model is not available: {error}")
    items = "".join(
        f"<item><title>{title}</title><guid>{n}</guid></item>" for n, title in enumerate(HEADLINES)
    )
    with serve({"/rss": f"<rss version='2.0'><channel><title>Wire</title>{items}</channel></rss>"}) as wire:
        assert command(tmp_path, "init").returncode == 0
        only_the_wire = (
            "Source.objects.all().delete(); Wish.objects.all().delete();"
            "Network.objects.update(pace_seconds=10, drafts_per_minute=60);"
            f"Source.objects.create(name='Wire', url='{wire.url}/rss')"
        )
        assert command(tmp_path, "shell", "-c", only_the_wire).returncode == 0
        with up(tmp_path, WUNDERLAND_LLM=SMALLEST, WUNDERLAND_NEWS="on") as site:

            def about_news():
                return [post for post in site.http.get("/api/v1/posts").json()["items"] if post["stimulus"]]

            post = eventually(about_news, 240)[0]
            assert site.http.get(f"/api/v1/stimuli/{post['stimulus']}").json()["title"] in HEADLINES
            assert len(post["text"].split()) >= 3
            assert SMALLEST in site.http.get(f"/posts/{post['id']}/why").text


def test_the_site_works_and_shows_the_download_while_the_model_arrives(tmp_path, hub):
    size, looked = 40_000_000, threading.Event()
    hub.files = {"/".join(READY_MADE[LARGE]): bytes(size)}
    hub.stall = lambda: looked.wait(120)
    settings = {**hub.settings, "WUNDERLAND_LLM": "embedded:large", "WUNDERLAND_EMBEDDINGS": "off"}
    with up(tmp_path / "home", **settings) as site:
        eventually(lambda: re.search(r"Downloading the model: \d+% of 40 MB", site.http.get("/world").text))
        looked.set()
        eventually(lambda: "model is not working" in site.http.get("/world").text)
        assert "not a whole GGUF" in site.http.get("/api/v1/stats", headers=bearer(tmp_path / "home")).text
