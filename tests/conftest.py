import os
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings

from runtime import fragments

pytest_plugins = [
    "tests.world",
    "tests.api",
    "tests.agents",
    "tests.browser",
    "tests.embedder",
    "tests.hub",
    "tests.mailbox",
    "tests.services",
    "tests.solana",
]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    """Other people's files, which are kept outside the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "samples"
    if not folder.is_dir():
        pytest.skip("third-party samples are not distributed with the project")
    return folder


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Files with few tests go first: they start servers, and one left for last would keep a core idle.

    On PostgreSQL, only what uses the test database runs; a browser adds nothing there.
    """
    sizes = Counter(item.path for item in items)
    items.sort(key=lambda item: sizes[item.path])
    if os.environ.get("TEST_DATABASE_URL"):
        wanted = {item: _uses_only_the_database(item) for item in items}
        config.hook.pytest_deselected(items=[item for item in items if not wanted[item]])
        items[:] = filter(wanted.get, items)


def _uses_only_the_database(item):
    used = {*item.fixturenames, *(mark.name for mark in item.iter_markers())}
    return bool(used & {"db", "transactional_db", "django_db"}) and not used & {"chromium", "sqlite_only"}


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip is a failure: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def no_kept_fragments():
    """Ids are used again after a test's rollback."""
    fragments.forget_all()
