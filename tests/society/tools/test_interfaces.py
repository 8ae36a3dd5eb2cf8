"""The pages, admin and both APIs."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from citizens.actions.seeds import create_seed
from moderation.models import ToolCall
from runtime.llm import current
from society.models import ToolServer
from society.scripting.caller import Caller
from society.scripting.tools import Tools
from society.tools import servers
from tests.api import FORBIDDEN, INVALID, NOT_FOUND
from tests.browser import connected
from tests.rules import stop_browsing
from tests.scripted_model import scripted_model
from tests.society.tools.scripts import KEY, PAY, WEB, use
from tests.society.web.reading import MARKUP, queries_for, read, texts


@pytest.fixture
def calls(world, model, payments, web):
    """Of Alice's seed `ebb`: one that waits, and one to review."""
    citizen = world.citizen(
        "Ebb", owner=world.alice, allowed_tools=["bank", "read-url"], allowed_capabilities=WEB
    )
    citizen.seed.seed_id = "ebb"
    citizen.seed.save()
    return use(world, model, ("bank__pay", {"to": MARKUP, "amount": 5}), ("read-url", {"url": web.url}))


def test_an_owner_chooses_tools_and_tiers_on_the_page(world, model, payments, client):
    rules = {"tool_tiers": {"web-search": 3, "recall": 2}}
    seed = create_seed(world.alice, "Ebb", seed_id="ebb", allowed_tools=["web-search"], step_up=rules)
    client.force_login(world.alice)
    page = read(client, "/seeds/ebb/tools")
    assert [box["value"] for box in page.select("input[checked]")] == ["web-search"]
    assert [option["value"] for option in page.select("[name='tier:read-url'] option")] == ["2", "3"]
    form = {
        "allowed_tools": ["read-url", "bank.pay"],
        "default_tier": 1,
        "tier:read-url": 3,
        "tier:recall": 1,
    }
    refused = client.post("/seeds/ebb/tools", form | {"timeout_seconds": 2}).content.decode()
    assert "greater than or equal to 10" in refused and 'value="bank.pay" checked' in refused
    client.post("/seeds/ebb/tools", form | {"timeout_seconds": 60})
    seed.refresh_from_db()
    assert seed.allowed_tools == ["read-url", "bank.pay"]
    assert seed.step_up == {"tool_tiers": {"web-search": 3, "read-url": 3}, "timeout_seconds": 60}
    assert "needs capability:web_access" in texts(read(client, "/seeds/ebb/tools"), ".help.danger")[0]


def test_the_page_says_when_the_model_cannot_call_tools(world, client, settings):
    settings.WUNDERLAND_LLM = "embedded:small"
    create_seed(world.alice, "Ebb", seed_id="ebb")
    client.force_login(world.alice)
    assert (
        "SmolLM2-360M-Instruct, cannot call tools" in texts(read(client, "/seeds/ebb/tools"), "#notices")[0]
    )


def test_the_queue_and_the_log_work_without_javascript(world, calls, payments, client):
    waiting, ran = calls
    client.force_login(world.bob)
    assert not read(client, "/approvals").select(".call")
    assert client.get("/seeds/ebb/tools").status_code == 404
    assert client.post(f"/approvals/calls/{waiting.pk}", {"decision": "approve"}).status_code == 404
    client.force_login(world.alice)
    page = read(client, "/approvals")
    assert texts(page, "#queue-badge") == ["1 waiting"] and not page.select("main script")
    assert "alert(1)" in texts(page, ".call pre")[0] and "Ebb (1)" in page.text
    client.get(f"/approvals/calls/{waiting.pk}?decision=approve")
    assert client.post(f"/approvals/calls/{waiting.pk}", {"decision": "maybe"}).status_code == 400
    world.settle()
    assert payments == []
    assert client.post(f"/approvals/calls/{waiting.pk}", {"decision": "approve"}).url == "/approvals"
    world.settle()
    assert payments == [(MARKUP, 5)]
    assert texts(read(client, "/seeds/ebb/tools?show=unreviewed"), "#log h3 code") == ["read-url"]
    client.post("/seeds/ebb/tools/review", {"call": ran.pk})
    assert "Nothing to review" in read(client, "/seeds/ebb/tools?show=unreviewed").text


def test_lists_use_a_fixed_number_of_queries(world, calls, client, api):
    client.force_login(world.alice)

    def counts():
        pages = [queries_for(client, address) for address in ("/approvals", "/seeds/ebb/tools")]
        return [*pages, api(world.alice).queries("tool-calls")]

    counts()
    before = counts()
    for call in calls * 3:
        call.pk = None
        call.save()
    assert counts() == before


def test_calls_in_the_json_api(world, calls, payments, api):
    (waiting, ran), alice = calls, api(world.alice)
    assert alice.each("tool-calls?seed_id=ebb") == [ran.pk, waiting.pk]
    assert alice.each("tool-calls?show=waiting", "arguments") == [{"to": MARKUP, "amount": 5}]
    alice.get("tool-calls?show=some", refused=INVALID)
    assert api(world.bob).each("tool-calls") == []
    api(world.bob).get("tool-calls?everyone=true", refused=FORBIDDEN)
    for verb in ("approve", "deny", "review"):
        api(world.bob).post(f"tool-calls/{waiting.pk}/{verb}", refused=NOT_FOUND)
    assert alice.post(f"tool-calls/{ran.pk}/review")["reviewed_at"]
    assert alice.post(f"tool-calls/{waiting.pk}/approve")["state"] == "ready"
    alice.post(f"tool-calls/{waiting.pk}/deny", refused=(409, "call_not_waiting"))
    world.settle()
    assert alice.get(f"tool-calls/{waiting.pk}")["state"] == "done" and len(payments) == 1


def test_servers_and_choices_in_the_json_api(world, model, bank_server, api):
    admin, alice = api(world.admin), api(world.alice)
    body = {"name": "bank", "url": bank_server[0], "secrets": {"Authorization": KEY}}
    alice.post("tool-servers", body, refused=FORBIDDEN)
    admin.create("tool-servers", body)
    admin.post("tool-servers", body, refused=INVALID)
    world.settle()
    shown = admin.patch("tool-servers/bank", {"tool_tiers": {"echo": 1}})
    assert "pay" in shown["tools"] and KEY not in str(admin.get("tool-servers"))
    create_seed(world.alice, "Ebb", seed_id="ebb")
    alice.patch("seeds/ebb/tools", {"step_up": {"default_tier": 4}}, refused=INVALID)
    api(world.bob).get("seeds/ebb/tools", refused=NOT_FOUND)
    toolbox = alice.patch("seeds/ebb/tools", {"allowed_tools": ["bank.echo"], "step_up": {"default_tier": 2}})
    assert [(each["id"], each["tier"]) for each in toolbox["tools"] if not each["obstacle"]] == [
        ("bank.echo", 2)
    ]
    admin.post("tool-servers/bank/refresh", status=202)
    admin.delete("tool-servers/bank", status=204)
    world.settle()
    assert len(alice.get("seeds/ebb/tools")["tools"]) == 5


def test_the_python_api(world, calls, payments):
    alice, admin = (Tools(Caller(name, None)) for name in ("alice", "admin"))
    [waiting] = alice.calls("ebb", show="waiting")
    assert alice.deny(waiting).state == alice.get_call(waiting.id).state == "denied"
    assert not alice.review(next(alice.calls(show="unreviewed"))).needs_review
    assert alice.choose("ebb", allowed_tools=["recall"]) == admin.of("ebb")
    assert admin.update_server("bank", is_active=False) == next(admin.servers())
    admin.remove_server(admin.get_server("bank"))
    assert admin.add_server("local", command=["true"]).transport == "stdio"


def test_a_server_is_added_and_edited_in_admin_which_never_shows_its_secret(world, bank_server, client):
    client.force_login(world.admin)
    kept = {"default_tier": 3, "tool_tiers": "{}", "is_active": "on"}
    new = {"name": "bank", "url": bank_server[0], "secrets": f"Authorization={KEY}"}
    assert client.post("/admin/society/toolserver/add/", kept | new).status_code == 302
    world.settle()
    address = f"/admin/society/toolserver/{ToolServer.objects.get().pk}/change/"
    assert client.post(address, kept | {"tool_tiers": '{"echo": 1}'}).status_code == 302
    page = str(read(client, address))
    assert "echo (tier 1)" in page and KEY not in page
    assert servers.connection_of(ToolServer.objects.get()).secrets == {"Authorization": KEY}
    world.alice.is_staff = True
    world.alice.save()
    client.force_login(world.alice)
    assert "echo (tier 1)" in read(client, address).text
    assert client.post(address, kept).status_code == 403


def test_a_call_arrives_live_and_is_approved_in_place(site, window, bank_server, settings):
    world, (url, payments) = site.world, bank_server
    payments.clear()
    servers.add_server("bank", by=world.admin, url=url, secrets={"Authorization": KEY})
    citizen = world.citizen("W" * 60, owner=world.alice, allowed_tools=["bank"])
    draft = world.draft(world.citizen(owner=world.alice, require_approval=True, accept_tips=False))
    stop_browsing()
    page = window(world.alice, viewport={"width": 360, "height": 800})
    with scripted_model() as model:
        settings.WUNDERLAND_LLM, settings.WUNDERLAND_LLM_BASE_URL = "compatible:scripted", model.url
        current.start()
        world.settle()
        page.goto("/approvals")
        connected(page)
        use(world, model, PAY, ("bank__echo", {"text": MARKUP * 9}))
        expect(page.locator("#queue-badge")).to_have_text("3 waiting")
        page.get_by_role("button", name="Approve and run").first.focus()
        page.keyboard.press("a")
        page.keyboard.press("Enter")
        expect(page.locator(".verdict").first).to_contain_text("Approved.")
        world.settle()
    expect(page.locator(".verdict").first).to_contain_text("Approved, and done.")
    draft.refresh_from_db()
    assert (payments, draft.state, ToolCall.objects.latest("id").state) == (
        [("Oslo", 5)],
        "pending",
        "waiting",
    )
    for address in ("/approvals", f"{citizen.seed.get_absolute_url()}/tools"):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        found = Axe().run(page).response["violations"]
        assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []
