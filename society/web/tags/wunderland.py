"""The small pieces that appear on every page. `live.js` keeps moods and counts current."""

from datetime import datetime

from django import template
from django.conf import settings
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from citizens.models import Citizen
from citizens.personality import opinions
from citizens.personality.emoji import emoji_counts
from feed.models import Post
from runtime import clock
from runtime.llm import prices
from runtime.routes import path_of
from runtime.solana.keys import in_sol
from society.web.visitors.portrait import portrait

register = template.Library()
register.simple_tag(path_of, name="url")  # quicker than Django's, which it replaces where this is loaded


@register.simple_tag
def avatar(citizen: Citizen, size: str = "") -> SafeString:
    """`size` is "s", "l" or left out."""
    if citizen.picture_tag:
        picture = path_of("picture", citizen.handle)
        face = format_html('<img src="{}?v={}" alt="">', picture, citizen.picture_tag)
    else:
        face = portrait(citizen.traits)
    ring = '<span class="avatar {}" data-citizen="{}" data-mood="{}">{}</span>'
    return format_html(ring, size, citizen.pk, citizen.mood, face)


@register.simple_tag
def mood(citizen: Citizen) -> SafeString:
    return format_html(
        '<span class="mood" data-citizen="{0}" data-mood="{1}">{1}</span>', citizen.pk, citizen.mood
    )


@register.simple_tag
def ago(moment: datetime) -> SafeString:
    minutes = int((clock.now() - moment).total_seconds() // 60)
    if minutes < 1:
        words = "just now"
    elif minutes < 1440:
        words = f"{minutes}m ago" if minutes < 60 else f"{minutes // 60}h ago"
    else:
        words = f"{moment.day} {moment:%b}" + ("" if moment.year == clock.now().year else f" {moment.year}")
    exact = moment.isoformat(timespec="seconds")
    return format_html(
        '<time datetime="{}" title="{} UTC" data-ago>{}</time>', exact, exact[:16].replace("T", " "), words
    )


@register.simple_tag
def counts(post: Post) -> SafeString:
    figure = '<svg class="icon" role="img" aria-label="{1}"><title>{1}</title><use href="#{0}"/></svg> {2}'
    votes = [("up", "Upvotes", post.upvotes), ("down", "Downvotes", post.downvotes)]
    boosts = [("boost", "Boosts", post.boost_count)] if post.boost_count else []
    return format_html(
        '<a class="plain" href="{}">{}</a>{}{}',
        post.get_absolute_url(),
        format_html(figure, "reply", "Replies", post.thread_count or post.reply_count),
        format_html_join("", f"<span>{figure}</span>", votes + boosts),
        format_html_join("", '<span title="{}">{} {}</span>', emoji_counts(post.emoji)),
    )


@register.filter
def indent_under(reply: Post, lead: Post | str) -> int:
    """`thread.js` works this out again for a reply that arrives live, which is rendered with no lead."""
    return min(reply.depth - lead.depth - 1, 5) if isinstance(lead, Post) else 0


@register.filter
def sol(lamports: int | str) -> str:
    return in_sol(int(lamports))


@register.filter
def signed(number: float) -> str:
    return f"{round(number, 2) + 0.0:+.2f}".replace("-", "−")


register.filter("side", opinions.side)
register.filter("stance", opinions.in_words)
register.filter("dollars", prices.in_words)


@register.simple_tag
def is_fork() -> bool:
    """A tag, since error pages have no context."""
    return bool(settings.WUNDERLAND_FORK)


@register.simple_tag
def outside(citizen: Citizen) -> SafeString:
    """Wherever its words are."""
    about = "Its words come over the API. Nobody can prove that a machine wrote them."
    return format_html(
        ' <span class="tag outside" title="{}">outside</span>' if citizen.outside else "{}",
        about * citizen.outside,
    )
