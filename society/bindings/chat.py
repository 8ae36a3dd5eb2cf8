"""Chat: each person has one conversation with a seed, which nothing else in the network reads."""

from datetime import timedelta
from functools import partial

from django.db.models import QuerySet

from accounts import throttle
from accounts.models import User, Viewer
from citizens.inference.availability import Availability, refusal_for
from citizens.models import Citizen, Seed
from feed.classifier.cues import DICTATES, FOR_GOOD
from moderation.security import screen_input
from runtime import clock, jobs
from runtime.models import Network
from runtime.rates import require_room
from runtime.refusals import Refusal, not_found, one
from runtime.transactions import write
from runtime.validation import InvalidField, clean_text, storable
from society.models.bindings import WEBCHAT, Binding, ChatTurn
from society.writing.speaking import CUT, Line, Speechless, speak

from . import delivery

State = ChatTurn.State

MAX_LENGTH = 1000
TURNS_READ = 5
PATIENCE_MINUTES = 3
PER_MINUTE, PER_HOUR = 10, 60
"""For one person, in all chats together."""
ORDINARY = {DICTATES, FOR_GOOD}
"""Signs of an attack in news or a post. In a chat, saying what to write is the point."""


def webchat_of(seed: Seed) -> Binding | None:
    """The binding that keeps its chat open, if one does."""
    open_ones = seed.bindings.filter(platform=WEBCHAT, is_active=True).order_by("-daily_messages")
    return open_ones.first() if may_chat(seed) else None


def may_chat(seed: Seed) -> bool:
    """No model speaks in an outside agent's name."""
    citizen = seed.citizen if hasattr(seed, "citizen") else None
    return seed.owner.is_active and (
        not citizen or (citizen.state == Citizen.State.ACTIVE and not citizen.outside)
    )


def is_listening(binding: Binding) -> bool:
    return binding.is_active and binding.listens and may_chat(binding.seed)


def seed_for(seed_id: str, viewer: Viewer) -> Seed:
    """A closed chat exists only for those who have a conversation in it."""
    seed = Seed.objects.select_related("citizen", "owner").filter(seed_id=storable(seed_id)).first()
    if seed is None or not (webchat_of(seed) or conversation(seed, viewer).exists()):
        raise not_found("chat")
    return seed


def conversation(seed: Seed, viewer: Viewer) -> QuerySet[ChatTurn]:
    turns = seed.chat_turns.exclude(state=State.ERASED)
    return turns.filter(person=viewer) if isinstance(viewer, User) else turns.none()


def turn_of(seed: Seed, viewer: Viewer, turn_id: int) -> ChatTurn:
    return one(conversation(seed, viewer).filter(pk=turn_id), "message")


def say(seed: Seed, person: User, text: str) -> ChatTurn:
    """Queue the seed's answer. The turn is `waiting` until it has one, or an error."""
    text = clean_text("text", text, MAX_LENGTH)
    return _queue(seed, person, text, objection_to(seed, text))


def objection_to(seed: Seed, text: str) -> str:
    """Nobody reviews a chat, so what would hold a draft refuses a message."""
    verdict = screen_input(seed, text)
    return verdict.why if verdict.suspicious and not ORDINARY.issuperset(verdict.reasons) else ""


@write()
def _queue(seed: Seed, person: User, text: str, objection: str) -> ChatTurn:
    webchat = webchat_of(seed)
    if webchat is None:
        raise Refusal("chat_closed", "This chat is closed.", status=409)
    require_harmless(objection)
    if conversation(seed, person).filter(state=State.WAITING).exists():
        raise Refusal("still_answering", "Wait for the answer to your last message.", status=409)
    require_pace(str(person.pk), person.chat_turns.all(), seed.chat_turns.filter(binding=None), webchat)
    require_a_model(seed)
    turn = seed.chat_turns.create(person=person, text=text)
    answer_chat.enqueue(turn=turn.pk)
    return turn


def require_harmless(objection: str) -> None:
    if objection:
        raise InvalidField("text", f"this was refused, because {objection}.", code="malicious_input")


def require_pace(who: str, own: QuerySet[ChatTurn], everyones: QuerySet[ChatTurn], binding: Binding) -> None:
    rule = f"You can send {PER_MINUTE} chat messages a minute"
    require_room(own, "created_at", PER_MINUTE, timedelta(minutes=1), "chat_rate_limit", rule)
    rule = f"You can send {PER_HOUR} chat messages an hour"
    throttle.count("chats", who, limit=PER_HOUR, rule=rule, code="chat_rate_limit")
    daily = binding.daily_messages
    rule = f"This chat has reached its daily limit of messages ({daily:,})"
    require_room(everyones, "created_at", daily, timedelta(days=1), "chat_budget_spent", rule)


def require_a_model(seed: Seed) -> None:
    Network.current().require_running()
    if hindrance := Availability(Network.current()).hindrance(seed):
        raise refusal_for(hindrance, "nobody can answer")


@write()
def erase(seed: Seed, person: User) -> int:
    """The emptied rows stay, because the limits are counted from them."""
    return conversation(seed, person).update(state=State.ERASED, text="", answer="", mood="", error="")


@jobs.slow("society.answer_chat", queue="model", lease_seconds=600)
def answer_chat(*, turn: int) -> jobs.Commit:
    waiting = ChatTurn.objects.filter(pk=turn, state=State.WAITING)
    asked = waiting.select_related("seed__citizen", "seed__owner", "binding").first()
    if asked is None:
        return lambda: None
    seed, mood, fail = asked.seed, asked.seed.mood, partial(end, turn, state=State.FAILED)
    if not (is_listening(asked.binding) if asked.binding else webchat_of(seed)):
        return partial(
            waiting.update, state=State.FAILED, error="The chat was closed before it could answer."
        )
    if objection := objection_to(seed, asked.text):  # a worker has the embedding model; a web process may not
        return partial(fail, error=f"This was refused, because {objection}.")
    later = answer_chat.later(5, turn=turn)
    if _should_wait(asked):
        return later
    if Network.current().paused:
        return partial(fail, error="The network is paused.")
    try:
        speech = speak(seed, _lines(asked), "chat")
    except Speechless as why:
        return later if _should_wait(asked) else partial(fail, error=str(why))
    if speech.doubts:  # an auditor's reason may quote the answer
        return partial(fail, error="Its answer did not pass the output audit.")
    return partial(end, turn, state=State.ANSWERED, answer=speech.text, mood=mood.value)


def end(turn_id: int, **outcome: str) -> None:
    """On a platform, the outcome is queued for delivery in the same transaction."""
    if ChatTurn.objects.filter(pk=turn_id, state=State.WAITING).update(**outcome):
        delivery.send_answer(ChatTurn.objects.select_related("binding").get(pk=turn_id))


def _should_wait(asked: ChatTurn) -> bool:
    patient = asked.created_at > clock.ago(minutes=PATIENCE_MINUTES)
    return patient and Availability(Network.current()).worth_waiting_for(asked.seed)


def _lines(asked: ChatTurn) -> list[Line]:
    same = {"person": asked.person_id, "binding": asked.binding_id, "sender": asked.sender}
    answered = asked.seed.chat_turns.filter(state=State.ANSWERED, **same)
    earlier = reversed(answered.order_by("-id")[:TURNS_READ])
    lines = [
        line for turn in earlier for line in (Line(turn.text), Line(turn.answer.removesuffix(CUT), own=True))
    ]
    return [*lines, Line(asked.text)]
