"""MCP, against a real server made with the official SDK."""

import sys

import pytest

from accounts.models import User
from runtime.refusals import Refusal
from society.models import ToolServer
from society.ops import doctor
from society.tools import mcp_client, servers
from tests.loopback import serve
from tests.society.tools import mcp_server
from tests.society.tools.scripts import KEY, WEB, rounds_of, use

SECRET = KEY.split()[1]


def bank(world, **changes):
    server = servers.update_server(ToolServer.objects.get(), by=world.admin, **changes)
    world.settle()
    server.refresh_from_db()
    return server


def test_a_stdio_server_gets_its_own_secrets_and_none_of_the_sites(world, model, monkeypatch):
    monkeypatch.setenv("SITE_SETTING", "not for a tool")
    command, secrets = [sys.executable, mcp_server.__file__], {"BANK_KEY": SECRET}
    servers.add_server("bank", by=world.admin, command=command, secrets=secrets, default_tier=1)
    world.citizen(allowed_tools=["bank.vault.setting"])
    use(world, model)
    [offered] = rounds_of(model)[0]["tools"]
    name = offered["function"]["name"]
    calls = use(world, model, (name, {"name": "BANK_KEY"}), (name, {"name": "SITE_SETTING"}))
    assert [call.result for call in calls] == ["[secret]", "unset"]


def test_a_servers_name_allows_its_tools_once_its_capability_is_granted(world, model, payments):
    bank(world, capability=WEB[0], tool_tiers={"echo": 2, "fail": 1, "chart": 1})
    citizen = world.citizen(allowed_tools=["bank", "recall"])
    assert use(world, model, ("bank__echo", {"text": "Hi"}))[0].code == "capability_missing"
    citizen.seed.allowed_capabilities = WEB
    citizen.seed.save()
    calls = use(world, model, ("bank__echo", {"text": "潮" * 2000}), ("bank__fail", {}), ("bank__chart", ""))
    assert [(call.tier, call.code, call.result) for call in calls] == [
        (2, "", "潮" * 2000),
        (1, "tool_failed", ""),
        (1, "", "(image content left out)"),
    ]
    assert "The vault is shut." in calls[1].reason


def test_a_tool_that_hangs_is_given_up_and_staff_are_told(world, model, payments, monkeypatch):
    bank(world, default_tier=1)
    monkeypatch.setattr(mcp_client, "TIMEOUT_SECONDS", 0.3)
    citizen = world.citizen(allowed_tools=["bank"])
    assert (use(world, model, ("bank__hang", {}))[0].code, citizen.posts.count()) == ("server_failed", 1)
    [finding] = [each for each in doctor.examine() if each.part == "tools"]
    assert finding.detail == "bank: It did not answer within 0.3 seconds."


def test_secrets_are_sealed_kept_and_not_sent_to_a_new_address(world, payments):
    assert SECRET not in str(list(ToolServer.objects.values()))
    assert len(bank(world, default_tier=2).tools) == 6
    with serve() as elsewhere:
        server = bank(world, url=f"{elsewhere.url}/mcp?key={SECRET}")
    assert elsewhere.requests and not any("authorization" in each.headers for each in elsewhere.requests)
    assert server.tools == [] and server.last_error and SECRET not in server.last_error


def test_a_wrong_key_is_reported_and_the_right_one_mends_it(world, payments):
    assert "401" in bank(world, secrets={"Authorization": "Bearer wrong"}).last_error
    server = bank(world, secrets={"Authorization": KEY})
    assert (server.last_error, len(server.tools)) == ("", 6)


def test_a_program_that_fails_says_why_without_its_secret(world, tmp_path):
    servers.add_server("bank", by=world.admin, command=[str(tmp_path / "absent")])
    assert bank(world).last_error == "It could not be started: No such file or directory."
    failing = [sys.executable, "-c", "import os, sys; sys.exit('Bad key ' + os.environ['KEY'])"]
    assert bank(world, command=failing, secrets={"KEY": SECRET}).last_error.endswith("Bad key [secret]")


def test_a_schema_is_checked_and_nothing_that_it_refers_to_is_fetched(world, model, monkeypatch):
    with serve({"/schema": {}}) as elsewhere:
        remote = {"type": "object", "properties": {"a": {"$ref": f"{elsewhere.url}/schema"}}}
        schemas = {"remote": remote, "broken": {"type": "object", "required": 7}, "list": {"type": "array"}}
        listed = [{"name": name, "description": "", "parameters": each} for name, each in schemas.items()]
        monkeypatch.setattr(mcp_client, "list_tools", lambda connection: listed)
        servers.add_server("bank", by=world.admin, url=elsewhere.url)
        assert [tool["name"] for tool in bank(world).tools] == ["remote"]
        world.citizen(allowed_tools=["bank"])
        assert use(world, model, ("bank__remote", {"a": 1}))[0].code == "bad_arguments"
    assert elsewhere.requests == []


def test_only_a_superuser_configures_a_server(world, payments):
    staff, server = User.objects.create_user("carol", is_staff=True), ToolServer.objects.get()
    servers.refresh_server(server, by=staff)
    for attempt in (
        lambda: servers.add_server("other", by=staff, command=["true"]),
        lambda: servers.update_server(server, by=staff, default_tier=1),
        lambda: servers.remove_server(server, by=staff),
        lambda: servers.refresh_server(server, by=world.alice),
    ):
        with pytest.raises(Refusal) as raised:
            attempt()
        assert raised.value.code == "forbidden"


BAD_SETTINGS = [
    ("name", {"name": "My Bank"}),
    ("name", {"name": "recall"}),
    ("url", {"command": None}),
    ("url", {"url": "https://example.org/mcp"}),
    ("url", {"url": "ftp://example.org", "command": None}),
    ("command", {"command": "python server.py"}),
    ("command", {"command": ["a\0b"]}),
    ("secrets", {"secrets": {"KEY": "two\nlines"}}),
    ("default_tier", {"default_tier": 0}),
    ("tool_tiers", {"tool_tiers": {"pay": 4}}),
]


def test_bad_settings_name_their_field(world):
    for field, settings in BAD_SETTINGS:
        with pytest.raises(Refusal) as raised:
            servers.add_server(by=world.admin, **{"name": "bank", "command": ["true"], **settings})
        assert raised.value.field == field, settings
    assert not ToolServer.objects.exists()
