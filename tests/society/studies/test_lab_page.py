import re

import pytest

from runtime.refusals import Refusal
from society import open_network
from society.models import Study
from society.roster.account_deletion import delete_account
from society.studies import background

PLAN = "hours = 0.1\nruns = 1\nwords = false\npopulation.citizens = 4\n[arms.a]\n[arms.b]"


@pytest.fixture
def staff(world, client):
    client.force_login(world.admin, "django.contrib.auth.backends.ModelBackend")
    return client


def start(client, address, form):
    shown = client.post(address, form).text
    assert "The cost." in shown and not Study.objects.filter(state="running").exists()
    return client.post(address, form | {"priced": re.search(r'"priced" value="(\w+)', shown)[1]})["Location"]


def test_staff_start_stop_resume_read_and_delete_an_experiment(world, staff):
    assert "the nearest is hours" in staff.post("/lab/experiment", {"plan": f"h{PLAN}"}).text
    page = start(staff, "/lab/experiment", {"plan": PLAN})
    staff.post(f"{page}/stop"), world.settle()
    assert "It was stopped" in staff.get(page).text and staff.get(f"{page}/report.html").status_code == 404
    staff.post(f"{page}/resume"), world.settle()
    assert "b against a" in staff.get(page).text
    assert "default-src 'none'" in staff.get(f"{page}/report.html")["Content-Security-Policy"]
    assert staff.get(f"{page}/results.csv").text.startswith("arm,run,")
    assert background.folder_of(Study.objects.get()).is_dir()
    staff.post(f"{page}/remove")
    assert not Study.objects.exists()


def test_a_fork_is_moved_on_and_a_reaction_goes_with_its_readers_account(world, model, staff):
    world.citizen(owner=world.alice)
    lab, model.answer = open_network().lab, lambda body: "Bad. It is far too dear for what it offers."
    made = lab.start_fork()
    with pytest.raises(Refusal, match="finished fork"):
        lab.start_advance(made, 1)
    world.settle()
    later = lab.start_advance(made, 0.1)
    world.settle()
    assert lab.get(later).results["report"]["counts"]["citizens"] == 1
    page = start(staff, "/lab/react", {"first": "Prices rise.", "sample": 5, "hours": 0})
    world.settle()
    assert "0 up, 1 down" in staff.get(page).text
    delete_account(world.alice)
    assert [each.kind for each in lab.all()] == ["advance", "fork"]
    with pytest.raises(Refusal, match="staff"):
        open_network().as_user("bob").lab.start_fork()
