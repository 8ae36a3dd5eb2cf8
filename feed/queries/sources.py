"""News sources, for staff: an address may hold a key or name a private server."""

from django.db.models import QuerySet

from accounts.access import require_staff
from accounts.models import Viewer
from feed.models import Source
from runtime.refusals import one


def sources(viewer: Viewer) -> QuerySet[Source]:
    require_staff(viewer)
    return Source.objects.all()


def by_id(source_id: int, viewer: Viewer) -> Source:
    return one(sources(viewer).filter(pk=source_id), "source")
