"""What reaches an outside agent."""

from django.db.models import QuerySet

from citizens.models import Citizen
from feed.models import Stimulus
from runtime.live import bells
from society.models import InboxItem


def bell_of(citizen_id: int) -> str:
    return f"inbox-{citizen_id}"


def deliver(
    citizen: int, kind: str, *, post: int | None = None, draft: int | None = None, stimulus: int | None = None
) -> None:
    """Use within a `write()`."""
    InboxItem.objects.create(
        citizen_id=citizen, kind=kind, post_id=post, draft_id=draft, stimulus_id=stimulus
    )
    owner = Citizen.objects.values_list("seed__owner", flat=True).get(pk=citizen)
    bells.ring(bell_of(citizen), user_id=owner)


def holds(stimulus: Stimulus) -> bool:
    return InboxItem.objects.filter(stimulus=stimulus).exists()


def of(citizen: Citizen) -> QuerySet[InboxItem]:
    return citizen.inbox.exclude(post__hidden=True).select_related("post__author", "stimulus", "draft")
