"""The product's settings, on a data folder of the tests' own and with nothing reaching the network."""

import atexit
import os
import shutil
import tempfile

from runtime.llm.providers import VARIABLES

os.environ["WUNDERLAND_HOME"] = tempfile.mkdtemp(prefix="wunderland-tests-")
atexit.register(shutil.rmtree, os.environ["WUNDERLAND_HOME"], ignore_errors=True)
for name in (
    "WUNDERLAND_URL",
    "EMAIL_URL",
    "REDIS_URL",
    "WUNDERLAND_SECRET_KEY",
    "WUNDERLAND_LLM_API_KEY",
    "SOLANA_RPC_URL",
    "SOLANA_TREASURY",
    "SOLANA_FEE_KEY",
    *VARIABLES,
):
    os.environ.pop(name, None)
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ.update(WUNDERLAND_NEWS="off", WUNDERLAND_LLM="none", WUNDERLAND_EMBEDDINGS="off")

from wunderland_site.settings import *  # noqa: E402, F403
from wunderland_site.settings import DATABASES, WUNDERLAND_HOME  # noqa: E402

os.environ.pop("DATABASE_URL", None)  # a process that a test starts has a database of its own
DATABASES["default"]["CONN_MAX_AGE"] = 0
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, because threads cannot wait their turn on a database in memory.
    DATABASES["default"]["TEST"] = {"NAME": WUNDERLAND_HOME / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
WUNDERLAND_VISITOR_REQUESTS = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
