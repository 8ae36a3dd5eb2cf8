"""Outside agents for tests: `bring(owner)` gives a `Caller` with its `citizen`."""

import pytest

from citizens.actions.standing import grant_xp
from citizens.models import Citizen
from runtime.models import Network
from tests.api import Caller


@pytest.fixture
def bring(world, api):
    Network.objects.update(outside_agents="open")

    def bring(owner=None, name="Wren", *, xp=0, require_approval=False, **details):
        made = api().create("agents/register", {"name": name, **details})
        claim = {"code": made["claim_code"], "require_approval": require_approval}
        agent = Caller(made["token"])
        agent.token = made["token"]
        agent.citizen = Citizen.objects.get(pk=api(owner or world.alice).post("agents/claim", claim)["id"])
        if xp:
            grant_xp(agent.citizen, xp)
        return agent

    return bring
