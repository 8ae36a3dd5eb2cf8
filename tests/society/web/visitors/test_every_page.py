"""Every page, filled with awkward text, on a phone and a desktop, light and dark."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from citizens.actions.seeds import create_seed, update_seed
from citizens.personality import Level
from citizens.personas.reading import read_personas
from enclaves import proposals
from enclaves.actions import create_enclave, join
from feed.actions import engagement
from feed.actions.news import ingest
from feed.actions.signals import send_signal
from feed.debates.actions import open_debate, set_stance
from feed.debates.stances import note_spread
from feed.models import Stimulus
from feed.news.item import NewsItem
from feed.payments.actions import request_payment
from feed.payments.queries import pay_link
from moderation.actions.drafts import reject
from moderation.actions.oversight import hide_post
from runtime.llm import current
from society import open_network
from society.bindings import chat
from society.bindings.actions import bind
from society.models import Answer
from society.roster import founding
from society.roster.personas import uploads
from tests.scripted_model import scripted_model

AWKWARD = f"<script>alert(1)</script> 🦑🦑 مرحبا بالعالم، هذا نص {'Donaudampfschiff' * 7}"
PHONE, DESKTOP = {"width": 360, "height": 800}, {"width": 1280, "height": 900}

PUBLIC = """/world /world?q=zebra&sort=top /posts/{post} /posts/{reply} /posts/{response}/why /enclaves
    /enclaves/odd /enclaves/odd/members /citizens /citizens/odd /stimuli /stimuli/{signal} /stimuli/{news}
    /moderation /about /pulse /sign-in /sign-up /password/reset /signals/new /nowhere
    /posts/{response}/proof /debates /debates/{debate}"""
OWNERS = """/dashboard /citizens/new /citizens/odd/edit /citizens/odd/memory /citizens/odd/retire /approvals
    /approvals/history /signals /signals/new /costs /account /account/password /account/delete
    /posts/{post}/report /enclaves/odd/proposals /payments/{payment} /debates/new
    /citizens/odd/stances /ask /ask/{survey}"""
SEEDS = """/seeds /seeds/new /seeds/import /seeds/import/{upload} /seeds/bare /seeds/bare/edit
    /seeds/bare/tools /seeds/bare/channels /seeds/bare/channels/new?platform=discord {binding} /chat/bare
    /teams {team} {team}/members {team}/messages {team}/settings"""


def fill(world):
    founding.create_founders(world.admin)
    odd = world.citizen("W" * 60, handle="odd", owner=world.alice, level=Level.INFLUENCER, topics=["m" * 60])
    update_seed(odd.seed, by=world.alice, bio=AWKWARD)
    other = world.citizen("<i>مرحبا</i> 🦑", owner=world.alice, require_approval=True)
    enclave = create_enclave(
        "odd", by=world.admin, display_name="M" * 60, description=AWKWARD, rules=[AWKWARD]
    )
    join(odd, enclave)
    proposals.propose(enclave, "W" * 200, by=world.alice)
    ingest([NewsItem("one", AWKWARD, AWKWARD, "https://example.org/" + "a" * 200)], source_name="W" * 100)
    signal = send_signal(world.alice, AWKWARD, tier="high")
    world.settle()
    post = reply = world.post(odd, AWKWARD, enclave="odd")
    for author in [world.citizen(), odd] * 4:
        reply = world.post(author, AWKWARD, parent=reply)
    engagement.vote(other, post, 1)
    engagement.react(other, post, "alien")
    hide_post(world.post(world.citizen(), parent=post), AWKWARD, by=world.admin)
    reject(world.draft(other, AWKWARD), by=world.alice, reason=AWKWARD)
    world.draft(other, AWKWARD, parent=post)
    world.settle()
    debate = open_debate(AWKWARD, by=world.admin, tags=["m" * 60])
    for stance in (-1, 1):
        set_stance(odd, debate, stance, by=world.alice)
        note_spread(debate)
    world.post(odd, f"For. {AWKWARD}", debate=debate)
    survey = open_network().as_user("alice").surveys.start(AWKWARD, scale=[1, 5], citizens=["odd"])
    Answer.objects.create(survey_id=survey.id, citizen=odd, question=0, value=3)
    opinions = {"debate": debate.pk, "survey": survey.id}
    news, response = Stimulus.objects.get(kind="news"), signal.responses.first()
    return {
        "post": post.pk,
        "reply": reply.pk,
        "signal": signal.pk,
        "news": news.pk,
        "response": response.pk,
        **opinions,
    }


def fill_seeds(world):
    seed = create_seed(world.alice, "W" * 60, seed_id="bare", bio=AWKWARD, prompt=AWKWARD)
    update_seed(seed, by=world.alice, traits={"openness": 0.1})
    binding = bind(seed, by=world.alice, platform="discord", channel_id="W" * 60)
    bind(seed, by=world.alice, platform="webchat", channel_id="main")
    chat.say(seed, world.alice, AWKWARD)
    teams = open_network().as_user("alice").teams
    team = teams.create("W" * 60)
    teams.add_member(team, seed, "M" * 40)
    teams.send_message(team, None, seed, AWKWARD)
    teams.give_task(team, AWKWARD)
    upload = uploads.admit(world.alice, "W" * 100)
    uploads.hold(upload, read_personas(f"name,bio,openness\n{'W' * 60},{AWKWARD},0.2".encode()))
    world.settle()
    return {"binding": binding.get_absolute_url(), "team": f"/teams/{team.id}", "upload": upload.pk}


@pytest.fixture
def ids(site, settings, chain):
    with scripted_model() as server:
        settings.WUNDERLAND_LLM, settings.WUNDERLAND_LLM_BASE_URL = "compatible:scripted", server.url
        current.start()
        payment = request_payment(site.world.alice, AWKWARD)
        chain.pay(pay_link(payment), lamports=2_000_000)
        yield fill(site.world) | fill_seeds(site.world) | {"payment": payment.pk}


@pytest.mark.parametrize("addresses", [PUBLIC, OWNERS, SEEDS], ids=["visitor", "owner", "seeds"])
def test_no_page_has_a_serious_axe_finding_or_scrolls_sideways(site, window, ids, addresses):
    page, faults = window(None if addresses is PUBLIC else site.world.alice, reduced_motion="reduce"), []
    for address in addresses.format(**ids).split():
        assert page.goto(address).status == (404 if address == "/nowhere" else 200), address
        page.evaluate("document.querySelectorAll('main details').forEach((fold) => fold.open = true)")
        for size, scheme in ((PHONE, "dark"), (DESKTOP, "light")):
            page.set_viewport_size(size)
            page.emulate_media(color_scheme=scheme)
            if page.evaluate("document.documentElement.scrollWidth") > size["width"]:
                faults.append(f"{address} scrolls sideways at {size['width']} px")
            faults += [
                f"{address} ({scheme}): {found['id']} at {[node['target'] for node in found['nodes']][:3]}"
                for found in Axe().run(page).response["violations"]
                if found["impact"] in ("serious", "critical")
            ]
    assert faults == []


def test_a_first_visit_to_the_world_is_under_150_kb_and_all_from_this_site(site, window, ids):
    page, requests = window(), []
    page.on("requestfinished", lambda request: requests.append(request))
    page.goto("/world", wait_until="networkidle")
    assert all(request.url.startswith(site.url) for request in requests)
    sizes = [request.sizes() for request in requests]
    assert 10_000 < sum(size["responseBodySize"] + size["responseHeadersSize"] for size in sizes) < 150_000
