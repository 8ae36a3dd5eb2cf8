"""What a web page is about, for a signal that gives only its address."""

from email.message import Message

from bs4 import BeautifulSoup, ParserRejectedMarkup

from runtime.http import FetchError, PrivateAddress, fetch
from runtime.isolation import require_no_fork
from runtime.refusals import Refusal

from .item import NewsItem, news_item
from .keys import entry_key
from .text import plain, web_link

MAX_MARKUP_BYTES = 1_000_000
MAX_TAGS = 5_000  # the opening is enough, and a tree of every tag in a huge page is slow to build
MAX_PARAGRAPHS = 20
PAGE_TYPES = ("text/html", "application/xhtml+xml")
FURNITURE = ["script", "style", "noscript", "template", "svg", "nav", "aside", "footer"]


def read_page(url: str) -> NewsItem:
    """The page's title, with its description or else its first paragraphs."""
    require_no_fork()
    try:
        reply = fetch(url, headers={"accept": ", ".join(PAGE_TYPES)}, timeout=10, public_only=True)
    except PrivateAddress as error:
        raise Refusal("url_not_public", str(error)) from None
    except FetchError as error:
        raise Refusal("url_unreadable", str(error)) from None
    if reply.status != 200:
        raise Refusal("url_unreadable", f"That address answered with HTTP status {reply.status}.")
    kind = Message()
    kind["content-type"] = reply.headers.get("content-type", "text/html")
    if kind.get_content_type() not in PAGE_TYPES:
        raise Refusal("url_unreadable", "That address leads to a file, not to a web page.")
    try:
        page = BeautifulSoup(_opening(reply.body), "html.parser", from_encoding=kind.get_content_charset())
    except ParserRejectedMarkup:
        raise Refusal("url_unreadable", "That page's HTML is damaged.") from None
    for element in page.find_all(FURNITURE):
        element.extract()
    title = _meta(page, "og:title") or _text(page, "title") or _text(page, "h1")
    summary = _meta(page, "og:description") or _meta(page, "description") or _paragraphs(page)
    if not title and not summary:
        raise Refusal("url_unreadable", "That page has no title or text that can be read without a browser.")
    return news_item(
        entry_key("", reply.url, "", home="", feed_title=""), title, summary, web_link(reply.url)
    )


def _opening(body: bytes) -> bytes:
    """Cut just before a tag, and so never inside a character."""
    pieces = body[:MAX_MARKUP_BYTES].split(b"<", MAX_TAGS)[:-1]
    return body if len(body) <= MAX_MARKUP_BYTES and len(pieces) < MAX_TAGS else b"<".join(pieces)


def _meta(page: BeautifulSoup, name: str) -> str:
    tag = page.select_one(f'meta[property="{name}" i], meta[name="{name}" i]')
    return plain(tag.get("content")) if tag else ""


def _text(page: BeautifulSoup, name: str) -> str:
    tag = page.find(name)
    return plain(tag.get_text()) if tag else ""


def _paragraphs(page: BeautifulSoup) -> str:
    """Each piece of text counts once, though the parser nests paragraphs whose end tags are left out."""
    article = page.find("main") or page.find("article") or page
    paragraphs = article.find_all("p", limit=MAX_PARAGRAPHS)
    for paragraph in paragraphs:
        paragraph.extract()
        for line_break in paragraph.find_all("br"):
            line_break.replace_with(" ")
    return plain(" ".join(paragraph.get_text() for paragraph in paragraphs))
