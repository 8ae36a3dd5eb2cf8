"""What becomes of a deleted account's signals and debates. The rows stay, for ledger and proofs."""

from django.db.models import F

from accounts.models import User
from citizens.personality.relevance import keywords
from feed import search
from feed.actions.posts import set_hidden
from feed.actions.signals import refund
from feed.debates.actions import end
from feed.models import Post, Signal, Stimulus
from moderation.models import Draft, Lesson
from runtime import clock
from runtime.live.events import emit
from society.models import Wish

from .signals import LIFETIME

ERASED = "This signal was erased."
REASON = "Its sender's account was deleted."


def erase(user: User) -> None:
    signals = Stimulus.objects.filter(signal__sender=user)
    _stop(user)
    end(user.debates.all(), erase=True)
    signals.update(title="", body=ERASED, url="", link_digest="", tags=[])
    search.index(*signals)
    user.signals.update(anonymous=True, idempotency_key="", fingerprint="")
    user.payments.update(content={}, anonymous=True, idempotency_key="", fingerprint="")
    # An answer that was never public may restate the signal, and no thread depends on it.
    unseen = Draft.objects.filter(stimulus__in=signals).exclude(post__private=False)
    unseen.update(text="", original_text="", flags=[], reason=REASON)
    Lesson.objects.filter(draft__in=unseen).delete()
    for post in Post.objects.filter(stimulus__in=signals).select_related("enclave"):
        if post.private:
            set_hidden(post, True, erase=True)
        elif post.text:  # its keywords hold those of the signal's title
            post.keywords = " ".join(sorted(keywords(post.text, *post.enclave.tags)))
            post.save(update_fields=["keywords"])


def _stop(user: User) -> None:
    """Nobody is asked to answer a signal that is gone."""
    unwritten = [Wish.State.WAITING, Wish.State.WRITING]
    wishes = Wish.objects.filter(stimulus__signal__sender=user, state__in=unwritten)
    wishes.update(state=Wish.State.LAPSED, reason=REASON)
    undecided = Draft.objects.filter(stimulus__signal__sender=user, due_at__isnull=False)
    for owner in set(undecided.values_list("citizen__seed__owner", flat=True)):
        emit("queue", user_id=owner)
    undecided.update(state=Draft.State.EXPIRED, due_at=None, reason=REASON)
    for signal in user.signals.filter(state=Signal.State.OPEN):
        refund(signal, REASON)
    seeking = user.signals.filter(state=Signal.State.ANSWERED, sent_at__gt=clock.now() - LIFETIME)
    for signal in seeking.filter(sought__gt=F("stimulus__response_count")):
        signal.sought = signal.stimulus.response_count
        signal.save(update_fields=["sought"])
