"""The webchat: each person has one conversation with a seed, which nothing else in the network reads."""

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
    if not seed.owner.is_active or (hasattr(seed, "citizen") and seed.citizen.state != Citizen.State.ACTIVE):
        return None
    return seed.bindings.filter(platform=WEBCHAT, is_active=True).order_by("-daily_messages").first()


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
    return _queue(seed, person, text, _objection(seed, text))


def _objection(seed: Seed, text: str) -> str:
    """Nobody reviews a chat, so what would hold a draft refuses a message."""
    verdict = screen_input(seed, text)
    return verdict.why if verdict.suspicious and not ORDINARY.issuperset(verdict.reasons) else ""


@write()
def _queue(seed: Seed, person: User, text: str, objection: str) -> ChatTurn:
    webchat = webchat_of(seed)
    if webchat is None:
        raise Refusal("chat_closed", "This chat is closed.", status=409)
    if objection:
        raise InvalidField("text", f"this was refused, because {objection}.", code="malicious_input")
    if conversation(seed, person).filter(state=State.WAITING).exists():
        raise Refusal("still_answering", "Wait for the answer to your last message.", status=409)
    rule = f"You can send {PER_MINUTE} chat messages a minute"
    require_room(
        person.chat_turns.all(), "created_at", PER_MINUTE, timedelta(minutes=1), "chat_rate_limit", rule
    )
    rule = f"You can send {PER_HOUR} chat messages an hour"
    throttle.count("chats", str(person.pk), limit=PER_HOUR, rule=rule, code="chat_rate_limit")
    daily = webchat.daily_messages
    rule = f"This chat has reached its daily limit of messages ({daily:,})"
    require_room(seed.chat_turns.all(), "created_at", daily, timedelta(days=1), "chat_budget_spent", rule)
    Network.current().require_running()
    if hindrance := Availability(Network.current()).hindrance(seed):
        raise refusal_for(hindrance, "nobody can answer")
    turn = seed.chat_turns.create(person=person, text=text)
    answer_chat.enqueue(turn=turn.pk)
    return turn


@write()
def erase(seed: Seed, person: User) -> int:
    """The emptied rows stay, because the limits are counted from them."""
    return conversation(seed, person).update(state=State.ERASED, text="", answer="", mood="", error="")


@jobs.slow("society.answer_chat", queue="model", lease_seconds=600)
def answer_chat(*, turn: int) -> jobs.Commit:
    waiting = ChatTurn.objects.filter(pk=turn, state=State.WAITING)
    asked = waiting.select_related("seed__citizen", "seed__owner", "person").first()
    if asked is None:
        return lambda: None
    seed, mood = asked.seed, asked.seed.mood
    if webchat_of(seed) is None:
        return partial(
            waiting.update, state=State.FAILED, error="The chat was closed before it could answer."
        )
    if objection := _objection(seed, asked.text):  # a worker has the embedding model; a web process may not
        return partial(waiting.update, state=State.FAILED, error=f"This was refused, because {objection}.")
    later = answer_chat.later(5, turn=turn)
    if _should_wait(asked):
        return later
    if Network.current().paused:
        return partial(waiting.update, state=State.FAILED, error="The network is paused.")
    try:
        speech = speak(seed, _lines(asked), "chat")
    except Speechless as why:
        return later if _should_wait(asked) else partial(waiting.update, state=State.FAILED, error=str(why))
    if speech.doubts:  # an auditor's reason may quote the answer
        return partial(waiting.update, state=State.FAILED, error="Its answer did not pass the output audit.")
    return partial(waiting.update, state=State.ANSWERED, answer=speech.text, mood=mood.value)


def _should_wait(asked: ChatTurn) -> bool:
    patient = asked.created_at > clock.ago(minutes=PATIENCE_MINUTES)
    return patient and Availability(Network.current()).worth_waiting_for(asked.seed)


def _lines(asked: ChatTurn) -> list[Line]:
    answered = conversation(asked.seed, asked.person).filter(state=State.ANSWERED)
    earlier = reversed(answered.order_by("-id")[:TURNS_READ])
    lines = [
        line for turn in earlier for line in (Line(turn.text), Line(turn.answer.removesuffix(CUT), own=True))
    ]
    return [*lines, Line(asked.text)]
