"""What keeps a fork from the outside: a file in its data folder, which overrides the environment."""

from django.conf import settings

from .refusals import Refusal

FORK_MARKER = "fork.json"
CUT_OFF: dict[str, str] = {
    "WUNDERLAND_NEWS": "off",
    **dict.fromkeys(("DATABASE_URL", "REDIS_URL", "EMAIL_URL", "WUNDERLAND_SECRET_KEY"), ""),
    **dict.fromkeys(("SOLANA_RPC_URL", "SOLANA_TREASURY", "SOLANA_FEE_KEY", "SEMANTIC_SCHOLAR_API_KEY"), ""),
}
REASON = "This is a fork, which reaches nothing outside but its model."


def require_no_fork() -> None:
    if settings.WUNDERLAND_FORK:
        raise Refusal("fork_isolated", REASON, status=403)
