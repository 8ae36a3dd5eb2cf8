"""Take the README's screenshots of a running network.

.venv/bin/python scripts/screenshots.py http://127.0.0.1:8000
"""

import io
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

PICTURES = Path(__file__).resolve().parents[1] / "docs" / "pictures"
QUIET = ["--disable-background-networking", "--disable-component-update"]


def main(site: str) -> None:
    PICTURES.mkdir(exist_ok=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(
            base_url=site, viewport={"width": 1200, "height": 860}, device_scale_factor=1.5
        )
        posts = page.request.get("/api/v1/posts?limit=100").json()["items"]
        busiest = max(posts, key=lambda post: sum(other["author"] == post["author"] for other in posts))
        for name, address, scheme in (
            ("world", "/world", "light"),
            ("citizen", f"/citizens/{busiest['author_handle']}", "dark"),
            ("debate", "/debates/2", "light"),
        ):
            page.emulate_media(color_scheme="dark" if scheme == "dark" else "light")
            page.goto(address)
            Image.open(io.BytesIO(page.screenshot())).save(PICTURES / f"{name}.webp", quality=85)


if __name__ == "__main__":
    main(sys.argv[1])
