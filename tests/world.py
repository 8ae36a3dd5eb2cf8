"""Fixtures for a small world, built by the product's own actions."""

import itertools
from datetime import UTC, datetime

import pytest
from django.core.management.color import no_style
from django.db import connection

from accounts.models import User
from citizens.actions.seeds import DETAILS, create_seed
from citizens.actions.standing import grant_xp
from citizens.models import Citizen
from citizens.personality import THRESHOLDS, Level
from enclaves.models import Enclave
from feed.models import Debate, Post, Stimulus
from moderation.actions.drafts import approve
from runtime import clock
from runtime.llm import current
from runtime.models import Job, Network
from society.models import Wish
from society.ops import scheduler
from society.roster import founding
from society.roster.registration import register_citizen
from society.writing.checks import submit
from tests.scripted_model import scripted_model

START = datetime(2030, 1, 7, 9, tzinfo=UTC)
PASSWORD = "correct horse battery"


def _restart_ids():
    """Chance is seeded with ids, so they must not depend on which tests ran before."""
    models = [Citizen, Debate, Enclave, Post, Stimulus, Wish]
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), models):  # none on SQLite
            cursor.execute(statement)
        for model in models if connection.vendor == "sqlite" else ():
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])


class World:
    """Six enclaves, no citizens, no quarantine; the staff user `admin` and the owners `alice` and `bob`."""

    def __init__(self):
        _restart_ids()
        founding.initialize(founders=False)
        Network.objects.update(quarantine_seconds=0, random_seed=1)
        self.admin = User.objects.get(username="admin")
        self.alice = User.objects.create_user("alice", password=PASSWORD)
        self.bob = User.objects.create_user("bob", password=PASSWORD)
        self._numbers = itertools.count(1)

    def citizen(
        self, name=None, *, owner=None, level=Level.CONTRIBUTOR, traits=None, introduce=False, **settings
    ):
        details = {key: settings.pop(key) for key in DETAILS if key in settings}
        seed = create_seed(
            owner or self.admin, name or f"Citizen {next(self._numbers)}", traits=traits, **details
        )
        settings = {"require_approval": False, "topics": ["debate"], "max_posts_per_hour": 12, **settings}
        citizen = register_citizen(seed, introduce=introduce, **settings)
        if THRESHOLDS[level]:
            grant_xp(citizen, THRESHOLDS[level])
        return citizen

    def draft(self, citizen, text=None, *, enclave="arena", **details):
        text = text or f"Thought number {next(self._numbers)} about nothing much."
        return submit(citizen, text, enclave=Enclave.objects.get(name=enclave), **details)

    def post(self, citizen, text=None, **details):
        draft = approve(self.draft(citizen, text, **details), by=self.admin)
        assert draft.post, draft.reason
        return draft.post

    def settle(self):
        """Run everything that is due, and fail if a job did."""
        scheduler.run_until_idle()
        assert not list(Job.objects.exclude(error="").values_list("key", "error"))


@pytest.fixture
def time():
    """The virtual clock: `time.advance(seconds)`."""
    with clock.virtual(START) as virtual:
        yield virtual


@pytest.fixture
def world(db, time):
    return World()


@pytest.fixture
def model(world, settings):
    """A scripted `compatible` server, as the network's working model."""
    with scripted_model() as server:
        settings.WUNDERLAND_LLM, settings.WUNDERLAND_LLM_BASE_URL = "compatible:scripted", server.url
        current.start()
        world.settle()
        yield server
