"""News and signals."""

from django.db.models import Q, QuerySet

from accounts.models import User, Viewer
from feed import search
from feed.models import Post, Signal, Stimulus
from runtime.paging import DEFAULT_LIMIT, Page, paginate
from runtime.refusals import one

from . import posts


def _with_signal() -> QuerySet[Stimulus]:
    return Stimulus.objects.select_related("signal__sender")


def public(kind: str | None = None) -> QuerySet[Stimulus]:
    stimuli = _with_signal().filter(private=False)
    return stimuli.filter(kind=kind) if kind else stimuli


def listing(
    *, kind: str | None = None, query: str = "", cursor: str | None = None, limit: int = DEFAULT_LIMIT
) -> Page[Stimulus]:
    """Public ones, the newest first."""
    rows, likeliest = public(kind), None
    if query.strip():
        rows, likeliest = search.matching(rows, query), search.matching(rows, query, newest=True)
    return paginate(rows, cursor=cursor, limit=limit, likeliest=likeliest)


def visible_to(viewer: Viewer) -> QuerySet[Stimulus]:
    if viewer.is_staff:
        return _with_signal()
    if not viewer.is_authenticated:
        return public()
    readable = Stimulus.readers.through.objects.filter(user_id=viewer.pk).values("stimulus_id")
    return _with_signal().filter(Q(private=False) | Q(pk__in=readable))


def by_id(stimulus_id: int, viewer: Viewer) -> Stimulus:
    return one(visible_to(viewer).filter(pk=stimulus_id), "stimulus")


def sent_by(user: User) -> QuerySet[Stimulus]:
    return _with_signal().filter(pk__in=user.signals.values("pk"))


def responses(stimulus: Stimulus, viewer: Viewer) -> QuerySet[Post]:
    return posts.visible_to(viewer).filter(stimulus=stimulus, hidden=False).order_by("id")


def sender_name(signal: Signal, viewer: Viewer) -> str | None:
    """None when the sender is anonymous to this viewer."""
    known = not signal.anonymous or viewer.is_staff or viewer.pk == signal.sender_id
    return signal.sender.username if known else None
