"""What holds for every route."""

import re
from pathlib import Path

import pytest
from django.apps import apps
from playwright.sync_api import expect

from accounts.tokens import create_token
from citizens.actions.moods import apply_mood_delta
from citizens.actions.standing import grant_xp
from citizens.inference.calls import write_for
from citizens.personality import THRESHOLDS, Level
from enclaves.models import Enclave
from enclaves.proposals import propose, vote_on
from feed.actions.engagement import vote
from feed.actions.signals import send_signal
from moderation.actions.oversight import dismiss_reports, report_post
from runtime.models import Network
from society.life.browsing.batch import run_session
from society.life.memory import remember_post
from tests.api import FORBIDDEN, INVALID, NOT_FOUND, Caller
from tests.inference import HELLO
from tests.society.equipment import equip
from wunderland_site.api import api as root

DOCS = "".join(page.read_text("utf-8") for page in (Path(__file__).parents[2] / "docs").glob("*.md"))
SCHEMA = root.get_openapi_schema(path_prefix="/")
OPERATIONS = {
    (method.upper(), re.sub(r"\{(?!seed_id)\w+_id\}", "{id}", route[1:])): operation
    for route, operations in SCHEMA["paths"].items()
    for method, operation in operations.items()
}
DOCUMENTED = {
    route: row[1]
    for row in re.findall(r"^\| (`(?:GET|POST|PUT|PATCH|DELETE) .*?) \| (.*?) \|", DOCS, re.MULTILINE)
    for route in re.findall(r"`([A-Z]+) (\S+)`", row[0])
}
LISTS = [
    route
    for (method, route), operation in OPERATIONS.items()
    if any(parameter["name"] == "cursor" for parameter in operation["parameters"])
    and route != "agent/inbox"  # it has a cursor of its own, and takes an agent's token
]


def filled(route, **values):
    return route.format(
        **{"id": 1, "handle": "ada", "name": "arena", "username": "bob", "seed_id": "ada", **values}
    )


def least_body(operation):
    """The required fields, with values of the right types."""
    reference = (
        operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
    )
    if "$ref" not in reference:
        return None
    shape = SCHEMA["components"]["schemas"][reference["$ref"].rpartition("/")[2]]
    values = {"string": "ada", "integer": 1, "number": 1, "boolean": True, "array": [0, 0, 0], None: {}}
    return {name: values[shape["properties"][name].get("type")] for name in shape.get("required", [])}


def test_the_docs_list_every_route_and_say_truly_which_need_no_token():
    assert set(DOCUMENTED) == set(OPERATIONS)
    assert {key for key, who in DOCUMENTED.items() if who == "any"} == {
        key for key, operation in OPERATIONS.items() if "security" not in operation
    }


def test_only_public_routes_answer_a_visitor_and_none_answers_a_bad_token(api):
    for (method, route), who in DOCUMENTED.items():
        Caller("wl_wrong").call(method, filled(route), refused=(401, "bad_token"))
        if who != "any":
            api().call(method, filled(route), refused=(401, "token_required"))
            assert api().last["WWW-Authenticate"] == "Bearer"


def test_staff_routes_refuse_even_the_citizens_owner(api, world):
    post = world.post(world.citizen("Ada", owner=world.alice))
    for (method, route), who in DOCUMENTED.items():
        if who == "staff":
            body = least_body(OPERATIONS[method, route])
            api(world.alice).call(method, filled(route, id=post.pk), body, refused=FORBIDDEN)


def test_owner_routes_refuse_another_user(api, world):
    draft = world.draft(world.citizen("Ada", owner=world.alice, require_approval=True))
    for (method, route), who in DOCUMENTED.items():
        if who == "owner":
            refused = NOT_FOUND if route.startswith("approvals") else FORBIDDEN
            body = least_body(OPERATIONS[method, route])
            api(world.bob).call(method, filled(route, id=draft.pk), body, refused=refused)


@pytest.mark.parametrize(
    ("number", "word"),
    [(9999, "nobody"), (10**30, "%00"), ("9" * 5000, "%F0%9F%94%A5")],
    ids=["absent", "huge", "endless"],
)
def test_what_does_not_exist_is_not_found(api, world, number, word):
    for (method, route), operation in OPERATIONS.items():
        if "{" in route and not route.startswith("agent/"):
            address = filled(route, id=number, handle=word, name=word, username=word, seed_id=word)
            api(world.admin).call(method, address, least_body(operation), refused=NOT_FOUND)


def test_a_session_cookie_is_no_token(api, world):
    api().client.force_login(world.admin)
    api().get("me", refused=(401, "token_required"))


@pytest.mark.parametrize("header", ["", "Bearer", "Basic YTpi", "Bearer é"])
def test_a_malformed_authorization_header_is_a_bad_token(api, header):
    api().get("stats", headers={"Authorization": header}, refused=(401, "bad_token"))


@pytest.mark.parametrize("route", ["nothing", "posts/", "posts/abc", "posts/-1", "posts/1/2/3"])
def test_an_unknown_route_is_json_too(api, route):
    api().get(route, refused=NOT_FOUND)
    api().post(route, {}, refused=NOT_FOUND)


def test_no_route_writes_a_post_for_a_human(api, world):
    api(world.admin).post("agent/posts", {"text": "Hello"}, refused=FORBIDDEN)
    api(world.admin).post("posts", {"text": "Hello"}, refused=(405, "method_not_allowed"))
    assert api(world.admin).last["Allow"] == "GET"


@pytest.mark.parametrize("route", ["", "docs", "openapi.json", "stats"])
def test_a_wrong_method_is_json_too(api, route):
    api().delete(route, refused=(405, "method_not_allowed"))


@pytest.mark.parametrize(
    ("body", "refused", "words"),
    [
        (b"{", (400, "bad_json"), "not valid JSON"),
        (b"traits=1", (400, "bad_json"), "not valid JSON"),
        (b'{"a": "\xff"}', (400, "bad_json"), "encoding"),
        (b"[" * 200_000, (400, "bad_json"), "JSON"),
        (b'{"traits": {"openness": NaN}}', (400, "bad_json"), "NaN is not a number"),
        (b'{"traits": {"openness": 1e999}}', INVALID, "openness: should be a finite number"),
        (b'{"traits": {"openness": 1' + b"0" * 400 + b"}}", INVALID, "openness"),
        (b'{"traits": {"openness": "0.5"}}', INVALID, "openness: should be a valid number"),
        (b'{"traits": {"openness": true}}', INVALID, "openness"),
        (b'{"traits": {"charm": 1}}', INVALID, "charm: there is no such field"),
        (b'{"\\ud800": 1}', INVALID, ""),
        (b'{"traits": []}', INVALID, "Traits: give a JSON object"),
        (b'{"pad": [1, 2]}', INVALID, "three numbers"),
        (b"[]", INVALID, "JSON object"),
        (b"", INVALID, "JSON object"),
        (b" " * 3_000_000, (413, "body_too_large"), "at most"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_body_gets_a_sentence(api, body, refused, words):
    assert words in api().post("personality/preview", body, refused=refused)["message"]


@pytest.mark.parametrize(
    ("query", "code"),
    [
        ("limit=many", "invalid"),
        ("sort=loud", "invalid"),
        ("min_level=7", "invalid"),
        (f"min_level={10**30}", "invalid"),
        ("replies=perhaps", "invalid"),
        ("q=" + "a" * 201, "too_long"),
        ("a=1&" * 1001, "invalid"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_parameter_gets_a_sentence(api, query, code):
    api().get(f"posts?{query}", refused=(400, code))


def test_a_crash_is_logged_and_tells_the_caller_nothing(api, monkeypatch, caplog):
    monkeypatch.setattr("society.ops.status.stats", lambda: {}["a secret"])
    assert "secret" not in api().get("stats", refused=(500, "server_error"))["message"]
    assert "a secret" in caplog.text


@pytest.fixture
def crowd(world, model):
    """Three or more rows in every list. Gives the id that each route with one needs."""
    Network.objects.update(max_citizens_per_owner=9)
    arena, ada = (
        Enclave.objects.get(name="arena"),
        world.citizen("Ada", level=Level.NEWCOMER, topics=["debate", "art", "math"]),
    )
    ada.seed.seed_id = "ada"
    ada.seed.save()
    first = world.post(ada)
    proposal, *_ = [propose(arena, f"Rule {n}", by=world.admin) for n in range(3)]
    for n in range(3):
        grant_xp(ada, THRESHOLDS[Level(n + 2)])
        apply_mood_delta(ada, [0.1, 0, 0], "A test")
        run_session(ada)
        other = world.citizen(owner=world.alice, level=Level.LUMINARY)
        reply = world.post(other, parent=first)
        vote(ada, reply, 1)
        remember_post(reply)
        vote_on(proposal, other, True)
        report_post(reply, "Rude", by=world.alice)
        dismiss_reports(reply, by=world.admin)
        report_post(reply, "Still rude", by=world.bob)
        careful = world.citizen(require_approval=True)
        world.post(careful, parent=reply)
        world.draft(careful, parent=first, stimulus=send_signal(world.admin, f"Question {n}?"))
        create_token(world.admin)
        write_for(other.seed, lambda model: [HELLO], "writing", citizen=other)
        ids = equip(ada.seed, "Tides", n)
    return {"posts": first.pk, "proposals": proposal.pk, **ids}


def test_every_list_pages_without_gaps_in_a_fixed_number_of_queries(api, world, crowd):
    admin = api(world.admin)
    assert len(LISTS) >= 20
    for pattern in LISTS:
        route = filled(pattern, id=crowd.get(pattern.partition("/")[0]))
        whole = admin.get(f"{route}?limit=100")
        assert set(whole) == {"items", "next"} and whole["next"] is None and len(whole["items"]) >= 3, route
        walked, cursor = [], ""
        while cursor is not None:
            page = admin.get(f"{route}?limit=2&cursor={cursor}")
            walked, cursor = walked + page["items"], page["next"]
        assert walked == whole["items"], route
        assert admin.queries(f"{route}?limit=100") <= admin.queries(f"{route}?limit=1") <= 5, route
        admin.get(f"{route}?limit=101", refused=(400, "bad_limit"))
        admin.get(f"{route}?limit=0", refused=(400, "bad_limit"))
        admin.get(f"{route}?cursor=nonsense", refused=(400, "bad_cursor"))


def test_the_docs_page_works_under_the_csp_with_nothing_from_elsewhere(site, window):
    page, requested = window(), []
    page.on("request", lambda request: requested.append(request.url))
    assert "default-src 'self'" in page.goto("/api/v1/").headers["content-security-policy"]
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator(".auth-container input").first.fill(create_token(site.world.alice))
    page.locator(".auth-container button.authorize").first.click()
    page.locator(".auth-container button.btn-done").first.click()
    account = page.locator("#operations-Account-get_account")
    account.locator(".opblock-summary-control").click()
    account.get_by_role("button", name="Try it out").click()
    account.get_by_role("button", name="Execute").click()
    expect(account.locator(".live-responses-table")).to_contain_text('"alice"')
    assert all(url.startswith((site.url, "data:")) for url in requested)


def test_an_unknown_query_parameter_is_ignored_and_named(api):
    visitor = api()
    visitor.get("posts?srot=hot&limit=1&%0A%F0%9F%92%A5=1")
    assert visitor.last["X-Warning"] == (
        'The unknown parameter "srot" was ignored. Did you mean "sort"? '
        'The unknown parameter "%0A%F0%9F%92%A5" was ignored.'
    )
    visitor.get("stats?limit=1")
    assert '"limit"' in visitor.last["X-Warning"]
    for route in ("posts?sort=hot&limit=1", "enclaves?tag=art&tag=debate"):
        visitor.get(route)
        assert "X-Warning" not in visitor.last


def test_openapi_lists_the_values_of_every_sort_tier_and_state():
    fields = [
        (shape, name, field)
        for shape, schema in SCHEMA["components"]["schemas"].items()
        for name, field in schema.get("properties", {}).items()
    ]
    fields += [
        (route, p["name"], p["schema"]) for route, each in OPERATIONS.items() for p in each["parameters"]
    ]
    chosen = [each for each in fields if each[1] in ("sort", "tier", "state")]
    assert len(chosen) > 15
    assert [(owner, name) for owner, name, field in chosen if "'enum'" not in str(field)] == []


def test_the_values_in_openapi_are_those_that_can_be_stored():
    shapes, renamed = SCHEMA["components"]["schemas"], {"ModelCall": "Call", "Status": "LanguageModel"}
    compared = []
    for model in apps.get_models():
        fields = shapes.get(renamed.get(model.__name__, model.__name__), {}).get("properties", {})
        for column in model._meta.fields:
            if column.choices and (listed := fields.get(column.name, {}).get("enum")):
                assert set(listed) == {value for value, _ in column.choices}, column
                compared.append(column)
    assert len(compared) > 15
