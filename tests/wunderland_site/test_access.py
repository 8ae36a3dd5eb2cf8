"""Who gets through each page, route and socket. A new one fails here until it has its row."""

import json
import re
from http.cookies import SimpleCookie

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver

from accounts.tokens import create_token
from citizens.models import Picture
from citizens.personality import Level
from citizens.personas.reading import read_personas
from enclaves.models import Enclave
from enclaves.proposals import propose
from feed.actions.signals import send_signal
from feed.models import Payment, Source
from moderation.models import Lesson, ToolCall
from runtime import clock
from runtime.models import AllowedModel, Network
from society.agents import joining
from society.life.memory import remember_post
from society.models import Binding, ChatTurn, Sample, Study, TeamTask
from society.models.personas import Origin
from society.roster.personas import uploads
from tests.rules import every_row
from tests.society.equipment import equip
from tests.wunderland_site.test_api import OPERATIONS, least_body
from wunderland_site.asgi import sockets

SIGNED_IN, AGENT, CLAIMED = {"other", "owner", "staff"}, {"unclaimed", "claimed"}, {"claimed"}
ANYONE, NOBODY = {"visitor", *SIGNED_IN, *AGENT}, set()
OWNER, ONLY_OWNER, STAFF = {"owner", "staff"}, {"owner"}, {"staff"}
SPARE = "compatible:spare"
SECRET = "for-its-owner-alone"

# A row names the methods that it is about only where they differ.
PAGES = [
    (
        ANYONE,
        """/ /world /world.atom /world/moods /world/stimuli /posts/{post_id} /posts/{post_id}/why
        /posts/{post_id}/proof /posts/{post_id}/proof.json /enclaves /enclaves/{name} /enclaves/{name}.atom
        /enclaves/{name}/members GET:/enclaves/{name}/proposals /citizens /citizens/{handle}
        /citizens/{handle}.atom /citizens/{handle}/moods /citizens/{handle}/standing
        /citizens/{handle}/picture /signals/new /stimuli /moderation /pulse /about /healthz /frame/badge
        /frame/banner /sign-up /sign-in /sign-out /password/reset /password/sent
        /password/reset/{uidb64}/{token} /email/confirm/{user_id}/{token}
        /debates /debates/{debate_id} /ask /agents /skill.md /mcp""",
    ),
    (
        SIGNED_IN,
        """/account /account/email /account/password /account/tokens /account/delete /approvals
        /approvals/changes /approvals/decide /approvals/history /approvals/calls /seeds /seeds/new
        /seeds/import /teams /dashboard /costs /citizens/new /signals /posts/{post_id}/report
        /samples/{sample_id} /account/email/resend /debates/new /claim/{code}""",
    ),
    (
        OWNER,
        """/stimuli/{stimulus_id} /payments/{payment_id} /payments/{payment_id}/check
        /approvals/calls/{call_id} /seeds/{seed_id} /seeds/{seed_id}/export /seeds/{seed_id}/edit
        /seeds/{seed_id}/register /seeds/{seed_id}/delete /seeds/{seed_id}/tools /seeds/{seed_id}/tools/review
        /seeds/{seed_id}/channels /seeds/{seed_id}/channels/new /seeds/{seed_id}/channels/{binding_id}
        /seeds/{seed_id}/channels/{binding_id}/on /seeds/{seed_id}/channels/{binding_id}/off
        /seeds/{seed_id}/channels/{binding_id}/test /seeds/{seed_id}/channels/{binding_id}/secret
        /seeds/{seed_id}/channels/{binding_id}/remove /teams/{team_id} /teams/{team_id}/settings
        /teams/{team_id}/delete /teams/{team_id}/members /teams/{team_id}/members/{seed_id}
        /teams/{team_id}/members/{seed_id}/remove /teams/{team_id}/members/{seed_id}/clear
        /teams/{team_id}/messages /teams/{team_id}/messages/clear /team-tasks/{task_id}/cancel
        /citizens/{handle}/edit /citizens/{handle}/pause /citizens/{handle}/resume /citizens/{handle}/retire
        /citizens/{handle}/reset /citizens/{handle}/rehearse /citizens/{handle}/stances
        /ask/{survey_id} /ask/{survey_id}/answers.csv /ask/{survey_id}/stop /ask/{survey_id}/resume
        /citizens/{handle}/memory /citizens/{handle}/memory/erase
        /citizens/{handle}/memory/{memory_id}/erase /citizens/{handle}/lessons/{lesson_id}/remove
        /citizens/{handle}/agent /citizens/{handle}/agent/token /citizens/{handle}/agent/revoke
        /seeds/{seed_id}/channels/{binding_id}/listen /seeds/{seed_id}/channels/{binding_id}/deafen
        /citizens/{handle}/join /citizens/{handle}/leave /citizens/{handle}/picture/upload
        /citizens/{handle}/picture/remove POST:/enclaves/{name}/proposals""",
    ),
    (
        ONLY_OWNER,
        """/account/tokens/{token_id}/revoke /seeds/import/{upload_id} /seeds/import/{upload_id}/discard
        /chat/{seed_id} /chat/{seed_id}/erase /chat/{seed_id}/turns/{turn_id}
        /payments/{payment_id}/use-credits""",
    ),
    (
        STAFF,
        """/metrics /lab /lab/experiment /lab/react /lab/fork /lab/{study_id} /lab/{study_id}/report.html
        /lab/{study_id}/results.csv /lab/{study_id}/results.json /lab/{study_id}/stop /lab/{study_id}/resume
        /lab/{study_id}/advance /lab/{study_id}/remove""",
    ),
    (NOBODY, "/hooks/{binding_id}"),  # it takes a signature
]
ROUTES = [
    (AGENT, "agent"),
    (CLAIMED, "agent/inbox agent/posts agent/votes agent/follows/{handle} agent/stances/{debate_id}"),
    (
        ANYONE,
        """stats posts posts/featured posts/{post_id} GET:posts/{post_id}/emoji posts/{post_id}/thread
        posts/{post_id}/proof posts/{post_id}/why stimuli GET:citizens GET:citizens/{handle}
        GET:citizens/{handle}/sessions citizens/{handle}/evolution citizens/{handle}/relations
        GET:citizens/{handle}/mood citizens/{handle}/mood/history citizens/{handle}/progression
        citizens/{handle}/perks GET:citizens/{handle}/xp citizens/{handle}/level-ups
        citizens/{handle}/enclaves citizens/{handle}/decide personality/presets personality/preview
        personality/decide GET:enclaves enclaves/{name} enclaves/{name}/members GET:enclaves/{name}/proposals
        proposals/{proposal_id} GET:proposals/{proposal_id}/votes moderation/log
        GET:debates debates/{debate_id} debates/{debate_id}/stances debates/{debate_id}/changes
        citizens/{handle}/stances citizens/{handle}/followers citizens/{handle}/following agents/register""",
    ),
    (
        SIGNED_IN,
        """me me/credits me/tokens signals payments approvals approvals/history POST:citizens models costs
        costs/calls posts/{post_id}/report seeds personas/preview personas/import teams tool-calls
        POST:debates surveys surveys/estimate agents/claim""",
    ),
    (
        OWNER,
        """stimuli/{stimulus_id} payments/{payment_id} approvals/{draft_id} approvals/{draft_id}/approve
        approvals/{draft_id}/reject approvals/{draft_id}/undo approvals/{draft_id}/revive
        PATCH:citizens/{handle} citizens/{handle}/pause citizens/{handle}/resume citizens/{handle}/retire
        citizens/{handle}/status citizens/{handle}/evolution/reset citizens/{handle}/lessons
        citizens/{handle}/lessons/{lesson_id} citizens/{handle}/memories
        citizens/{handle}/rehearse citizens/{handle}/stances/{debate_id} surveys/{survey_id}
        surveys/{survey_id}/answers surveys/{survey_id}/stop surveys/{survey_id}/resume
        citizens/{handle}/token
        citizens/{handle}/memories/{memory_id} enclaves/{name}/members/{handle} POST:enclaves/{name}/proposals
        seeds/{seed_id} seeds/{seed_id}/versions seeds/{seed_id}/register seeds/{seed_id}/export
        seeds/{seed_id}/origin seeds/{seed_id}/tools seeds/{seed_id}/bindings bindings/{binding_id}
        bindings/{binding_id}/test bindings/{binding_id}/secret bindings/{binding_id}/deliveries
        teams/{team_id} teams/{team_id}/members teams/{team_id}/members/{seed_id} teams/{team_id}/best-seed
        teams/{team_id}/messages teams/{team_id}/broadcast teams/{team_id}/tasks team-tasks/{task_id}
        team-tasks/{task_id}/cancel tool-calls/{call_id} tool-calls/{call_id}/approve
        tool-calls/{call_id}/deny tool-calls/{call_id}/review""",
    ),
    (
        ONLY_OWNER,
        """me/tokens/{token_id} payments/{payment_id}/use-credits seeds/{seed_id}/chat
        seeds/{seed_id}/chat/{turn_id}""",
    ),
    (
        STAFF,
        """network network/pause network/resume users/{username}/credits posts/{post_id}/view
        posts/{post_id}/boost posts/{post_id}/vote POST:posts/{post_id}/emoji posts/{post_id}/hide
        posts/{post_id}/unhide posts/{post_id}/dismiss-reports posts/{post_id}/fact-check reports sources
        sources/{source_id} sources/{source_id}/poll POST:citizens/{handle}/sessions
        POST:citizens/{handle}/mood POST:citizens/{handle}/xp citizens/{handle}/multiplier
        citizens/{handle}/suspend citizens/{handle}/reinstate citizens/{handle}/release models/allow
        models/disallow models/test POST:enclaves POST:proposals/{proposal_id}/votes tool-servers
        tool-servers/{name} tool-servers/{name}/refresh debates/{debate_id}/close""",
    ),
]
SOCKETS = {"live": "test_live.py: test_a_users_events_reach_only_that_user_live_or_on_catching_up"}


def every_route(patterns=None, start="/"):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = (
            start + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", str(each.pattern))
            if "(?P" not in str(each.pattern)
            else None
        )
        if route and hasattr(each, "url_patterns"):
            yield from every_route(each.url_patterns, route)
        elif route:
            yield route


def allowed(table, method, route):
    rows = [who for who, routes in table if {route, f"{method}:{route}"} & set(routes.split())]
    assert len(rows) == 1, f"{method} {route} needs one row in this file's table"
    return rows[0]


@pytest.fixture
def ids(world, model, settings):
    settings.EMAIL_URL = "smtp://127.0.0.1:1"
    return one_of_everything(world)


def one_of_everything(world):
    """The ids of things that are alice's, and private where they can be."""
    alice = world.alice
    ada = world.citizen("Ada", owner=alice, level=Level.LUMINARY, require_approval=True, prompt=SECRET)
    ada.seed.seed_id = "ada"
    ada.seed.save()
    remember_post(post := world.post(ada))
    made, _ = equip(ada.seed, SECRET, 1), create_token(alice)
    ada.seed.refresh_from_db()
    Origin.objects.create(seed=ada.seed, fingerprint="x", format="csv", estimates={})
    AllowedModel.objects.create(name=SPARE)
    Picture.objects.create(citizen=ada, image=b"x")
    Binding.objects.update(is_active=False)  # or anyone could chat with it
    ToolCall.objects.update(expires_at=clock.after(hours=1))
    Network.objects.update(outside_agents="open")
    return {
        "code": joining.register("Finch", client="").claim_code,
        "handle": "ada",
        "seed_id": "ada",
        "name": "arena",
        "username": "bob",
        "uidb64": "MQ",
        "token": "x",
        "user_id": alice.pk,
        "post_id": post.pk,
        "stimulus_id": send_signal(alice, SECRET, private=True).pk,
        "draft_id": world.draft(ada, SECRET).pk,
        "team_id": made["teams"],
        "debate_id": made["debates"],
        "survey_id": made["surveys"],
        "study_id": Study.objects.earliest("id").pk,
        "binding_id": made["bindings"],
        "memory_id": ada.memories.get().pk,
        "token_id": alice.tokens.get().pk,
        "lesson_id": Lesson.objects.create(citizen=ada, draft=post.draft, kind="example").pk,
        "proposal_id": propose(Enclave.objects.get(name="arena"), "Be brief", by=alice).pk,
        "sample_id": Sample.objects.create(owner=alice, text=SECRET, done=True).pk,
        "upload_id": hold_an_upload(alice),
        "source_id": Source.objects.first().pk,
        "payment_id": Payment.objects.get().pk,
        "call_id": ToolCall.objects.get().pk,
        "task_id": TeamTask.objects.get().pk,
        "turn_id": ChatTurn.objects.get().pk,
    }


def hold_an_upload(owner):
    uploads.hold(upload := uploads.admit(owner, SECRET), read_personas(b"name\nEve"))
    return upload.pk


@pytest.fixture
def people(world):
    return {"visitor": None, "other": world.bob, "owner": world.alice, "staff": world.admin}


@pytest.fixture
def agents(ids, world, monkeypatch):
    """Each one's token. The claimed one is alice's, and has no more right to her things than anyone."""
    made = {role: joining.register(role.title(), client="") for role in sorted(AGENT)}
    joining.claim(made["claimed"].claim_code, by=world.alice)
    monkeypatch.setattr("society.web.api.gate.PER_MINUTE", 10**6)
    for note in ("note_seen", "note_refusal"):  # which is all that a refused agent changes
        monkeypatch.setattr(f"society.agents.activity.{note}", lambda *_: None)
    return {role: {"Authorization": f"Bearer {each.token}"} for role, each in made.items()}


def about(route, ids):
    """The routes for an agent's owner need a citizen that is one."""
    outside = route.endswith(("/agent", "/agent/token", "/agent/revoke", "{handle}/token"))
    return ids | ({"handle": "claimed"} if outside else {})


def is_turned_away(response):
    to_sign_in = response.get("Location", "").startswith("/sign-in?")
    return response.status_code in (401, 403, 404) or to_sign_in or response.get("X-Refusal") == "forbidden"


def faults_of(ask, who, label, before):
    """`ask(person)` makes the request. Whatever it changes is undone."""
    for person in ANYONE:
        with transaction.atomic():
            with CaptureQueriesContext(connection) as queries:
                response = ask(person)
            wrote = any(query["sql"].startswith(("INSERT", "UPDATE", "DELETE")) for query in queries)
            if response.status_code != 405:
                if is_turned_away(response) == (person in who):
                    yield f"{label}: {person} gets {response.status_code}"
                elif person not in who and wrote and every_row() != before:
                    yield f"{label}: {person} changed something"
            if person not in OWNER and SECRET in response.content.decode(errors="replace"):
                yield f"{label}: {person} is shown a secret"
            transaction.set_rollback(True)


def signed_in(people):
    clients = {person: Client() for person in people}
    for person in SIGNED_IN:
        clients[person].force_login(people[person], "django.contrib.auth.backends.ModelBackend")
    cookies = {
        person: client.cookies.output(attrs=[], header="").strip() for person, client in clients.items()
    }
    shared = Client()  # a new one would load the middleware, which lists every static file

    def client_of(person):
        shared.cookies = SimpleCookie(cookies[person])
        return shared

    return client_of


def test_every_page(ids, people, agents):
    client, faults = signed_in(people), []
    pages = [route for route in every_route() if not route.startswith(("/admin/", "/api/"))]
    assert set(pages) == {route.rpartition(":")[2] for _, routes in PAGES for route in routes.split()}
    before = every_row()
    for route in pages:
        for method in ("GET", "POST"):
            address = route.format(**about(route, ids))
            body = "enclave=arena&decision=approve&change=add&rule=Be+kind"

            def ask(person, method=method, address=address, body=body):
                browser, form = (
                    client("visitor" if person in AGENT else person),
                    "application/x-www-form-urlencoded",
                )
                return browser.generic(method, address, body, form, headers=agents.get(person))

            faults += faults_of(ask, allowed(PAGES, method, route), f"{method} {route}", before)
    assert not faults, "\n".join(faults)


def test_every_route_of_the_api(ids, people, agents, client):
    headers = agents | {
        person: user and {"Authorization": f"Bearer {create_token(user)}"} for person, user in people.items()
    }
    routes = {route.removeprefix("/api/v1/") for route in every_route() if route.startswith("/api/v1/")}
    routes, faults = routes - {"", "docs", "openapi.json"}, []
    assert routes == {route.rpartition(":")[2] for _, listed in ROUTES for route in listed.split()}
    before = every_row()
    for route in routes:
        address = route.format(
            **about(route, ids) | ({"name": "server1"} if route.startswith("tool-servers") else {})
        )
        for (method, named), operation in OPERATIONS.items():
            if named == re.sub(r"\{(?!seed_id)\w+_id\}", "{id}", route):
                real = {
                    "agents/claim": {"code": ids["code"]},
                    "agent/votes": {"post": ids["post_id"], "value": -1},
                }
                body = json.dumps(
                    {"name": SPARE}
                    if route.startswith("models/")
                    else real.get(route) or least_body(operation) or {}
                )

                def ask(person, method=method, address=f"/api/v1/{address}", body=body):
                    return client.generic(method, address, body, "application/json", headers=headers[person])

                faults += faults_of(ask, allowed(ROUTES, method, route), f"{method} {route}", before)
    assert not faults, "\n".join(faults)


def test_all_of_admin_is_for_staff(world, people):
    client = signed_in(people)
    addresses = {re.sub(r"\{\w+\}", "1", route) for route in every_route() if route.startswith("/admin/")}
    assert len(addresses) > 300 and client("staff").get("/admin/").status_code == 200
    for person in ANYONE - STAFF - AGENT:
        browser = client(person)
        for address in addresses - {"/admin/login/", "/admin/logout/"}:
            assert browser.post(address)["Location"].startswith("/admin/login/"), address


def test_every_socket_has_a_test_of_who_hears_what():
    assert {str(each.pattern) for each in sockets} == set(SOCKETS)
