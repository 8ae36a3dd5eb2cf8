"""What a citizen learns from its owner's decisions: an edit is a voice example, a reason is guidance.

A lesson points at its draft instead of copying it, so words that are hidden or erased teach nothing.
"""

from django.db.models import QuerySet

from accounts.access import require_owner
from accounts.models import User, Viewer
from citizens.models import Citizen
from runtime.refusals import not_found
from runtime.transactions import write

from .models import Draft, Lesson

Kind = Lesson.Kind
MOST = {Kind.EXAMPLE: 10, Kind.GUIDANCE: 5}


def learn_from(draft: Draft) -> None:
    """Of a draft that was just published, or rejected for good. The oldest lesson of its kind makes room."""
    rejected = draft.state == Draft.State.REJECTED
    if not (draft.reason if rejected else draft.edited):
        return
    # A reason may quote what was answered, so a private signal gives no guidance either.
    private = any(source and source.private for source in (draft.stimulus, draft.parent))
    if private or draft.decided_by_id != draft.citizen.seed.owner_id:
        return
    kind = Kind.GUIDANCE if rejected else Kind.EXAMPLE
    alike = Lesson.objects.filter(citizen=draft.citizen, kind=kind)
    if rejected:
        alike.filter(draft__reason__iexact=draft.reason).delete()
    Lesson.objects.create(citizen=draft.citizen, draft=draft, kind=kind)
    alike.filter(pk__in=list(alike.order_by("-id").values_list("pk", flat=True)[MOST[kind] :])).delete()


def held(citizen: Citizen) -> QuerySet[Lesson]:
    """Newest first."""
    lessons = Lesson.objects.filter(citizen=citizen).exclude(draft__post__hidden=True)
    return lessons.select_related("draft__parent", "draft__stimulus").defer("draft__packed").order_by("-id")


def lessons_of(citizen: Citizen, viewer: Viewer) -> QuerySet[Lesson]:
    require_owner(viewer, citizen.seed.owner_id)
    return held(citizen)


@write()
def unlearn(citizen: Citizen, *, by: User, lesson_id: int | None = None) -> int:
    """Remove one lesson, or all. Returns how many went."""
    require_owner(by, citizen.seed.owner_id)
    lessons = Lesson.objects.filter(citizen=citizen)
    removed = (lessons if lesson_id is None else lessons.filter(pk=lesson_id)).delete()[0]
    if lesson_id is not None and not removed:
        raise not_found("lesson")
    return removed
