"""A draft's grounds come back as they went in, with the fixed part of its prompt stored once."""

import hashlib
from importlib import import_module
from random import Random

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from moderation import packing
from moderation.actions.drafts import approve
from moderation.models import Draft, PromptStem
from tests.rules import fresh

PIECES = ["tide", " ", "\n", '"', "\\", "潮汐", "🌊", "\x00", "\ud800", "Right now you are level-headed."]


def noise(seed):
    return Random(seed).randbytes(500).hex()


def prompt_of(fixed, last="Reply to this."):
    return [{"role": "system", "content": fixed}, {"role": "user", "content": last}]


def test_any_grounds_come_back_whole_against_any_stem():
    rng = Random(1)
    for _ in range(200):
        one, other = (prompt_of(*("".join(rng.choices(PIECES, k=20)) for _ in "ab")) for _ in "ab")
        grounds = {"prompt": one, "layers": {"auditor": "none"}, "urge": {"rest": rng.random()}}
        stem = packing.stem_of(rng.choice([one, other, []]))
        assert packing.unpack(packing.pack(grounds, stem), stem) == grounds


def test_the_dictionary_that_stored_drafts_need_is_unchanged():
    assert hashlib.sha256(packing._USUAL).hexdigest()[:16] == "d15e81a747a3cbbb"


def test_a_fixed_part_is_stored_once_for_each_citizen_until_it_changes_much(world):
    ada, eve = world.citizen(), world.citizen()
    written = [(ada, noise(1)), (ada, noise(1)), (ada, f"{noise(1)}\nA note."), (ada, noise(2))]
    written += [(ada, noise(1)), (eve, noise(1))]
    prompts = [prompt_of(fixed, f"Subject {n}") for n, (_, fixed) in enumerate(written)]
    drafts = [fresh(world.draft(who, "Hm.", prompt=p)) for (who, _), p in zip(written, prompts, strict=True)]
    stems = list(PromptStem.objects.order_by("id"))
    assert [stems.index(draft.stem) for draft in drafts] == [0, 0, 0, 1, 0, 2]
    assert [draft.prompt for draft in drafts] == prompts
    assert max(len(draft.packed) for draft in drafts) < 100
    assert "Subject" not in str([stem.text for stem in stems])


def test_the_models_words_are_stored_apart_only_if_they_were_edited(world):
    ada = world.citizen(require_approval=True)
    kept, edited = world.draft(ada, "Kept."), world.draft(ada, "Teh proof.")
    approve(kept, by=ada.seed.owner), approve(edited, by=ada.seed.owner, text="The proof.")
    assert list(Draft.objects.order_by("id").values_list("original_text", flat=True)) == ["", "Teh proof."]
    assert [(draft.original_text, draft.edited) for draft in (kept, fresh(kept), fresh(edited))] == [
        ("Kept.", False),
        ("Kept.", False),
        ("Teh proof.", True),
    ]


def test_an_upgrade_that_is_cut_short_carries_on_where_it_stopped(
    transactional_db, world, monkeypatch, capsys
):
    def everything():
        return [(draft.original_text, draft.grounds) for draft in Draft.objects.order_by("id")]

    def pack_three(grounds, stem):
        if len(packed) == 3:
            raise KeyboardInterrupt
        packed.append(grounds)
        return pack(grounds, stem)

    ada, pack, packed = world.citizen(), packing.pack, []
    for n in range(5):
        grounds = {"prompt": prompt_of(noise(n // 3), f"潮汐 {n}"), "layers": {"auditor": "none"}}
        draft = world.draft(ada, f"Draft {n}.", urge={"rest": n / 10}, held=["Held."], **grounds)
        approve(draft, by=ada.seed.owner, text="Edited." if n == 4 else None)
    before, executor = everything(), MigrationExecutor(connection)
    latest = executor.loader.graph.leaf_nodes()
    monkeypatch.setattr(import_module("moderation.migrations.0007_pack_drafts"), "BATCH", 2)
    try:
        executor.migrate([("moderation", "0005_indexes_for_large_worlds")])
        monkeypatch.setattr(packing, "pack", pack_three)
        with pytest.raises(KeyboardInterrupt):
            MigrationExecutor(connection).migrate(latest)
    finally:
        monkeypatch.setattr(packing, "pack", pack)
        capsys.readouterr()
        MigrationExecutor(connection).migrate(latest)
    progress = capsys.readouterr().err
    assert "2/5" in progress and "5/5" in progress and "0/5" not in progress
    assert everything() == before
    assert PromptStem.objects.count() == 2
