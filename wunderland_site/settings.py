"""Settings come from the environment, or `.env` in the data folder. See docs/settings.md."""

import os
import re
import sys
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from runtime import env_file, isolation
from runtime.llm.providers import provider_with_key
from runtime.solana.keys import require_usable

from .home import data_folder, secret_key

django_stubs_ext.monkeypatch()

WUNDERLAND_HOME = data_folder()
env = environ.Env()
for _name, _value in env_file.read(WUNDERLAND_HOME / ".env").items():
    os.environ.setdefault(_name, _value)

WUNDERLAND_FORK = (WUNDERLAND_HOME / isolation.FORK_MARKER).exists()
if WUNDERLAND_FORK:
    os.environ.update(isolation.CUT_OFF)


def _text(name: str, default: str = "") -> str:
    """django-environ takes whatever follows a leading `$` for another variable's name, though it be a key."""
    text = os.environ.get(name, default)
    other = text.lstrip("$")
    names_another = other in os.environ or re.fullmatch(r"[A-Z][A-Z\d_]*", other)
    return str(env.str(name, default)) if names_another else text


def _number(name: str, default: int) -> int:
    text = _text(name).strip() or str(default)
    if not text.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number.")
    return int(text)


def _url(name: str, *schemes: str) -> str:
    """A library's own complaint could quote part of the password."""
    with suppress(ValueError):
        if (parts := urlsplit(_text(name))).scheme in schemes and parts.port != 0 and "@" not in parts.path:
            return _text(name)
    shape = f"{schemes[0]}://user:password@host:port/database"
    raise ImproperlyConfigured(
        f"{name} must look like {shape}, with any / # ? @ in the password percent-encoded."
    )


def _choice(name: str, default: str, *others: str) -> str:
    if (chosen := _text(name).strip().lower() or default) not in (default, *others):
        raise ImproperlyConfigured(f"{name} must be one of {', '.join([default, *others])}.")
    return chosen


WUNDERLAND_LLM = _text("WUNDERLAND_LLM").strip() or provider_with_key(os.environ) or "embedded"
WUNDERLAND_LLM_BASE_URL = _text("WUNDERLAND_LLM_BASE_URL")
WUNDERLAND_LLM_API_KEY = _text("WUNDERLAND_LLM_API_KEY")
WUNDERLAND_EMBEDDINGS = WUNDERLAND_LLM.lower() != "none" and env.bool("WUNDERLAND_EMBEDDINGS", True)
WUNDERLAND_NEWS = _text("WUNDERLAND_NEWS", "on").lower() not in {"off", "0", "false", "no"}
WUNDERLAND_URL = _text("WUNDERLAND_URL").rstrip("/")
SEMANTIC_SCHOLAR_API_KEY = _text("SEMANTIC_SCHOLAR_API_KEY")
TELEGRAM_API_URL = _text("TELEGRAM_API_URL").strip().rstrip("/") or "https://api.telegram.org"
REDIS_URL = _text("REDIS_URL")
EMAIL_URL = _text("EMAIL_URL")
SOLANA_RPC_URL = _text("SOLANA_RPC_URL").strip()
SOLANA_TREASURY = _text("SOLANA_TREASURY").strip()
SOLANA_FEE_KEY = _text("SOLANA_FEE_KEY").strip()
if sys.argv[1:2] not in (
    ["solanakey"],
    ["restore"],
):  # which make the file that the settings may already name
    require_usable(SOLANA_RPC_URL, SOLANA_TREASURY, SOLANA_FEE_KEY, WUNDERLAND_HOME)

WUNDERLAND_VISITOR_REQUESTS = _number("WUNDERLAND_VISITOR_REQUESTS", 3000)
WUNDERLAND_SOCKETS_PER_CLIENT = _number("WUNDERLAND_SOCKETS_PER_CLIENT", 100)

WUNDERLAND_SECRET_KEY = _text("WUNDERLAND_SECRET_KEY").strip()
if WUNDERLAND_SECRET_KEY.startswith("$") and (WUNDERLAND_HOME / "secret_key").exists():
    WUNDERLAND_SECRET_KEY = ""  # a release that read it as empty has sealed this world with the file
SECRET_KEY = WUNDERLAND_SECRET_KEY or secret_key(WUNDERLAND_HOME)
DEBUG = env.bool("WUNDERLAND_DEBUG", False)

_public = urlsplit(WUNDERLAND_URL)
if WUNDERLAND_URL and (_public.scheme not in {"http", "https"} or not _public.hostname or _public.path):
    raise ImproperlyConfigured("WUNDERLAND_URL must look like https://wunderland.example.org, with no path.")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *filter(None, [_public.hostname])]
CSRF_TRUSTED_ORIGINS = [WUNDERLAND_URL] if WUNDERLAND_URL else []
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"
if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, _public.netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$", "^api/"]  # for programs on the proxy's side
    # Short until the operator raises it, since browsers cannot be told to forget it.
    SECURE_HSTS_SECONDS = _number("WUNDERLAND_HSTS_SECONDS", 3600)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

INSTALLED_APPS = [
    "society",
    "moderation",
    "feed",
    "enclaves",
    "citizens",
    "accounts",
    "runtime",
    "wunderland_site.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "runtime.web.traffic.Traffic",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "csp.middleware.CSPMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "society.web.api.gate.AgentGate",
    "accounts.visitors.VisitorLimit",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "runtime.pages.PageMiddleware",
    "runtime.once.OnceMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "wunderland_site.urls"
ASGI_APPLICATION = "wunderland_site.asgi.application"

# A wheel carries templates and static files inside this package; a checkout has them beside it.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "society.web.visitors.frame.context",
            ],
            "builtins": ["runtime.form_keys"],
            "libraries": {name: f"society.web.tags.{name}" for name in ("wunderland", "teams")},
        },
    }
]
FORM_RENDERER = "runtime.pages.FormRenderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True

# WAL alone still gives lock errors when a reader turns writer; IMMEDIATE makes writers queue.
SQLITE_OPTIONS = {
    "transaction_mode": "IMMEDIATE",
    "timeout": 20,
    "init_command": "PRAGMA journal_mode=WAL",
    "cached_statements": 1024,
}
if _text("DATABASE_URL"):
    DATABASES = {
        "default": env.db_url_config(
            _url("DATABASE_URL", "postgres", "postgresql", "psql", "pgsql", "sqlite")
        )
    }
else:
    DATABASES = {
        "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": WUNDERLAND_HOME / "world.sqlite3"}
    }
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = dict(SQLITE_OPTIONS)
else:
    _options = {"connect_timeout": 5, **DATABASES["default"].get("OPTIONS", {})}
    DATABASES["default"] |= {"OPTIONS": _options, "CONN_HEALTH_CHECKS": True}
DATABASES["default"].setdefault("CONN_MAX_AGE", 600)  # see runtime.web.handler
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CHANNEL_LAYERS: dict[str, Any] = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
CELERY_BROKER_URL = "memory://"
CELERY_TASK_IGNORE_RESULT = True
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"  # it keeps no file, so beat can run anywhere, even twice
if REDIS_URL:
    _url("REDIS_URL", "redis", "rediss")
    _layer = "channels_redis.pubsub.RedisPubSubChannelLayer"
    CHANNEL_LAYERS = {"default": {"BACKEND": _layer, "CONFIG": {"hosts": [REDIS_URL]}}}
    CELERY_BROKER_URL = REDIS_URL
    if urlsplit(REDIS_URL).scheme == "rediss":  # left alone, Celery accepts any certificate
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 1, "socket_timeout": 5, "max_retries": 0}
    CELERY_BROKER_CONNECTION_MAX_RETRIES = None
    CELERY_TASK_QUEUES: dict[str, Any] = {name: {} for name in ("default", "model", "network", "lab")}
    CELERY_TASK_DEFAULT_QUEUE = "default"
    CELERY_WORKER_PREFETCH_MULTIPLIER = 1
    CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
    CELERY_DB_REUSE_MAX = 10_000
    CELERY_BEAT_SCHEDULE = {"tick": {"task": "wunderland.tick", "schedule": 1.0, "options": {"expires": 10}}}

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "sign_in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "world"
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False  # so the wait that the page states holds
AXES_DISABLE_ACCESS_LOG = True  # it would keep every sign-in's name and address for good
AXES_CLIENT_IP_CALLABLE = "accounts.throttle.client_address"
AXES_LOCKOUT_CALLABLE = "accounts.views.locked_out"
PASSWORD_RESET_TIMEOUT = 2 * 3600

if EMAIL_URL:
    globals().update(env.email("EMAIL_URL"))
    EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = _text("EMAIL_FROM", f"Wunderland <wunderland@{_public.hostname or 'localhost'}>")

TIME_ZONE = "UTC"
USE_I18N = False

_log_format = _choice("WUNDERLAND_LOG", *(("json", "plain") if REDIS_URL else ("plain", "json")))
_log_level = _choice("WUNDERLAND_LOG_LEVEL", "warning", "info", "error").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"chosen": {"()": f"runtime.logs.{_log_format.title()}"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "chosen"}},
    "root": {"handlers": ["console"], "level": "ERROR" if _log_level == "ERROR" else "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "runtime": {"level": _log_level}},
}
