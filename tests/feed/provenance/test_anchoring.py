import json

import pytest
from django.core.management import CommandError, call_command
from solders.keypair import Keypair

from feed.models import Anchor, Post, Proof
from feed.provenance import anchoring, merkle, stored
from runtime import jobs
from runtime.models import Job
from runtime.solana import health
from society.lab.export import export
from society.lab.simulation.plan import Plan
from society.lab.simulation.run import run
from society.ops import doctor, scheduler
from tests.rules import stop_browsing
from tests.solana import SOL


@pytest.fixture
def ada(world, chain):
    citizen = world.citizen("Ada")
    stop_browsing()
    return citizen


@pytest.fixture
def wait(world, time):
    def let_pass(seconds=300, times=3):
        for _ in range(times):
            world.settle()
            time.advance(seconds)
        world.settle()

    return let_pass


def state(post):
    return stored.provenances([post])[0].state


def memo_of(*posts):
    root = merkle.root([post.proof.hash for post in posts])
    return f"wunderland-anchor-1 {posts[0].pk} {posts[-1].pk} {root}"


def findings():
    return {finding.part: finding for finding in doctor.examine()}


def test_a_post_is_signed_then_anchoring_then_anchored_once_final(world, chain, ada, wait):
    post, chain.finalizes = world.post(ada), False
    assert state(post) == "signed"
    wait(5)
    assert (state(post), chain.memos()) == ("anchoring", [memo_of(post)])
    chain.finalize()
    wait(5)
    link = f"https://explorer.solana.com/tx/{next(iter(chain.landed))}?cluster=devnet"
    assert stored.provenances([post])[0].transaction_url == link
    assert len(chain.sent) == 1


def test_new_posts_wait_for_the_interval_and_share_one_transaction(world, chain, ada, wait):
    first = world.post(ada)
    wait(5)
    later = [world.post(ada) for _ in range(3)]
    wait(100)
    assert state(later[0]) == "signed"
    wait(300, times=6)
    assert chain.memos() == [memo_of(first), memo_of(*later)]


def test_ten_thousand_posts_take_one_transaction(world, chain, ada, wait):
    enclave = world.post(ada).enclave
    posts = Post.objects.bulk_create(Post(author=ada, enclave=enclave, text="x") for _ in range(9_999))
    Proof.objects.bulk_create(Proof(post=p, number=1, late=False, hash=f"{p.pk:064x}") for p in posts)
    wait(5)
    assert len(chain.landed) == 1
    assert (Anchor.objects.get().size, state(posts[-1])) == (10_000, "anchored")


def test_a_backlog_beyond_one_batch_is_not_skipped(world, chain, ada, wait, monkeypatch):
    monkeypatch.setattr(anchoring, "MOST_POSTS", 2)
    posts = [world.post(ada) for _ in range(5)]
    wait(5, times=6)
    assert chain.memos() == [memo_of(*posts[:2]), memo_of(*posts[2:4]), memo_of(posts[4])]


@pytest.mark.parametrize("expires", [False, True], ids=["soon", "after its blockhash expired"])
@pytest.mark.parametrize("step", range(4), ids=["batching", "signing", "sending", "confirming"])
def test_a_crash_at_any_step_neither_anchors_twice_nor_skips(world, chain, ada, time, wait, step, expires):
    first = world.post(ada)
    for _ in range(step):
        anchoring.advance()()
        time.advance(5)
    anchoring.advance()  # its result is never stored
    if expires:
        chain.expire_blockhash()
    second = world.post(ada)
    wait(300, times=6)
    assert chain.memos() == ([memo_of(first), memo_of(second)] if step else [memo_of(first, second)])
    assert state(first) == state(second) == "anchored"


def test_two_workers_at_once_anchor_once(world, chain, ada, time):
    post = world.post(ada)
    for _ in range(5):
        one = anchoring.advance()
        if not Anchor.objects.filter(attempts__gt=0):
            chain.svm.expire_blockhash()  # so the two sign different transactions
        for store in (anchoring.advance(), one):
            store()
        time.advance(5)
    assert (chain.memos(), state(post)) == ([memo_of(post)], "anchored")


def test_a_lost_transaction_is_sent_again_and_signed_anew_only_when_it_cannot_land(world, chain, ada, wait):
    post, chain.drops = world.post(ada), True
    wait(5)
    assert len(chain.sent) > 1 and len(set(chain.sent)) == 1
    chain.drops = False
    chain.expire_blockhash()
    wait(5)
    assert (len(set(chain.sent)), chain.memos()) == (2, [memo_of(post)])


@pytest.mark.parametrize(("blindness", "words"), [("status_lag", "behind"), ("first_slot", "history")])
def test_a_node_that_cannot_know_whether_it_landed_only_delays(world, chain, ada, wait, blindness, words):
    post = world.post(ada)
    world.settle()
    chain.expire_blockhash()
    setattr(chain, blindness, 1100)
    wait()
    assert state(post) == "anchoring" and words in health.status("anchoring").detail
    setattr(chain, blindness, 0)
    wait()
    assert (state(post), chain.memos()) == ("anchored", [memo_of(post)])


@pytest.mark.parametrize(
    "answer",
    [
        (503, {}, b"down"),
        (429, {"Retry-After": "7"}, b""),
        b"<html>",
        {"jsonrpc": "2.0", "id": 1, "error": {"code": -32005, "message": "Node is behind by 42 slots"}},
        {"jsonrpc": "2.0", "id": 1, "result": {"value": "nonsense"}},
    ],
    ids=["down", "throttling", "html", "behind", "nonsense"],
)
@pytest.mark.parametrize("method", ["*", "sendTransaction", "getSignatureStatuses"])
def test_a_failing_node_only_delays_and_is_reported(world, chain, ada, wait, method, answer):
    post, chain.answers = world.post(ada), {method: answer}
    wait()
    assert state(post) == "anchoring"
    assert findings()["anchoring"].state == "problem" and "secret-key" not in str(findings())
    chain.answers = {}
    wait()
    assert (state(post), chain.memos(), findings()["anchoring"].state) == ("anchored", [memo_of(post)], "ok")


def test_a_throttling_node_is_left_alone_for_as_long_as_it_asks(world, chain, ada, wait):
    world.post(ada)
    chain.answers["*"] = (429, {"Retry-After": "60"}, b"")
    wait(19)
    assert len(chain.requests) == 1


def test_an_empty_fee_key_is_shown_and_funding_it_is_enough(world, chain, ada, wait, settings, client):
    settings.SOLANA_FEE_KEY, post = str(poor := Keypair()), world.post(ada)
    wait()
    client.force_login(world.admin, backend="django.contrib.auth.backends.ModelBackend")
    assert "has 0 SOL, too little for a fee" in client.get("/admin/status").text
    assert findings()["fee key"][1:] == (
        "problem",
        "It has 0 SOL, enough for 0 anchors.",
        f"Send SOL to {poor.pubkey()}.",
    )
    chain.svm.airdrop(poor.pubkey(), SOL)
    wait()
    assert state(post) == "anchored"
    assert "had 0.999995 SOL" in client.get("/admin/status").text


def test_with_anchoring_switched_off_nothing_is_asked_or_promised(world, chain, ada, settings):
    post = world.post(ada)
    anchoring.advance()()
    settings.SOLANA_FEE_KEY = ""
    scheduler.tick()
    assert not jobs.unfinished().filter(name="feed.anchor") and not Job.objects.exclude(error="")
    assert (state(post), chain.requests) == ("signed", [])


def test_verify_checks_roots_and_looks_them_up_on_the_chain(world, chain, ada, wait, api, tmp_path, capsys):
    posts = [world.post(ada) for _ in range(3)]
    wait(5)
    export(tmp_path)
    (file := tmp_path / "proof.json").write_text(json.dumps(proof := api().get(f"posts/{posts[1].pk}/proof")))
    for place in ([], [str(tmp_path)], [str(file)]):
        call_command("verify", *place, "--chain")
        assert f"Found on devnet: 1, paid for by {chain.fee_key.pubkey()}." in capsys.readouterr().out

    def fault(**changes):
        file.write_text(json.dumps(proof | {"anchor": proof["anchor"] | changes}))
        with pytest.raises(CommandError) as raised:
            call_command("verify", str(file), "--chain")
        return str(raised.value)

    assert "is not under the root" in fault(path=[])
    forged = merkle.root([proof["link"]["hash"]])
    assert "is not what its transaction carries" in fault(path=[], root=forged)
    assert "not in this node's history" in fault(transaction="1" * 64)
    assert "has no transaction" in fault(path=[], root=forged, transaction="")
    assert "was paid for by" in fault(payer="somebody")
    Anchor.objects.update(root=forged)
    with pytest.raises(CommandError, match=f"does not have the root of posts {posts[0].pk} to {posts[2].pk}"):
        call_command("verify")


def test_verify_says_what_it_could_not_look_up_and_allows_no_gap(world, chain, ada, wait, capsys):
    for _ in range(3):
        world.post(ada)
        wait(600, times=2)
        chain.genesis = str(chain.treasury)
    world.post(ada)
    call_command("verify", "--chain", "--json")
    found = json.loads(capsys.readouterr().out)
    assert (found["anchors"], found["on_chain"], found["unanchored"]) == (3, 2, 1)
    Anchor.objects.filter(cluster="devnet").update(anchored_at=None)
    with pytest.raises(CommandError, match="has no transaction, though a later one has"):
        call_command("verify")


def test_transactions_that_never_land_are_a_problem(world, chain, ada, wait):
    world.post(ada)
    chain.drops = True
    for _ in range(4):
        wait(5, times=1)
        chain.expire_blockhash()
    assert findings()["anchoring"][1:3] == (
        "problem",
        f"None of 4 transactions for anchor {Anchor.objects.get().pk} has landed.",
    )


def test_staff_can_end_a_wait_that_the_node_cannot(world, chain, ada, wait):
    post, chain.drops = world.post(ada), True
    world.settle()
    chain.expire_blockhash()
    chain.drops, chain.first_slot = False, 1100
    wait()
    assert "Sign anew" in findings()["anchoring"].detail
    anchoring.sign_anew(Anchor.objects.get())
    wait()
    assert (state(post), chain.memos()) == ("anchored", [memo_of(post)])


def test_a_simulation_anchors_nothing(world, chain, ada, time):
    world.post(ada)
    run(
        Plan(citizens=1, hours=0.1, seed=1, posts=None, news=[], founders=False),
        time,
        lambda *_: None,
        scheduler.tick,
    )
    assert chain.requests == []
