"""Shorthand for tests of models and their cost."""

from citizens.inference.calls import write_for
from runtime.llm.base import Message, Request
from tests.scripted_model import chat_completion, varied_answer

HELLO = Request((Message("user", "Hello"),), 100)
OWN = "compatible:scripted"
"""The name of the `model` fixture. Any other `compatible` name reaches the same server."""


def write(citizen, request=HELLO):
    return write_for(citizen.seed, lambda model: [request], "writing", citizen=citizen)


def using(read, written):
    """An answer that reports these counts of tokens."""
    usage = {"prompt_tokens": read, "completion_tokens": written}
    return lambda body: (200, chat_completion("Hello there.", usage=usage))


def by_model(**answers):
    """An answer for each model named. The others write as usual."""
    return lambda body: answers.get(body["model"]) or varied_answer(body)


def asked(server):
    return [request["model"] for request in server.requests]
