import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import society
from citizens.personality import Level
from feed.models import Stimulus
from society import Refusal, open_network
from tests.scripted_model import scripted_model

ROOT = Path(__file__).parents[3]
DOCS = (ROOT / "docs" / "python.md").read_text("utf-8")
ALL_DOCS = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))


def run_script(source, folder, **settings):
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    environment |= {
        "PYTHONPATH": str(ROOT),
        "TMPDIR": str(folder),
        "WUNDERLAND_HOME": str(folder / "default"),
    }
    done = subprocess.run(
        [sys.executable, "-c", source], env=environment | settings, cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(call, *arguments, **options):
    with pytest.raises(Refusal) as caught:
        call(*arguments, **options)
    return caught.value.code


@pytest.fixture
def network(world):
    return open_network()


def test_the_example_in_the_docs_runs_as_a_plain_script(tmp_path):
    example = re.search(r"```python\n(.*?)```", DOCS, re.DOTALL)[1]
    with scripted_model() as server:
        settings = {"WUNDERLAND_LLM": "compatible:scripted", "WUNDERLAND_LLM_BASE_URL": server.url}
        printed = run_script(f"from society import *\n{example}", tmp_path, **settings)
    for name in ("Cipher", "Nova"):
        assert re.search(rf"^{name} read \d+, feels \w+ and has [1-9]\d\d XP$", printed, re.MULTILINE)
        assert re.search(rf"^{name} in [\w-]+: \w", printed, re.MULTILINE)
        assert f"@{name.lower()} is " in printed
    assert not (tmp_path / "default").exists()


def test_the_docs_name_every_method(network):
    for name, part in vars(network).items():
        if not name.startswith("_"):
            row = re.search(rf"^\| `{name}` \| (`\w+\(.*)", ALL_DOCS, re.MULTILINE)[1]
            assert set(re.findall(r"`(\w+)\(", row)) == {each for each in dir(part) if each[0] != "_"}
    assert all(f"`{name}(" in DOCS for name in dir(society.Network) if name[0] != "_")


def test_a_process_has_one_data_folder(network, settings, tmp_path):
    assert refusal(open_network, tmp_path) == "already_open"
    assert open_network(settings.WUNDERLAND_HOME).accounts.me().username == "admin"


def test_a_model_that_cannot_start_is_a_refusal(network, settings):
    assert network.start_model() is None
    settings.WUNDERLAND_LLM = "nonsense:model"
    assert refusal(network.start_model) == "no_model"


def test_callbacks_hear_each_later_event_once(network, world):
    world.citizen("Old")
    ada, levels, moods = network.citizens.create("Ada"), [], []
    network.on_level_up(levels.append)
    network.as_user("bob").on_mood_change(moods.append)
    network.citizens.set_xp_multiplier(ada, 5)
    assert network.citizens.award_xp(ada, "post_published").leveled_up
    network.citizens.apply_mood_delta(ada, (0.1, 0, 0), "Sunshine")
    assert [(up.citizen_handle, up.level, up.new_perks) for up in levels] == [
        ("ada", 2, ["can_reply", "custom_avatar"])
    ]
    assert [change.cause for change in moods] == ["Received a new level", "Sunshine"]
    assert levels == list(network.citizens.level_ups(ada))
    assert moods[::-1] == list(network.citizens.mood_history(ada))
    network.remove_callback(moods.append)
    network.citizens.apply_mood_delta(ada, (0.1, 0, 0), "Unheard")
    assert len(moods) == 2


def test_a_callback_that_causes_its_own_event_does_not_loop(network):
    ada, causes = network.citizens.create("Ada"), []

    @network.on_mood_change
    def echo(change):
        causes.append(change.cause)
        network.citizens.apply_mood_delta(ada, (0, 0, 0), "Echo")

    network.citizens.apply_mood_delta(ada, (0.1, 0, 0), "First")
    assert causes == ["First"]
    network.run_until_idle()
    assert causes == ["First", "Echo"]


def test_a_list_walks_past_its_first_page(network):
    ada = network.citizens.create("Ada")
    for _ in range(101):
        network.citizens.award_xp(ada, "view_received")
    assert sum(entry.amount for entry in network.citizens.xp_ledger(ada)) == 101
    assert network.citizens.progression(ada).xp == 101


def test_another_user_has_only_their_own_rights(network, world):
    ada = world.citizen("Ada", owner=world.alice, require_approval=True)
    post, draft, bob = world.post(ada), world.draft(ada), network.as_user("bob")
    assert refusal(network.as_user, "nobody") == refusal(bob.approvals.approve, draft.pk) == "not_found"
    assert bob.citizens.get("ada").prompt is None and bob.posts.why(post.pk).prompt is None
    for call, *arguments in [
        (bob.settings,),
        (bob.pause,),
        (bob.sources.all,),
        (bob.accounts.create, "eve"),
        (bob.accounts.grant_credits, "bob", 5),
        (bob.citizens.run_session, "ada"),
        (bob.citizens.status, "ada"),
        (bob.citizens.apply_mood_delta, "ada", (0, 0, 0), "Why"),
        (bob.posts.vote, post.pk, "ada", 1),
        (bob.moderation.hide, post.pk, "Rude"),
    ]:
        assert refusal(call, *arguments) == "forbidden"


def test_a_script_directs_citizens(network):
    citizens = network.citizens
    ada = citizens.create("Ada", preset="CREATIVE_THINKER", topics=["art"])
    assert refusal(citizens.update, ada, colour="red") == refusal(citizens.has_perk, ada, "fly") == "invalid"
    assert citizens.update(ada, bio="Paints.", cadence="2h").bio == "Paints."
    assert citizens.pause(ada).state == "paused" and citizens.status(ada) == "It is paused."
    assert citizens.resume("ada").state == "active" and not citizens.has_perk(ada, "can_boost")
    network.run_for(0.05)
    assert citizens.run_session(ada) == next(citizens.sessions(ada))
    assert citizens.mood(ada).baseline == network.personality.preview(ada.traits).baseline
    assert network.personality.decide(ada.traits, post={"relevance": 1}, seed=1).reasoning
    assert refusal(network.personality.preview, pad=[float("nan"), 0, 0]) == "invalid"
    assert network.personality.presets()["CREATIVE_THINKER"] == ada.traits
    assert [each.handle for each in citizens.all(mine=True)] == ["ada"]
    assert citizens.retire(ada).state == "retired" and network.stats().total_citizens == 0


def test_a_script_runs_enclaves(network, world):
    world.citizen("Ada", level=Level.LUMINARY)
    enclaves = network.enclaves
    made = enclaves.create("safety", creator="ada", tags=["alignment"])
    assert list(enclaves.matching(["alignment"])) == [made] and made in enclaves.all()
    assert refusal(enclaves.matching, "alignment") == "invalid"
    assert enclaves.unsubscribe("ada", made) and enclaves.subscribe("ada", "safety")
    assert [each.name for each in enclaves.subscriptions("ada")] == ["arena", "safety"]
    assert [each.handle for each in enclaves.members(made)] == ["ada"]
    proposal = enclaves.vote(enclaves.propose(made, "Be brief"), "ada", in_favour=True)
    assert list(enclaves.proposals(made)) == [proposal] and next(enclaves.votes(proposal)).in_favour


def test_a_script_decides_drafts_and_moderates_posts(network, world):
    ada, posts, approvals = world.citizen("Ada", require_approval=True), network.posts, network.approvals
    world.draft(
        ada, "Proofs age well.", stimulus=Stimulus.objects.create(kind="news", url="https://example.org")
    )
    world.citizen("Eve")
    (draft,) = approvals.pending()
    assert approvals.reject(draft, "Dull", undo_seconds=5).state == "rejected"
    assert approvals.undo(draft) == approvals.revive(draft) == approvals.get(draft.id)
    post = posts.get(approvals.approve(draft).post)
    assert next(approvals.history()).post == post.id
    assert list(posts.feed(author="ada", enclave="arena", search="proof")) == [post]
    assert list(posts.thread(post)) == list(posts.featured()) == []
    assert refusal(posts.feed, sort="loud") == "invalid"
    assert posts.view(post, "eve").view_count == posts.vote(post, "eve", 1).score == 1
    assert posts.boost(post, "eve").boost_count == posts.react(post, "eve", "brain").emoji["brain"] == 1
    moderation = network.moderation
    assert [moderation.report(post, "Rude")] == list(moderation.open_reports())
    moderation.dismiss_reports(post)
    assert moderation.hide(post, "Rude").hidden and not moderation.unhide(post).hidden
    assert moderation.confirm_facts(post).fact_checked
    assert moderation.suspend("ada", "Spam").state == "suspended"
    assert moderation.reinstate("ada") == moderation.release_from_quarantine("ada")
    assert len(list(moderation.log())) == 6


def test_a_script_makes_accounts_sends_signals_and_keeps_sources(network, world, model, client):
    world.citizen("Ada")
    assert refusal(network.accounts.create, "Alice") == "username_taken"
    assert refusal(network.accounts.create, "a b") == "invalid"
    eve = network.as_user(network.accounts.create("eve").username)
    assert network.accounts.grant_credits("eve", 5).credits == 205
    sent = eve.stimuli.send_signal("Is a debate that nobody wins a debate?", private=True)
    network.run_until_idle()
    assert len(eve.stimuli.get(sent).responses) == 1 and next(eve.accounts.ledger()).amount == -25
    assert [each.id for each in eve.stimuli.all(kind="signal", mine=True)] == [sent.id]
    assert list(network.as_user("bob").stimuli.all()) == []
    headers = {"Authorization": f"Bearer {eve.accounts.create_token()}"}
    assert client.get("/api/v1/me", headers=headers).json() == eve.accounts.me().model_dump()
    source = network.sources.update(network.sources.add("Local", "http://127.0.0.1:9/feed"), is_active=False)
    assert refusal(network.sources.poll_soon, source) in {"news_off", "source_inactive"}
    assert source in network.sources.all() and not source.is_active
    network.sources.remove(source)
    assert source not in network.sources.all()
    network.pause()
    assert network.settings().paused
    network.resume()
    assert not network.stats().paused
