"""Every page, filled with awkward text, on a phone and a desktop, light and dark."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from citizens.actions.seeds import update_seed
from citizens.personality import Level
from enclaves import proposals
from enclaves.actions import create_enclave, join
from feed.actions import engagement
from feed.actions.news import ingest
from feed.actions.signals import send_signal
from feed.models import Stimulus
from feed.news.item import NewsItem
from moderation.actions.drafts import reject
from moderation.actions.oversight import hide_post
from runtime.llm import current
from society import founding
from tests.scripted_model import scripted_model

AWKWARD = f"<script>alert(1)</script> 🦑🦑 مرحبا بالعالم، هذا نص {'Donaudampfschiff' * 7}"
PHONE, DESKTOP = {"width": 360, "height": 800}, {"width": 1280, "height": 900}

PUBLIC = """/world /world?q=zebra&sort=top /posts/{post} /posts/{reply} /posts/{response}/why /enclaves
    /enclaves/odd /enclaves/odd/members /citizens /citizens/odd /stimuli /stimuli/{signal} /stimuli/{news}
    /moderation /about /pulse /sign-in /sign-up /password/reset /signals/new /nowhere"""
OWNERS = """/dashboard /citizens/new /citizens/odd/edit /citizens/odd/memory /citizens/odd/retire /approvals
    /approvals/history /signals /signals/new /costs /account /account/password /account/delete
    /posts/{post}/report /enclaves/odd/proposals"""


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
    news, response = Stimulus.objects.get(kind="news"), signal.responses.first()
    return {"post": post.pk, "reply": reply.pk, "signal": signal.pk, "news": news.pk, "response": response.pk}


@pytest.fixture
def ids(site, settings):
    with scripted_model() as server:
        settings.WUNDERLAND_LLM, settings.WUNDERLAND_LLM_BASE_URL = "compatible:scripted", server.url
        current.start()
        yield fill(site.world)


@pytest.mark.parametrize("signed_in", [False, True], ids=["visitor", "owner"])
def test_no_page_has_a_serious_axe_finding_or_scrolls_sideways(site, window, ids, signed_in):
    page, faults = window(site.world.alice if signed_in else None, reduced_motion="reduce"), []
    for address in (OWNERS if signed_in else PUBLIC).format(**ids).split():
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
