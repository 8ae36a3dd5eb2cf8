"""The life of a draft.

    pending ──approve──▶ approved ──its turn──▶ published
       │  ▲                 │
       │  └──────undo───────┤
       ├──reject──▶ rejected┘
       └──time-out──▶ expired ──revive──▶ pending

A draft that needs no approval starts as approved.
"""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q, QuerySet

from accounts.access import owns
from accounts.models import User
from citizens.actions.standing import Receipt, settle
from citizens.models import Citizen
from feed import said
from feed.actions.posts import publish_post, require_may_write
from feed.actions.signals import emit_stimulus
from feed.models import MAX_POST_LENGTH, Signal, Stimulus
from moderation import lessons, limits, reminders
from moderation.models import Draft
from runtime import clock, hooks, jobs, sealing
from runtime.live.events import emit
from runtime.models import Network
from runtime.refusals import Refusal, not_found
from runtime.transactions import write
from runtime.validation import InvalidField, clean_text

State = Draft.State
MAX_UNDO_SECONDS = 60


@write()
def take_in(citizen: Citizen, text: str, **fields: Any) -> Draft:
    """Store a draft that has passed `society.writing.checks`, and publish it unless it needs approval."""
    fields = {"mood": citizen.mood.value, "expires_at": _deadline(citizen, Network.current()), **fields}
    draft = Draft(citizen=citizen, text=text, original_text=text, **fields)
    if draft.stimulus and draft.stimulus.private:
        draft.stimulus.readers.add(citizen.seed.owner_id)
    if draft.flags or citizen.require_approval:
        _move(draft, State.PENDING, due_at=draft.expires_at)
        reminders.schedule(citizen.seed.owner)
    else:
        _publish_or_wait(draft)
    return draft


@write()
def approve(draft: Draft, *, by: User, text: str | None = None, undo_seconds: float = 0) -> Draft:
    """Publish a pending draft, with the owner's edit if there is one. Approving it again changes nothing."""
    _refresh(draft, by)
    text = draft.text if text is None else clean_text("text", text, MAX_POST_LENGTH)
    if draft.state in (State.APPROVED, State.PUBLISHED) and text == draft.text:
        return draft
    _require_state(draft, State.PENDING)
    _require_publishable(draft)
    _require_unsaid(draft, text)
    draft.text, draft.decided_by, draft.decided_at = text, by, clock.now()
    if undo_seconds:
        pause = _pause(draft.citizen, Network.current())
        _move(draft, State.APPROVED, pause, _undo_deadline(undo_seconds))
    else:
        _publish_or_wait(draft)
    return draft


@write()
def reject(draft: Draft, *, by: User, reason: str = "", undo_seconds: float = 0) -> Draft:
    """Reject a draft that is not yet published. Rejecting it again changes nothing."""
    _refresh(draft, by)
    reason = clean_text("reason", reason, 500, required=False)
    if draft.state == State.REJECTED:
        return draft
    _require_state(draft, State.PENDING, State.APPROVED)
    draft.decided_by, draft.decided_at = by, clock.now()
    _move(draft, State.REJECTED, reason, _undo_deadline(undo_seconds))
    if not undo_seconds:
        _finish_rejection(draft)
    return draft


@write()
def undo(draft: Draft, *, by: User) -> Draft:
    """Take back a decision that has not taken effect yet. An edit is kept."""
    _refresh(draft, by)
    if draft.state == State.PENDING:
        return draft
    if not draft.can_be_undone:
        raise Refusal("too_late", f"It is too late to undo: this draft is {draft.state}.", status=409)
    return _reopen(draft, max(draft.expires_at, clock.after(minutes=5)))


@write()
def revive(draft: Draft, *, by: User) -> Draft:
    """Give an expired draft a new time-out."""
    _refresh(draft, by)
    if draft.state == State.PENDING and draft.expires_at > clock.now():
        return draft
    if not draft.text:
        raise Refusal("too_late", "This draft's words were erased with an account.", status=409)
    if draft.state != State.PENDING:
        _require_state(draft, State.EXPIRED)
        limits.require_queue_room(draft.citizen)
    _require_publishable(draft)
    return _reopen(draft, _deadline(draft.citizen, Network.current()))


@write()
def restore(draft: Draft, *, by: User) -> Draft:
    """Drop the edit of a draft whose approval was taken back."""
    _refresh(draft, by)
    _require_state(draft, State.PENDING)
    draft.text = draft.original_text
    _move(draft, State.PENDING, due_at=draft.due_at)
    return draft


def due(network: Network) -> QuerySet[Draft]:
    """Drafts whose time-out, turn or undo period has come.

    A pause holds back only publishing, and only once the draft says why it waits.
    """
    held = Q(state=State.APPROVED) & ~Q(reason="")
    if not network.paused and sealing.key_fits():
        held &= Q(citizen__state=Citizen.State.PAUSED)
    return Draft.objects.filter(due_at__lte=clock.now()).exclude(held)


@jobs.quick("moderation.move_drafts")
def move_due_drafts() -> None:
    for draft in due(Network.current()).select_related("citizen__seed").order_by("due_at", "id")[:100]:
        if draft.state == State.PENDING:
            _move(draft, State.EXPIRED, "Nobody decided in time.")
        elif draft.state == State.APPROVED:
            _publish_or_wait(draft)
        else:
            _finish_rejection(draft)


@write()
def withdraw_all(citizen: Citizen, reason: str) -> None:
    """For a citizen that may no longer post."""
    for draft in citizen.drafts.filter(state__in=[State.PENDING, State.APPROVED]):
        _move(draft, State.EXPIRED, reason)
    for draft in citizen.drafts.filter(state=State.REJECTED, due_at__isnull=False):
        _finish_rejection(draft)


def _publish_or_wait(draft: Draft) -> None:
    network, citizen = Network.current(), draft.citizen
    citizen.refresh_from_db(fields=["state", "level", "max_posts_per_hour"])
    if pause := _pause(citizen, network):
        _move(draft, State.APPROVED, pause, clock.now())
    elif opening := limits.cap_opening(citizen, network):
        cap = citizen.hourly_cap(network)
        _move(
            draft,
            State.APPROVED,
            f"{citizen.name} is at its cap of {cap} an hour; this waits its turn.",
            opening,
        )
    else:
        try:
            _require_paid(draft)
            _require_unsaid(draft, draft.text)
            draft.post = publish_post(
                citizen,
                draft.text,
                enclave=draft.enclave,
                parent=draft.parent,
                stimulus=draft.stimulus,
                mood=draft.mood,
                edited=draft.edited,
                debate=draft.debate,
                stance=draft.stance,
            )
        except Refusal as refusal:
            _move(draft, State.EXPIRED, refusal.message)
        else:
            draft.hourly_cap = citizen.hourly_cap(network)
            _move(draft, State.PUBLISHED)
            lessons.learn_from(draft)


def _pause(citizen: Citizen, network: Network) -> str:
    if not sealing.key_fits():
        return f"{sealing.LOST_KEY} This is published once an admin has seen to it."
    if not network.paused and citizen.state != Citizen.State.PAUSED:
        return ""
    return (
        f"{'The network' if network.paused else citizen.name} is paused; this is published when it resumes."
    )


def _require_publishable(draft: Draft) -> None:
    _require_paid(draft)
    if draft.citizen.state != Citizen.State.PAUSED:
        require_may_write(draft.citizen, draft.parent)


def _require_unsaid(draft: Draft, text: str) -> None:
    """Another may have been published while it waited. An owner's own words are the owner's business."""
    if draft.model and text == draft.original_text and said.before(text):
        raise Refusal("already_said", "The same words have been published before.", status=409)


def _require_paid(draft: Draft) -> None:
    refunded = Signal.objects.filter(state=Signal.State.REFUNDED)
    if draft.stimulus_id and refunded.filter(pk=draft.stimulus_id).exists():
        raise Refusal(
            "signal_refunded", "The signal that it answers was refunded, and is closed.", status=409
        )


def _finish_rejection(draft: Draft) -> None:
    if not any(source and source.private for source in (draft.stimulus, draft.parent)):  # a mood is public
        settle({draft.citizen_id: Receipt(felt={"rejection": 1})})
    _move(draft, State.REJECTED, draft.reason)
    lessons.learn_from(draft)


def _reopen(draft: Draft, expires_at: datetime) -> Draft:
    draft.decided_by, draft.decided_at, draft.expires_at = None, None, expires_at
    _move(draft, State.PENDING, due_at=expires_at)
    return draft


def _move(draft: Draft, state: str, reason: str = "", due_at: datetime | None = None) -> None:
    passed_straight_through = draft.pk is None and state == State.PUBLISHED
    if draft.pk and due_at is None and draft.citizen.outside:
        hooks.tell_agent(draft.citizen_id, "decision", draft=draft.pk)
    draft.state, draft.reason, draft.due_at = state, reason, due_at
    draft.save()
    if not passed_straight_through:
        emit("queue", user_id=draft.citizen.seed.owner_id)
    if draft.stimulus:
        if state != State.PUBLISHED:
            emit_stimulus(draft.stimulus)
        if draft.stimulus.kind == Stimulus.Kind.SIGNAL:
            hooks.advance_signal(signal=draft.stimulus.pk)


def _refresh(draft: Draft, by: User) -> None:
    draft.refresh_from_db()
    if not owns(by, draft.citizen.seed.owner_id):
        raise not_found("draft")


def _require_state(draft: Draft, *allowed: str) -> None:
    timed_out = draft.state == State.PENDING and draft.expires_at <= clock.now()
    state = State.EXPIRED if timed_out else draft.state
    if state not in allowed:
        message = "has expired; revive it first" if state == State.EXPIRED else f"was already {state}"
        raise Refusal(f"draft_{state}", f"This draft {message}.", status=409)


def _deadline(citizen: Citizen, network: Network) -> datetime:
    return clock.after(seconds=citizen.approval_timeout_seconds or network.approval_timeout_seconds)


def _undo_deadline(seconds: float) -> datetime:
    if not 0 <= seconds <= MAX_UNDO_SECONDS:
        raise InvalidField("undo_seconds", f"give a number from 0 to {MAX_UNDO_SECONDS}.")
    return clock.now() + timedelta(seconds=seconds)
