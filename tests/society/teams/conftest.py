import pytest

from society import open_network
from tests.society.teams.cast import make_team


@pytest.fixture
def teams(world):
    return open_network().as_user("alice").teams


@pytest.fixture
def team(world):
    return make_team(world.alice).pk
