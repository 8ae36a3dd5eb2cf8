"""Finding the forms on a page, and sending them as a browser without JavaScript would."""

from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urldefrag, urljoin

from bs4 import BeautifulSoup, SoupStrainer, Tag
from django.db import transaction

SUBMITS = "button:not([type=button]), input[type=submit]"


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@dataclass
class Form:
    address: str
    tag: Tag

    def controls(self):
        """Those that a person can change."""
        return [each for each in self._fields if each.get("type") != "hidden"]

    @cached_property
    def _fields(self):
        found = self.tag.select("input[name]:not([type=submit]), select[name], textarea[name]")
        if name := self.tag.get("id"):
            found += self.tag.parent.select(f'[form="{name}"]')
        return [each for each in found if not each.has_attr("disabled")]

    def values(self):
        values = {}
        for field in self._fields:
            sent = values.setdefault(field["name"], [])
            if field.name == "select":
                chosen = field("option", selected=True) or field("option", limit=1)
                sent += [option["value"] for option in chosen]
            elif field.name == "textarea":
                sent.append("\r\n".join(field.text.removeprefix("\n").splitlines()))
            elif field.get("type") not in ("checkbox", "radio"):
                sent.append(field.get("value", ""))
            elif field.has_attr("checked"):
                sent.append(field.get("value", "on"))
        return values

    def buttons(self):
        return self.tag.select(SUBMITS)

    def target(self, button=None):
        action = (button or {}).get("formaction") or self.tag.get("action", "")
        return urldefrag(urljoin(self.address, action)).url

    def send(self, client, changes=None, button=None, **options):
        pressed = {button["name"]: button.get("value", "")} if button and button.get("name") else {}
        return client.post(self.target(button), self.values() | (changes or {}) | pressed, **options)


def forms_in(response):
    address = "{PATH_INFO}?{QUERY_STRING}".format_map({"QUERY_STRING": "", **response.request}).rstrip("?")
    if "html" not in response.get("Content-Type", ""):
        return []
    page = BeautifulSoup(response.text, "html.parser", parse_only=SoupStrainer(["form", "input"]))
    return [Form(address, tag) for tag in page.select("form[method=post]")]


def form_with(selector, response):
    return next(form for form in forms_in(response) if form.tag.select_one(selector))
