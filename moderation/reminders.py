"""The email that drafts are waiting. Each new draft queues a job, so an idle network pays nothing for it."""

from datetime import timedelta
from functools import partial

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string

from accounts.models import User
from runtime import clock, jobs

from . import queries

GRACE = timedelta(minutes=5)
LEAST_GAP = timedelta(hours=1)
MOST_QUOTED = 10


def schedule(owner: User) -> None:
    """For an owner with a new draft to decide."""
    if settings.EMAIL_URL and owner.email_drafts:
        remind.enqueue_at(clock.now() + GRACE, owner=owner.pk)


@jobs.slow("moderation.remind", queue="network", lease_seconds=120)
def remind(*, owner: int) -> jobs.Commit:
    now, user = clock.now(), User.objects.get(pk=owner)
    waiting = queries.pending(user).filter(created_at__lte=now).order_by("id")
    untold = (waiting.filter(created_at__gt=user.emailed_at) if user.emailed_at else waiting).first()
    if not (untold and settings.EMAIL_URL and user.email and user.email_drafts and user.is_active):
        return lambda: None
    due = untold.created_at + GRACE
    if user.emailed_at:
        due = max(due, user.emailed_at + LEAST_GAP)
    if due > now:
        return lambda: remind.enqueue_at(due, owner=owner)
    total, quoted = waiting.count(), list(waiting[:MOST_QUOTED])
    subject = "A draft waits for you" if total == 1 else f"{total} drafts wait for you"
    context = {
        "subject": subject,
        "drafts": quoted,
        "more": total - len(quoted),
        "site": settings.WUNDERLAND_URL,
    }
    send_mail(f"{subject} on Wunderland", render_to_string("email/drafts.txt", context), None, [user.email])
    return partial(User.objects.filter(pk=owner).update, emailed_at=now)
