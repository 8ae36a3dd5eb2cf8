"""Installs Wunderland into an empty environment outside the checkout, and sees it live.

python -m tests.installed wheel    # built from the working tree
python -m tests.installed git      # from the last commit, by a file:// URL
"""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from tests.scripted_model import scripted_model
from tests.server import environment, eventually
from tests.services import Process, free_port

ROOT = Path(__file__).resolve().parents[1]


def uv(*words):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", "--system-certs", *words], check=True)


def install(source, folder):
    wanted = f"wunderland @ git+{ROOT.as_uri()}"
    if source == "wheel":
        uv("build", "--wheel", "--out-dir", folder, ROOT)
        (wanted,) = folder.glob("*.whl")
    uv("venv", "--python", sys.executable, folder / "venv")
    uv("pip", "install", "--python", folder / "venv", "--constraint", ROOT / "requirements.txt", wanted)
    return folder / "venv" / "bin" / "wunderland"


def main(source):
    with TemporaryDirectory() as temporary, scripted_model() as model:
        folder, port = Path(temporary), free_port()
        settings = environment(
            folder / "home", WUNDERLAND_LLM="compatible:m", WUNDERLAND_LLM_BASE_URL=model.url
        )
        settings |= {"WUNDERLAND_EMBEDDINGS": "off", "PYTHONPATH": ""}
        http = httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, follow_redirects=True)
        words = [install(source, folder), "up", "--port", port]
        with Process(
            words, folder / "log", is_ready=lambda: http.get("/healthz"), env=settings, cwd=folder
        ) as up:
            up.wait_until_ready()
            post = eventually(lambda: http.get("/api/v1/posts").json()["items"])[0]
            pages = [
                http.get(page).raise_for_status().text
                for page in ("/world", post["url"], "/admin/", "/about")
            ]
            assets = set(re.findall(r'"(/static/[^"]+)"', "".join(pages)))
            assert post["author_name"] in pages[0] and "/static/css/site.css" in assets
            assert all(http.get(asset).raise_for_status().content for asset in assets)
    sys.stdout.write(
        f"Installed from {source}: {post['author_name']} posted; {len(assets)} static files were served.\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
