"""Programs written against a release keep working, and the work that it left undone gets done."""

import json
import subprocess
import sys
from zipfile import ZipFile

import pytest

from tests.deployment import Deployment
from tests.stored.making import RELEASES
from tests.stored.offers import ROOT, broken

each_release = pytest.mark.parametrize(
    "release", sorted(path.parent for path in RELEASES.glob("*/offers.txt")), ids=lambda path: path.name
)


def output_of(module, *words):
    done = subprocess.run(
        [sys.executable, "-m", f"tests.stored.{module}", *words], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def offered():
    return output_of("offers").splitlines()


@each_release
def test_all_that_a_release_offered_is_offered(release, offered):
    faults = broken((release / "offers.txt").read_text().splitlines(), offered)
    assert not faults, "\n".join([f"This would break a program written against {release.name}:", *faults])


def test_a_loss_or_a_new_demand_is_named_and_an_addition_passes():
    old = ["job a", "job a requires x", "job a takes x=", "job a takes y="]
    assert broken(old, [*old, "job a takes z=", "job b", "job b requires x"]) == []
    assert broken(old, ["job a", "job a takes x=", "job a takes y="]) == []
    assert broken(old, old[:-1]) == ["gone: job a takes y="]
    assert broken(old, [*old, "job a requires y"]) == ["new: job a requires y"]


@each_release
@pytest.mark.parametrize("kept_as", ["folder", "backup"])
def test_a_stored_world_carries_on(release, kept_as, tmp_path):
    network = Deployment(tmp_path)
    if kept_as == "folder":
        ZipFile(release / "folder.zip").extractall(tmp_path)
    else:
        network.run("restore", release / "backup.zip")
    seen = json.loads(output_of("carrying_on", tmp_path))

    assert len(seen["queued"]) >= 27
    assert (seen["errors"], seen["not_done"]) == ([], [])
    assert seen["sequels"] == ["society.advance_task", "society.resume_wish"]
    assert (seen["errands"], seen["tasks"], seen["calls"]) == (["over"], ["answered"], ["done"])
    assert seen["drafts_after_errands"] > 0
    assert seen["answers"] and all(seen["answers"])
    assert {"/hook", "/mcp"} <= set(seen["called"])
    assert "Choose a new Wunderland password" in seen["mails"]
    assert seen["published"] == seen["waiting"] != ""
    assert network.run("verify")["posts"] > seen["posts_before"] > 20


@each_release
def test_a_stored_export_verifies_and_its_world_exports_the_same(release, tmp_path):
    old, new, network = tmp_path / "old", tmp_path / "new", Deployment(tmp_path / "home")
    ZipFile(release / "export.zip").extractall(old)
    assert network.run("verify", old)["posts"] > 20
    ZipFile(release / "folder.zip").extractall(network.home)
    network.run("init"), network.run("export", new)
    for file in old.iterdir():
        before, after = (
            [*map(json.loads, (each / file.name).read_text().splitlines())] for each in (old, new)
        )
        assert before == [{key: row[key] for key in was} for was, row in zip(before, after, strict=True)], (
            file.name
        )


def test_a_stored_release_is_never_replaced():
    name = next(RELEASES.glob("*/offers.txt")).parent.name
    with pytest.raises(AssertionError, match="stored already"):
        output_of("making", name)
