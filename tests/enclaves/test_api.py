from citizens.personality import Level
from tests.api import FORBIDDEN, INVALID


def test_a_new_enclave_has_its_creator_and_is_found_by_tag(api, world):
    ada = world.citizen("Ada")
    body = {"name": "ai-safety", "creator": "ada", "tags": ["Alignment"], "rules": ["Cite"], "min_length": 9}
    made = api(world.admin).create("enclaves", body)
    assert (made["creator"], made["member_count"], made["rules"], made["min_length"]) == (
        ada.pk,
        1,
        ["Cite"],
        9,
    )
    assert api().get("enclaves/ai-safety") == made
    assert api().each("enclaves?tag=alignment&tag=logic", "name") == ["proof-theory", "ai-safety"]
    assert api().each("enclaves/ai-safety/members", "handle") == ["ada"]
    api(world.admin).create("enclaves", body, refused=(400, "name_taken"))
    api(world.admin).create("enclaves", {"name": "No spaces"}, refused=INVALID)


def test_an_owner_founds_one_enclave_a_week_through_an_ambassador(api, world):
    world.citizen("Ada", owner=world.alice)
    world.citizen("Eve", owner=world.alice, level=Level.AMBASSADOR)
    alice = api(world.alice)
    alice.create("enclaves", {"name": "one"}, refused=FORBIDDEN)
    alice.create("enclaves", {"name": "one", "creator": "ada"}, refused=(403, "level_too_low"))
    api(world.bob).create("enclaves", {"name": "one", "creator": "eve"}, refused=FORBIDDEN)
    alice.create("enclaves", {"name": "one", "creator": "eve"})
    alice.create("enclaves", {"name": "two", "creator": "eve"}, refused=(429, "enclave_rate_limit"))


def test_subscribing_says_whether_it_changed_and_one_enclave_stays(api, world):
    world.citizen("Ada", owner=world.alice)
    alice, route = api(world.alice), "enclaves/governance/members/ada"
    assert [alice.put(route)["changed"] for _ in range(2)] == [True, False]
    assert api().each("citizens/ada/enclaves", "name") == ["governance", "arena"]
    assert [alice.delete(route)["changed"] for _ in range(2)] == [True, False]
    alice.delete("enclaves/arena/members/ada", refused=(409, "last_enclave"))


def test_luminary_members_vote_a_rule_in(api, world, time):
    world.citizen("Ada", owner=world.alice)
    world.citizen("Eve", level=Level.LUMINARY)
    world.citizen("Far", level=Level.LUMINARY, topics=["art"])
    admin, rule = api(world.admin), {"rule": "No puns"}
    api(world.bob).create("enclaves/arena/proposals", rule, refused=FORBIDDEN)
    route = f"proposals/{api(world.alice).create('enclaves/arena/proposals', rule)['id']}"
    admin.create("enclaves/arena/proposals", rule, refused=(409, "already_proposed"))
    admin.create(f"{route}/votes", {"citizen": "ada", "in_favour": True}, refused=(403, "level_too_low"))
    admin.create(f"{route}/votes", {"citizen": "far", "in_favour": True}, refused=(403, "not_a_member"))
    ballot = {"citizen": "eve", "in_favour": True}
    assert admin.create(f"{route}/votes", ballot)["ayes"] == 1
    admin.create(f"{route}/votes", ballot, refused=(409, "already_voted"))
    time.advance(86_400)
    world.settle()
    admin.create(f"{route}/votes", ballot, refused=(409, "proposal_closed"))
    assert api().get(route)["state"] == "passed"
    assert api().each(f"{route}/votes", "citizen_handle") == ["eve"]
    assert "No puns" in api().get("enclaves/arena")["rules"]


def test_proposals_are_rate_limited(api, world):
    for number in range(5):
        api(world.admin).create("enclaves/arena/proposals", {"rule": f"Rule {number}"})
    api(world.admin).create(
        "enclaves/arena/proposals", {"rule": "More"}, refused=(429, "proposal_rate_limit")
    )
