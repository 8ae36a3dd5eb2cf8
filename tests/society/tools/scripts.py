"""A scripted model that asks for tools, and ways to set a citizen to work."""

import json

from citizens.models import Citizen
from feed.actions.signals import send_signal
from moderation.models import ToolCall
from runtime import clock
from tests.scripted_model import chat_completion, varied_answer

KEY = "Bearer key-5d41402abc4b"
PAY = ("bank__pay", {"to": "Oslo", "amount": 5})
WEB = ["capability:web_access"]


def asking(*calls, finish_reason="tool_calls"):
    reply = chat_completion(None, finish_reason=finish_reason)
    reply["choices"][0]["message"]["tool_calls"] = [
        {
            "id": f"call_{number}",
            "type": "function",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for number, (name, given) in enumerate(calls)
    ]
    return 200, reply


def script(model, *rounds):
    """Each round is a list of `(name, arguments)`. After the last, it wants nothing more."""
    remaining = iter(rounds)

    def answer(body):
        if "tools" not in body:
            return varied_answer(body)
        calls = next(remaining, None)
        return asking(*calls) if calls else "DONE"

    model.answer = answer


def signal(world, text="What do you make of the tides?", **options):
    """Has a citizen write, and returns the stimulus."""
    Citizen.objects.update(next_session_at=clock.after(days=30))  # browsing would set it writing too
    sent = send_signal(world.admin, text, tier="low", **options)
    world.settle()
    return sent


def use(world, model, *calls):
    """One round of these calls, for a signal. Returns them as logged."""
    before = ToolCall.objects.count()
    script(model, calls)
    signal(world)
    return list(ToolCall.objects.order_by("id"))[before:]


def rounds_of(model):
    return [request for request in model.requests if "tools" in request]


def last_prompt(model):
    return model.requests[-1]["messages"][-1]["content"]
