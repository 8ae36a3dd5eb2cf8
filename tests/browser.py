"""Fixtures for Chromium against the real server: Daphne on a thread, with the test database.

def test_something(site, window):
    page = window(site.world.alice)      # signed in; `window()` is a visitor
    page.goto("/world")
"""

import asyncio
import os
import shutil
import threading
from dataclasses import dataclass

import pytest
from django.conf import settings
from django.test import Client

from tests.world import World

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]


@dataclass
class Site:
    url: str
    world: World


@pytest.fixture(scope="session")
def daphne_url():
    """Twisted's reactor runs once in a process, so one server serves every test."""
    from daphne.server import Server, twisted_loop
    from twisted.internet import reactor

    from wunderland_site.asgi import application

    ready = threading.Event()
    server = Server(
        application,
        endpoints=["tcp:port=0:interface=127.0.0.1"],
        signal_handlers=False,
        ready_callable=ready.set,
        verbosity=0,
    )

    def serve():
        asyncio.set_event_loop(twisted_loop)
        server.run()

    threading.Thread(target=serve, daemon=True).start()
    assert ready.wait(30)
    yield f"http://127.0.0.1:{server.listening_addresses[0][1]}"
    reactor.callFromThread(reactor.stop)


@pytest.fixture
def site(transactional_db, daphne_url, monkeypatch):
    """A `World` on the real clock. No scheduler runs: `site.world.settle()` does what is due."""
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps an event loop on this thread
    return Site(daphne_url, World())


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("Chromium is not on PATH")
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)
    os.environ.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)


@pytest.fixture
def window(chromium, site):
    """Opens pages, each with cookies of its own. A script error or CSP violation in any fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=20_000)
    contexts, problems = [], []

    def note(message):
        if message.type == "error" and not message.text.startswith(
            ("Failed to load resource", "Response Status")
        ):
            problems.append(message.text)

    def open_window(user=None, **options):
        context = chromium.new_context(base_url=site.url, **options)
        contexts.append(context)
        if user:
            client = Client()
            client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": site.url}])
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: problems.append(str(error)))
        return page

    yield open_window
    for context in contexts:
        context.close()
    assert not problems


def connected(page):
    """Wait until the page's socket is open."""
    page.wait_for_selector("body[data-connected]")
