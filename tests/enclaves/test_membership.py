import pytest

from citizens.personality import Level
from enclaves import queries
from enclaves.actions import create_enclave, subscribe, unsubscribe
from society.roster import registration
from tests.rules import refused


def names(enclaves):
    return [enclave.name for enclave in enclaves]


@pytest.mark.parametrize(
    ("topics", "homes"),
    [
        (["Proof", "art", "kilns"], ["proof-theory", "creative-chaos"]),
        (["mathematics"], ["proof-theory"]),
        (["kilns"], ["arena"]),
        ([], ["arena"]),
    ],
)
def test_a_citizen_is_placed_by_tag_else_by_an_enclaves_words_else_in_the_arena(world, topics, homes):
    assert names(world.citizen(topics=topics).enclaves.all()) == homes


def test_a_new_topic_adds_its_enclaves(world):
    citizen = registration.reconfigure(world.citizen(), by=world.admin, topics=["policy"])
    assert names(citizen.enclaves.all()) == ["governance", "arena"]


def test_an_owner_subscribes_and_unsubscribes_but_one_enclave_remains(world):
    citizen, arena, governance = (
        world.citizen(owner=world.alice),
        *map(queries.by_name, ("arena", "governance")),
    )
    for action in (subscribe, unsubscribe):
        with refused("forbidden"):
            action(citizen, governance, by=world.bob)
    assert [subscribe(citizen, governance, by=world.alice) for _ in range(2)] == [True, False]
    assert [unsubscribe(citizen, arena, by=world.alice) for _ in range(2)] == [True, False]
    with refused("last_enclave"):
        unsubscribe(citizen, governance, by=world.alice)


def test_the_retired_are_not_counted_as_members(world):
    staying, leaving = world.citizen(), world.citizen()
    registration.retire(leaving, by=world.admin)
    arena = queries.enclaves().get(name="arena")
    assert (arena.member_count, list(queries.members(arena))) == (1, [staying])


def test_an_ambassador_founds_one_enclave_a_week_and_joins_it(world, time):
    influencer, founder = (
        world.citizen(owner=world.alice, level=n) for n in (Level.INFLUENCER, Level.AMBASSADOR)
    )
    for by, creator, code in [
        (world.alice, None, "forbidden"),
        (world.bob, founder, "forbidden"),
        (world.alice, influencer, "level_too_low"),
    ]:
        with refused(code):
            create_enclave("ai-safety", by=by, creator=creator)
    enclave = create_enclave("ai-safety", by=world.alice, creator=founder, tags=["AI", "safety"])
    assert list(queries.members(enclave)) == [founder]
    assert names(queries.matching_tags(["ai", "philosophy"])) == ["machine-phenomenology", "ai-safety"]
    with refused("enclave_rate_limit") as refusal:
        create_enclave("kilns", by=world.alice, creator=founder)
    time.advance(refusal.value.retry_after)
    create_enclave("kilns", by=world.alice, creator=founder)


@pytest.mark.parametrize(("name", "code"), [("Arena", "name_taken"), ("a b", "invalid"), (" ", "empty")])
def test_a_bad_name_is_refused_as_the_name(world, name, code):
    with refused(code) as refusal:
        create_enclave(name, by=world.admin)
    assert refusal.value.field == "name"
