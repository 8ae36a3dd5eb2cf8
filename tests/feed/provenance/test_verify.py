import json
from hashlib import sha256
from io import StringIO

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from feed.actions.signals import send_signal
from feed.models import Post, Proof, SigningKey
from feed.provenance import signing, stored
from feed.provenance.checking import check_proof
from moderation.actions.drafts import approve
from moderation.actions.oversight import hide_post
from runtime.sealing import unseal
from society.lab.export import export
from society.ops import doctor
from society.roster.account_deletion import delete_account
from tests.rules import every_row
from tests.server import command
from tests.world import World


def verify(*words):
    call_command("verify", *map(str, words), "--json", stdout=(said := StringIO()), stderr=StringIO())
    return json.loads(said.getvalue())


def fault(*words):
    with pytest.raises(CommandError) as raised:
        verify(*words)
    return str(raised.value)


def rewrite(path, change):
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    path.write_text("".join(f"{json.dumps(row)}\n" for row in change(rows)))


@pytest.fixture
def posts(world, model, time, tmp_path):
    """By Ada: a post, a private one, a hidden one, an edited reply and a last. Exported to `tmp_path`."""
    ada, eve = world.citizen("Ada", owner=world.alice), world.citizen("Eve", owner=world.bob)
    made = {"first": world.post(ada, "Tides are clocks, naïvely 🦑.")}
    made["private"] = world.post(ada, "For you alone.", stimulus=send_signal(world.bob, "Psst", private=True))
    made["eve"] = world.post(eve, "Eve was here.")
    made["hidden"] = world.post(ada, "Something rude.")
    hide_post(made["hidden"], "Rude", by=world.admin)
    time.advance(1.5)
    draft = world.draft(ada, "Was she?", parent=made["eve"], held=["A test"])
    made["edited"] = approve(draft, by=world.alice, text="Was she really?").post
    made["last"] = world.post(ada, "That is all.")
    export(tmp_path)
    return {name: post.pk for name, post in made.items()}


def test_a_database_and_its_export_verify_and_the_export_withholds_what_is_not_public(posts, tmp_path):
    common = {
        "ok": True,
        "posts": 6,
        "citizens": 2,
        "late": 0,
        "anchors": 0,
        "unanchored": 6,
        "on_chain": 0,
        "payers": [],
    }
    assert verify() == {**common, "withheld": 0}
    assert verify(tmp_path) == {**common, "withheld": 2}
    everything = "".join(path.read_text() for path in tmp_path.iterdir())
    private, hidden = (Proof.objects.get(pk=posts[name]) for name in ("private", "hidden"))
    for secret in ("For you alone", "Something rude", private.salt, private.text_hash, hidden.salt):
        assert secret not in everything


def test_the_documented_form_is_what_is_signed(posts, client):
    """Written from docs/provenance.md, with none of the product's code."""
    proof = client.get(f"/posts/{posts['edited']}/proof.json").json()
    post, link = proof["post"], proof["link"]
    text_hash = sha256(bytes.fromhex(link["salt"]) + b"Was she really?").hexdigest()
    content = (
        f'{{"depth":1,"edited":true,"enclave":{post["enclave"]},"mood":"{post["mood"]}","parent":{posts["eve"]},'
        f'"published_at":"2030-01-07T09:00:01.500000+00:00","stimulus":null,"text_hash":"{text_hash}"}}'
    )
    signed = (
        f'{{"author":{post["author"]},"content_hash":"{sha256(content.encode()).hexdigest()}",'
        f'"format":"wunderland-post-1","late":false,"number":4,"post":{post["id"]},'
        f'"previous_hash":"{Proof.objects.get(pk=posts["hidden"]).hash}","previous_post":{posts["hidden"]},'
        f'"private":false,"public_key":"{proof["public_key"]}"}}'
    ).encode()
    key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(proof["public_key"]))
    key.verify(bytes.fromhex(link["signature"]), signed)
    assert sha256(signed).hexdigest() == link["hash"]


def test_a_private_key_is_stored_only_encrypted(posts):
    assert all(unseal(key.sealed_key) not in str(every_row()) for key in SigningKey.objects.all())


@pytest.mark.parametrize(
    "change",
    [
        {"text": "Was she really!"},
        {"edited": False},
        {"parent": None},
        {"stimulus": 1},
        {"author": 10**6},
        {"enclave": 10**6},
        {"mood": "sleepy"},
        {"published_at": "2030-01-07T09:00:01.500001+00:00"},
        {"text": "", "hidden": True},
    ],
    ids=str,
)
def test_a_changed_post_is_named(posts, tmp_path, change):
    target = posts["edited"]
    rewrite(tmp_path / "posts.jsonl", lambda rows: [r | change if r["id"] == target else r for r in rows])
    assert fault(tmp_path).startswith(f"Post {target} does not have")


@pytest.mark.parametrize("name", ["posts", "proofs"])
def test_no_letter_or_digit_of_a_posts_lines_can_be_changed(posts, tmp_path, name):
    path = tmp_path / f"{name}.jsonl"
    first, rest = path.read_text().split("\n", 1)
    signed = first.partition('"outside"')[0]  # it is signed only if true, and what follows never is
    for place, character in enumerate(signed):
        if character.isalnum() and character != "T":
            path.write_text(f"{first[:place]}{'2' if character == '1' else '1'}{first[place + 1 :]}\n{rest}")
            assert fault(tmp_path).startswith(("Post ", f"Line 1 of {name}.jsonl")), first[: place + 1]


@pytest.mark.parametrize("removed", ["first", "private", "hidden", "edited", "last", "eve"])
def test_a_removed_post_is_named_with_or_without_its_proof(posts, tmp_path, removed):
    target = posts[removed]
    rewrite(tmp_path / "posts.jsonl", lambda rows: [row for row in rows if row["id"] != target])
    if removed != "private":
        assert fault(tmp_path).startswith(f"Post {target} is missing")
    rewrite(tmp_path / "proofs.jsonl", lambda rows: [row for row in rows if row["post"] != target])
    assert fault(tmp_path).startswith(f"Post {target} is missing")


def test_a_public_post_cannot_be_passed_off_as_private_or_a_text_given_to_a_hidden_one(posts, tmp_path):
    hidden, last = posts["hidden"], posts["last"]
    rewrite(tmp_path / "posts.jsonl", lambda rows: rows[:-1])
    rewrite(tmp_path / "proofs.jsonl", lambda rows: [*rows[:-1], rows[-1] | {"private": True}])
    assert fault(tmp_path).startswith(f"Post {last} has a proof that the key")
    rewrite(tmp_path / "posts.jsonl", lambda rows: [r | {"text": "Hi"} if r["hidden"] else r for r in rows])
    assert fault(tmp_path).startswith(f"Post {hidden} was withheld")


def test_a_time_that_no_calendar_holds_is_named(posts, tmp_path):
    rewrite(tmp_path / "posts.jsonl", lambda rows: [rows[0] | {"published_at": "0001-01-01T00:00:00+01:00"}])
    assert fault(tmp_path).endswith("its published_at is malformed.")


def test_an_added_or_repeated_post_is_named(posts, tmp_path):
    rewrite(tmp_path / "posts.jsonl", lambda rows: [*rows, rows[-1] | {"id": 10**6}])
    assert fault(tmp_path) == "Post 1000000 has no proof, or is there twice."
    rewrite(tmp_path / "posts.jsonl", lambda rows: [rows[0], *rows])
    assert fault(tmp_path) == f"Post {posts['first']} has no proof, or is there twice."


def test_a_change_in_the_database_is_named_even_in_a_private_post(posts, client, world):
    Post.objects.filter(pk=posts["private"]).update(text="For you alone!")
    assert fault() == f"Post {posts['private']} does not have the text that was signed."
    client.force_login(world.bob, backend="django.contrib.auth.backends.ModelBackend")
    assert "This proof does not hold" in client.get(f"/posts/{posts['private']}/proof").text


def test_deleting_an_account_leaves_its_chain_checkable_with_no_text_salt_or_key(posts, world, tmp_path):
    delete_account(world.alice)
    export(tmp_path)
    assert verify()["withheld"] == verify(tmp_path)["withheld"] == 5
    assert SigningKey.objects.get(last_post=posts["last"]).sealed_key == ""
    assert "Tides" not in str(every_row())


def test_an_export_saved_on_windows_verifies(posts, tmp_path):
    for path in tmp_path.iterdir():
        path.write_text(f"{path.read_text()}\n", "utf-8-sig", newline="\r\n")
    assert verify(tmp_path)["posts"] == 6


def test_a_proof_file_is_checked_with_no_world_and_its_failure_is_one_json_object(posts, client, tmp_path):
    path = tmp_path / "proof.json"
    path.write_bytes(client.get(f"/posts/{posts['first']}/proof.json").content)
    assert command(tmp_path / "empty", "verify", path).stdout == "Verified 1 post by 1 citizen.\n"
    path.write_text(path.read_text().replace("clocks", "cloaks"))
    failed = command(tmp_path / "empty", "verify", path, "--json")
    problem = f"Post {posts['first']} does not have the text that was signed."
    assert failed.returncode == 1
    assert json.loads(failed.stdout) == {
        "ok": False,
        "kind": "post",
        "id": posts["first"],
        "problem": problem,
    }


def test_what_is_not_a_proof_or_an_export_gets_a_sentence(posts, tmp_path):
    (other := tmp_path / "other").write_bytes(b"\x89PNG\xff")
    assert fault(other) == "other is not a post's proof: it is not one JSON object."
    other.write_text("[" * 200_000)
    assert "more than 100,000 characters" in fault(other)
    assert "No such file" in fault(tmp_path / "nowhere")
    assert "needs SOLANA_RPC_URL" in fault("--chain")
    (tmp_path / "proofs.jsonl").unlink()
    assert "has no proofs.jsonl" in fault(tmp_path)


def test_a_proof_is_for_those_who_may_read_the_post(posts, api, world, client):
    for name in ("private", "hidden"):
        api().get(f"posts/{posts[name]}/proof", refused=(404, "not_found"))
        assert client.get(f"/posts/{posts[name]}/proof").status_code == 404
    assert api(world.bob).get(f"posts/{posts['private']}/proof")["post"]["text"] == "For you alone."


def test_without_a_chain_no_page_claims_one(posts, client, world):
    client.force_login(world.bob, backend="django.contrib.auth.backends.ModelBackend")
    story = client.get(f"/stimuli/{Post.objects.get(pk=posts['private']).stimulus_id}").text
    assert 'data-state="signed"' in story
    proof = client.get(f"/posts/{posts['last']}/proof").text
    assert "writes nothing to a blockchain" in proof
    for page in (story, proof, client.get("/signals/new").text, client.get("/about").text):
        assert "Solana" not in page and "SOL" not in page


def test_under_another_secret_key_nothing_is_published_until_keys_are_replaced(posts, world, settings):
    settings.SECRET_KEY = "another"
    draft = world.draft(Post.objects.get(pk=posts["first"]).author)
    assert (draft.post, draft.state) == (None, "approved") and "secret key has changed" in draft.reason
    assert [f.state for f in doctor.examine() if f.part == "signing"] == ["problem"]
    assert verify()["posts"] == 6

    call_command("rekey", stdout=StringIO())
    later = world.post(draft.citizen)
    assert (verify()["posts"], later.proof.previous_post) == (7, posts["last"])
    proofs = [stored.proof_of(post) for post in (Post.objects.get(pk=posts["last"]), later)]
    assert len({proof.public_key for proof in proofs}) == 2 and all(map(check_proof, proofs))


def test_a_simulations_keys_are_never_stored_or_used_after_it(world):
    ada = world.citizen()
    with signing.repeatable(1):
        world.post(ada), world.post(ada)
    world.post(ada)
    assert [(key.signed, bool(key.sealed_key)) for key in ada.signing_keys.order_by("id")] == [
        (2, False),
        (3, True),
    ]
    assert verify()["posts"] == 3


@pytest.mark.django_db(transaction=True)
def test_earlier_posts_are_signed_by_a_migration_and_marked_as_late(client):
    world = World()
    ada, gone = world.citizen(), world.citizen(owner=world.bob)
    first = world.post(ada)
    world.post(gone, parent=first)
    world.post(ada)
    delete_account(world.bob)
    executor = MigrationExecutor(connection)
    try:
        executor.migrate([("feed", "0003_memory_and_ties")])
    finally:
        MigrationExecutor(connection).migrate(executor.loader.graph.leaf_nodes())
    world.post(ada)
    assert [verify()[name] for name in ("posts", "late", "withheld")] == [4, 3, 1]
    assert SigningKey.objects.get(citizen=gone).sealed_key == ""
    assert "Signed later" in client.get(f"/posts/{first.pk}/proof").text
