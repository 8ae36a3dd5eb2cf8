"""Reading a destination and sending to it with Apprise, which is imported only when one is used."""

import logging
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any

from runtime.validation import InvalidField

from .faults import Undelivered
from .platforms import Platform

# Even its warnings quote tokens and recipients. A filter outlasts `dictConfig`, which re-enables a logger.
logging.getLogger("apprise").addFilter(lambda record: False)

_FIXED = {"include_image": False, "include_footer": False, "avatar": False}
_one_at_a_time = threading.Lock()


def host_of(platform: Platform, destination: str) -> str:
    """Check a destination, and return the server that it names, if it names one."""
    plugin = plugin_for(platform, destination)
    return str(getattr(plugin, platform.host)) if platform.host else ""


def send(platform: Platform, destination: str, *, subject: str, text: str, public_only: bool) -> None:
    from apprise import NotifyFormat

    plugin = plugin_for(platform, destination)
    plugin.request_rate_per_sec = 0  # it would sleep between the steps of one delivery
    title = subject if platform.name == "email" else ""
    body_format = None if platform.marked_up else NotifyFormat.TEXT
    with _guarded(plugin, platform, public_only) as outlet:
        try:
            sent = plugin.notify(body=platform.defuse(text), title=title, body_format=body_format)
        except Exception:  # an odd reply can trip a plugin, and its words may hold the secret
            sent = False
        fault = outlet.fault
    if not sent:
        advice = "Check the recipient, and that the sender may write there."
        raise fault or Undelivered(f"{platform.title} did not accept the message. {advice}")


@contextmanager
def _guarded(plugin: Any, platform: Platform, public_only: bool) -> Iterator[Any]:
    """Apprise has no hook for its transport, so the plugin's module is lent ours for one delivery."""
    from .mail_outlet import MailOutlet
    from .web_outlet import WebOutlet

    with _one_at_a_time, ExitStack() as cleanup:
        outlet: MailOutlet | WebOutlet
        if platform.name == "email":
            module, library = import_module("apprise.plugins.email.smtp"), "smtplib"
            outlet = MailOutlet(public_only=public_only, cleanup=cleanup)
        else:
            module, library = import_module(type(plugin).__module__), "requests"
            outlet = WebOutlet(public_only=public_only)
        cleanup.callback(setattr, module, library, getattr(module, library))
        setattr(module, library, outlet)
        yield outlet


def plugin_for(platform: Platform, destination: str) -> Any:
    """Only the platform's own plugin ever sees the destination, so no other scheme can be reached."""
    module, _, name = platform.plugin.rpartition(".")
    kind = getattr(import_module(f"apprise.plugins.{module}"), name)
    misshapen = InvalidField(
        "destination", f"for {platform.title}, it looks like {platform.example}.", code="bad_destination"
    )
    destination = platform.tidy(destination)
    own_scheme = destination.partition("://")[0].lower() in platform.schemes
    try:
        parts = (kind.parse_url if own_scheme else kind.parse_native_url)(destination.replace("/#", "/%23"))
        options = set(parts["qsd"]) - {""}
    except Exception:
        raise misshapen from None
    if not options <= set(platform.options):
        allowed = f"only the options {', '.join(platform.options)}" if platform.options else "no options"
        raise InvalidField("destination", f"{platform.title} takes {allowed}.", code="bad_destination")
    parts.pop("format", None)
    try:
        plugin = kind(**parts | _FIXED)
    except Exception:
        raise misshapen from None
    if platform.recipients and not getattr(plugin, platform.recipients):
        raise misshapen
    if len(plugin) > 1:
        # A retry could not tell which of them already has the message.
        raise InvalidField("destination", "name one recipient for each binding.", code="bad_destination")
    return plugin
