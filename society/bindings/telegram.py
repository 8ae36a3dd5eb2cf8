"""The part of Telegram's Bot API that listening needs."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, Self

from django.conf import settings

from runtime import http

from . import apprising, faults, plain, platforms
from .faults import Undelivered

POLL_SECONDS = 15
MAX_TEXT = 2000
"""Of its 4,096 UTF-16 units, a character may take two."""
_CONFLICT = "Another program reads this bot's messages, or it has a webhook. Stop that, or use another bot."


class Heard(NamedTuple):
    message: str
    """The ids of the bot, the chat and the message: another bot numbers the same chat afresh."""
    sender: str
    text: str
    date: int


@dataclass(frozen=True)
class Bot:
    token: str = field(repr=False)
    chat: str

    @classmethod
    def at(cls, destination: str) -> Self:
        plugin = apprising.plugin_for(platforms.named("telegram"), destination)
        return cls(plugin.bot_token, str(plugin.targets[0][0]).lower())

    def updates(self, offset: int | None) -> tuple[list[Heard], int | None]:
        """What is meant for the seed, and the offset that confirms it all.

        There is no offset after an empty answer, since ids start anywhere after a silent week.
        """
        name = self._name()
        asked = {
            "timeout": POLL_SECONDS,
            "allowed_updates": ["message"],
            **({"offset": offset} if offset else {}),
        }
        updates = self._call("getUpdates", asked, POLL_SECONDS + 5)
        heard = [self._heard(each["message"], name) for each in updates if "message" in each]
        return [*filter(None, heard)], updates[-1]["update_id"] + 1 if updates else None

    def answer(self, message: str, text: str) -> None:
        """As plain text."""
        chat, message_id = map(int, message.split(":")[-2:])
        to = {"message_id": message_id, "allow_sending_without_reply": True}
        body = {"chat_id": chat, "text": plain.without_mentions(text)[:MAX_TEXT], "reply_parameters": to}
        self._call("sendMessage", body | {"link_preview_options": {"is_disabled": True}}, faults.SECONDS)

    def _heard(self, message: dict[str, Any], name: str) -> Heard | None:
        """In a group, only what names the bot or replies to it."""
        chat, sender, text = message["chat"], message.get("from", {}), message.get("text", "")
        if self.chat not in (str(chat["id"]), f"@{chat.get('username')}".lower()) or sender.get("is_bot"):
            return None
        text, named = re.subn(rf"(?i)@{re.escape(name)}\b", "", text)
        replied = message.get("reply_to_message", {}).get("from", {}).get("username") == name
        if not text.strip() or not (chat["type"] == "private" or named or replied):
            return None
        key = f"{self.token.partition(':')[0]}:{chat['id']}:{message['message_id']}"
        return Heard(key, str(sender.get("id")), text, message["date"])

    @cache  # noqa: B019 - there are few bots, and a name does not change
    def _name(self) -> str:
        return str(self._call("getMe", {}, 5)["username"])

    def _call(self, method: str, body: dict[str, Any], seconds: float) -> Any:
        url, said = f"{settings.TELEGRAM_API_URL}/bot{self.token}/{method}", {}
        try:
            reply = http.fetch(url, method="POST", json=body, timeout=seconds, follow_redirects=False)
        except http.FetchError as error:
            raise faults.of_error(error, url) from None
        with suppress(ValueError, TypeError):
            said = dict(json.loads(reply.body))
        if said.get("ok"):
            return said["result"]
        fault = faults.of_reply(reply, _CONFLICT if reply.status == 409 else "")
        fault = fault or Undelivered("Telegram's answer could not be read.")
        fault.wait = said.get("parameters", {}).get("retry_after", fault.wait)
        raise fault
