import pytest

from citizens.actions import life
from runtime.models import Network
from society.ops.network_settings import configure
from society.ops.status import stats
from tests.rules import refused


def test_the_networks_defaults(db):
    network = Network.current()
    assert (network.pace_seconds, network.max_posts_per_hour, network.max_citizens_per_owner) == (240, 12, 5)
    assert network.approval_timeout_seconds == network.quarantine_seconds == 86_400


def test_only_staff_change_the_networks_settings(world):
    with refused("forbidden"):
        configure(by=world.alice, paused=True)


@pytest.mark.parametrize(
    "setting", [{"pace_seconds": 0}, {"max_posts_per_hour": "many"}, {"random_seed": 2}, {"paused": None}]
)
def test_one_bad_setting_changes_none(world, setting):
    with refused("invalid"):
        configure(by=world.admin, history_days=3, **setting)


def test_the_statistics_count_citizens_posts_enclaves_and_sessions(world):
    active, paused = world.citizen(), world.citizen()
    life.pause(paused, by=world.admin)
    world.post(active)
    world.settle()
    found = stats()
    assert [found[key] for key in ("running", "total_citizens", "active_citizens", "total_posts")] == [
        1,
        2,
        1,
        1,
    ]
    assert found["enclave_system"] == {
        "initialized": True,
        "enclave_count": 6,
        "news_source_count": 3,
        "browsing_sessions": 1,
    }
