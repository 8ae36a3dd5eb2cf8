from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from citizens.actions.seeds import create_seed
from runtime.llm import current
from tests.browser import connected
from tests.scripted_model import scripted_model
from tests.society.teams.cast import make_team, scripted


def test_an_owner_runs_a_team_without_javascript(client, world, model):
    client.force_login(world.alice)
    model.answer = scripted()
    assert "No teams yet" in client.get("/teams").text
    members = client.post("/teams", {"name": "Ops", "strategy": "specialized"}).url
    url = members.removesuffix("/members")
    create_seed(world.alice, "Ada", seed_id="ada")
    typed = {"seed": "ada", "role": "clerk", "capabilities": "sql; databases; 0,9\nbroken"}
    page = client.post(members, typed).text
    assert "Line 2 needs" in page and "broken" in page
    assert "0.90" in client.post(members, typed | {"capabilities": "sql; databases; 0,9"}, follow=True).text
    assert "sql; databases; 0.9" in client.get(f"{members}/ada").text
    assert "unread" in client.post(f"{url}/messages", {"topic": "Hello"}, follow=True).text
    task = {"text": "Tune the database", "to": "by:specialized"}
    page = client.post(url, task | {"preview": ""}).text
    assert "It declares sql" in page and "No tasks yet" in page
    client.post(url, task)
    world.settle()
    page = client.get(url).text
    assert "So says Ada." in page and "read 1 message" in page
    assert "inactive" in client.post(f"{members}/ada", {"role": "clerk"}, follow=True).text
    refused = client.post(url, task)
    assert refused["X-Refusal"] == "no_members" and "Tune the database</textarea>" in refused.text
    settings = {"name": "Ops", "strategy": "broadcast", "max_seeds": 5, "max_depth": 6, "max_calls": 9}
    assert "max_depth" in client.post(f"{url}/settings", settings).context["form"].errors
    assert "Saved" in client.post(f"{url}/settings", settings | {"max_depth": 0}, follow=True).text
    assert "Erased 1 message" in client.post(f"{url}/messages/clear", follow=True).text
    assert "left the team" in client.post(f"{members}/ada/remove", follow=True).text
    assert "No teams yet" in client.post(f"{url}/delete", follow=True).text


def test_an_owner_watches_a_task_being_routed_and_answered(site, window, settings):
    url = make_team(site.world.alice).get_absolute_url()
    with scripted_model(scripted(kind="creation", nova="<img src=x> Call it Lantern.")) as server:
        settings.WUNDERLAND_LLM, settings.WUNDERLAND_LLM_BASE_URL = "compatible:scripted", server.url
        current.start()
        site.world.settle()
        page = window(site.world.alice, viewport={"width": 360, "height": 740})
        page.goto(url)
        page.get_by_label("Task", exact=True).fill("What shall we call the market?")
        page.get_by_role("button", name="Give the task").click()
        expect(page.locator(".task")).to_contain_text("is deciding")
        connected(page)
        page.get_by_label("Task", exact=True).fill("Half typed")
        site.world.settle()
    expect(page.locator(".answer")).to_have_text("<img src=x> Call it Lantern.")
    expect(page.get_by_label("Task", exact=True)).to_have_value("Half typed")
    page.get_by_text("Routed to Nova").click()
    expect(page.locator(".task")).to_contain_text("the router took it for creation")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    found = Axe().run(page).response["violations"]
    assert [each["id"] for each in found if each["impact"] in ("serious", "critical")] == []
