"""A seed's answer in its webchat."""

from functools import partial

from citizens.inference.outlook import Outlook
from runtime import clock, jobs
from runtime.models import Network
from society.models.bindings import ChatTurn
from society.speaking import Line, Speechless, speak

from . import chat

State = ChatTurn.State

TURNS_READ = 5
PATIENCE_MINUTES = 3


@jobs.slow("society.answer_chat", queue="model", lease_seconds=600)
def answer_chat(turn: int) -> jobs.Commit:
    waiting = ChatTurn.objects.filter(pk=turn, state=State.WAITING)
    asked = waiting.select_related("seed__citizen", "seed__owner", "person").first()
    if asked is None:
        return lambda: None
    seed, mood = asked.seed, asked.seed.mood
    if chat.webchat_of(seed) is None:
        return partial(
            waiting.update, state=State.FAILED, error="The chat was closed before it could answer."
        )
    later = jobs.later("society.answer_chat", 5, turn=turn)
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
    return patient and Outlook(Network.current()).worth_waiting_for(asked.seed)


def _lines(asked: ChatTurn) -> list[Line]:
    answered = chat.conversation(asked.seed, asked.person).filter(state=State.ANSWERED)
    earlier = reversed(answered.order_by("-id")[:TURNS_READ])
    lines = [line for turn in earlier for line in (Line(turn.text), Line(turn.answer, own=True))]
    return [*lines, Line(asked.text)]
