"""The text at a public address."""

from email.message import Message

from bs4 import BeautifulSoup, ParserRejectedMarkup, UnicodeDammit

from feed.news.webpage import FURNITURE, PAGE_TYPES
from runtime.http import FetchError, PrivateAddress, fetch
from runtime.isolation import require_no_fork
from runtime.refusals import Refusal

MAX_CHARACTERS = 500_000
TEXT_TYPES = ("text/plain", "text/markdown", "text/csv", "application/json")


def read_url(url: str) -> str:
    require_no_fork()
    try:
        reply = fetch(url, headers={"accept": ", ".join(PAGE_TYPES + TEXT_TYPES)}, public_only=True)
    except FetchError as error:
        code = "url_not_public" if isinstance(error, PrivateAddress) else "url_unreadable"
        raise Refusal(code, str(error)) from None
    header = Message()
    header["content-type"] = reply.headers.get("content-type", "text/html")
    kind = header.get_content_type()
    if reply.status != 200 or kind not in PAGE_TYPES + TEXT_TYPES:
        fault = "something that is not text" if reply.status == 200 else f"HTTP status {reply.status}"
        raise Refusal("url_unreadable", f"That address answered with {fault}.")
    decoded = UnicodeDammit(reply.body, [header.get_content_charset("utf-8")], is_html=kind in PAGE_TYPES)
    text = (decoded.unicode_markup or "")[:MAX_CHARACTERS]
    if text := _article(text) if kind in PAGE_TYPES else text.strip():
        return text
    raise Refusal("url_unreadable", "That page has no text that can be read without a browser.")


def _article(markup: str) -> str:
    try:
        page = BeautifulSoup(markup, "html.parser")
    except ParserRejectedMarkup:
        return ""
    for element in page.find_all(FURNITURE):
        element.extract()
    parts = [page.title and page.title.extract(), page.find("main") or page.find("article") or page]
    return "\n".join(" ".join(part.get_text(" ").split()) for part in parts if part).strip()
