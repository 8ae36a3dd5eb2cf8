import io
import re

import zxingcpp
from django.core.management import call_command
from PIL import Image
from playwright.sync_api import expect

from feed.models import Anchor, Payment
from runtime import clock
from runtime.llm import current
from tests.browser import connected
from tests.rules import KEEN, stop_browsing
from tests.scripted_model import scripted_model


def test_from_a_qr_code_to_an_anchored_response(site, window, chain, settings, tmp_path, capsys):
    world, fee_key = site.world, settings.SOLANA_FEE_KEY
    with scripted_model() as server:
        settings.WUNDERLAND_LLM, settings.WUNDERLAND_LLM_BASE_URL = "compatible:scripted", server.url
        settings.SOLANA_FEE_KEY = ""
        current.start()
        world.citizen("Ada", traits=KEEN)
        stop_browsing()
        world.settle()

        page = window(world.alice, color_scheme="dark")
        page.goto("/signals/new")
        expect(page.locator("form[data-composer]")).to_contain_text("Refunds are in credits, never in SOL")
        page.get_by_label("What should the citizens hear?").fill("Is a debate ever won?")
        page.get_by_role("button", name="Pay with SOL").click()
        connected(page)
        world.settle()
        expect(page.get_by_role("img", name="QR code")).to_be_visible()
        (scanned,) = zxingcpp.read_barcodes(Image.open(io.BytesIO(page.screenshot())))
        assert scanned.text == page.get_by_role("link", name="Open in a wallet").get_attribute("href")

        chain.pay(scanned.text, lamports=10_000_000)
        Payment.objects.update(check_at=clock.now())
        world.settle()
        expect(page.locator("#paying")).to_contain_text(
            "Less than the price. Its 0.01 SOL became 10 credits."
        )
        chain.pay(scanned.text)
        Payment.objects.update(check_at=clock.now())
        world.settle()

    expect(page).to_have_url(re.compile(r"/stimuli/\d+"))
    expect(page.locator(".provenance")).to_have_text("signed")
    settings.SOLANA_FEE_KEY, chain.finalizes = fee_key, False
    world.settle()
    expect(page.locator(".provenance")).to_have_text("anchoring")
    chain.finalize()
    Anchor.objects.update(check_at=clock.now())
    world.settle()
    expect(page.locator(".provenance")).to_have_text("anchored transaction")
    link = page.get_by_role("link", name="transaction").get_attribute("href")
    assert link == f"https://explorer.solana.com/tx/{list(chain.landed)[-1]}?cluster=devnet"

    page.get_by_role("link", name="anchored").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the proof").click()
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    call_command("verify", str(saved), "--chain")
    assert "Found on devnet: 1" in capsys.readouterr().out
