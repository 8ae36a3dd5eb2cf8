"""The thirteen platforms. Any other name is a custom one, served by the signed webhook."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches

from . import plain


@dataclass(frozen=True)
class Platform:
    name: str
    title: str
    example: str = "https://HOST/PATH"
    """The form of its destination."""
    advice: str = "Each message is sent there as JSON, with a signature."
    plugin: str = ""
    """Its class under `apprise.plugins`, if Apprise serves it."""
    schemes: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    """What may follow the `?`. Apprise has others, which read local files, ping people or change markup."""
    recipients: str = ""
    """The plugin's list of recipients, if the destination must name one."""
    host: str = ""
    """The plugin's attribute for its server, if the destination names one."""
    defuse: Callable[[str], str] = plain.without_mentions
    marked_up: bool = False
    """It has no plain text, and Apprise's conversion would mangle links or let tags through."""
    tidy: Callable[[str], str] = str
    """From a destination as people paste it to the form that Apprise reads."""
    caveat: str = ""
    """Why a message that it accepts may still not arrive."""

    @property
    def is_webhook(self) -> bool:
        return not self.plugin and self.name != "webchat"

    @property
    def warning(self) -> str:
        """If a custom platform's name is nearly that of a known one."""
        if self.name in OFFERED or not (near := get_close_matches(self.name, _SPELLINGS, n=1, cutoff=0.75)):
            return ""
        meant = PLATFORMS[_SPELLINGS[near[0]]].title
        return f"“{self.name}” is not a known platform, so it is a plain webhook. Did you mean {meant}?"


def _discord_webhook(url: str) -> str:
    """Discord's test builds give addresses of their own, and its documentation adds a version and options."""
    url = re.sub(r"(?i)^(https://)(?:ptb\.|canary\.)?(discord(?:app)?\.com/api)(?:/v\d+)?/", r"\1\2/", url)
    address, _, query = url.partition("?")
    options = [
        each.replace("thread_id=", "thread=") for each in query.split("&") if not each.startswith("wait=")
    ]
    return f"{address}?{'&'.join(options)}".rstrip("?")


_ALL = (
    Platform("webchat", "Webchat", "", "A chat page on this site, where people talk to the seed."),
    Platform(
        "discord",
        "Discord",
        "https://discord.com/api/webhooks/ID/TOKEN",
        "Copy a webhook's URL from the channel's settings, under Integrations.",
        plugin="discord.NotifyDiscord",
        schemes=("discord",),
        options=("thread", "botname"),
        defuse=plain.for_discord,
        tidy=_discord_webhook,
    ),
    Platform(
        "slack",
        "Slack",
        "https://hooks.slack.com/services/A/B/C",
        "An incoming webhook's URL. For a bot, use slack://BOT_TOKEN/#CHANNEL.",
        plugin="slack.NotifySlack",
        schemes=("slack",),
        options=("mode",),
    ),
    Platform(
        "telegram",
        "Telegram",
        "tgram://BOT_TOKEN/CHAT_ID",
        "BotFather gives the token. Add the bot to the chat first.",
        plugin="telegram.NotifyTelegram",
        schemes=("tgram", "telegram"),
        options=("topic", "thread", "silent", "preview"),
        recipients="targets",
        defuse=plain.as_html,
        marked_up=True,
    ),
    Platform(
        "whatsapp",
        "WhatsApp",
        "whatsapp://TOKEN@PHONE_ID/TO_NUMBER",
        "Through Meta's Cloud API. The recipient must have written to that number in the last 24 hours.",
        plugin="whatsapp.NotifyWhatsApp",
        schemes=("whatsapp",),
        caveat="WhatsApp accepts every message, but delivers it only within 24 hours of the recipient's "
        "last message to your number. Wunderland cannot see which arrived.",
        recipients="targets",
        defuse=plain.with_lookalikes,
    ),
    Platform(
        "signal",
        "Signal",
        "signals://HOST/FROM_NUMBER/TO_NUMBER",
        "Through a signal-cli REST bridge of your own. Use signal:// if it has no TLS.",
        plugin="signal_api.NotifySignalAPI",
        schemes=("signal", "signals"),
        recipients="targets",
        host="host",
    ),
    Platform(
        "imessage",
        "iMessage",
        advice="Apple offers no way in, so each message goes as signed JSON to a bridge of your own.",
    ),
    Platform(
        "google-chat",
        "Google Chat",
        "https://chat.googleapis.com/v1/spaces/SPACE/messages?key=KEY&token=TOKEN",
        "The URL of a webhook of the space.",
        plugin="google_chat.NotifyGoogleChat",
        schemes=("gchat",),
        options=("key", "token", "thread", "threadkey"),
        defuse=plain.with_lookalikes,
        marked_up=True,
    ),
    Platform(
        "teams",
        "Microsoft Teams",
        "workflows://HOST/WORKFLOW/SIGNATURE",
        "Or paste the URL of a Workflows webhook as Teams shows it.",
        plugin="workflows.NotifyWorkflows",
        schemes=("workflow", "workflows"),
        options=("api-version", "sp", "sv", "sig", "pa", "route"),
        host="host",
        defuse=plain.as_card,
        marked_up=True,
    ),
    Platform(
        "matrix",
        "Matrix",
        "matrixs://ACCESS_TOKEN@HOST/#ROOM",
        "USER:PASSWORD works in place of the token. Messages are not end-to-end encrypted.",
        plugin="matrix.base.NotifyMatrix",
        schemes=("matrix", "matrixs"),
        options=("msgtype", "discovery"),
        recipients="rooms",
        host="host",
    ),
    Platform(
        "zalo",
        "Zalo",
        "zalo://BOT_TOKEN/CHAT_ID",
        "The recipient must write to the bot first.",
        plugin="zalo.NotifyZalo",
        schemes=("zalo",),
        recipients="targets",
    ),
    Platform(
        "email",
        "Email",
        "mailtos://USER:PASSWORD@DOMAIN?to=ADDRESS",
        "Through your own mail account. Add &smtp=HOST if its server has another name than the domain.",
        plugin="email.base.NotifyEmail",
        schemes=("mailto", "mailtos"),
        options=("to", "from", "name", "reply", "smtp", "mode", "user", "pass"),
        recipients="targets",
        host="smtp_host",
        defuse=str,
    ),
    Platform(
        "sms",
        "SMS",
        "twilio://ACCOUNT_SID:TOKEN@FROM_NUMBER/TO_NUMBER",
        "Through Twilio, which charges a long post as several messages.",
        plugin="twilio.NotifyTwilio",
        schemes=("twilio",),
        recipients="targets",
        defuse=str,
    ),
)
PLATFORMS = {platform.name: platform for platform in _ALL}
OFFERED = PLATFORMS | {"webhook": Platform("webhook", "Webhook")}
"""Those with a button. The plain webhook is a custom platform like any other."""
_SPELLINGS = {
    "".join(filter(str.isalpha, spelling.lower())): platform.name
    for platform in _ALL
    for spelling in (platform.name, platform.title)
}


def usual_name(given: str) -> str:
    """So that "Google Chat" is not taken for a custom platform."""
    name = " ".join(given.lower().split())
    return _SPELLINGS.get("".join(filter(str.isalnum, name)), name)


def named(name: str) -> Platform:
    return OFFERED.get(name) or Platform(name, name)
