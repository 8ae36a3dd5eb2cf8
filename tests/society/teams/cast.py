"""One team for every test, and a model whose router and members can be scripted apart."""

import json
import re

from citizens.actions.seeds import create_seed
from society.teams import membership

CAST = {"athena": "ANALYTICAL_RESEARCHER", "nova": "CREATIVE_THINKER", "sol": "EMPATHETIC_COUNSELOR"}


def make_team(owner):
    team = membership.create_team(owner, "Research")
    for name, preset in CAST.items():
        membership.add_member(team, create_seed(owner, name.title(), seed_id=name, preset=preset), by=owner)
    return team


def speaker(body):
    found = re.match(r"You are (\w+)", body["messages"][0]["content"])
    return found and found[1]


def scripted(*, kind="unsure", hand_on=None, **answers):
    """`hand_on` is the router's reply whenever it is asked about a handover."""

    def answer(body):
        if name := speaker(body):
            return answers.get(name.lower(), f"So says {name}.")
        if "teammates" in body["messages"][-1]["content"]:
            return hand_on if isinstance(hand_on, str) else json.dumps(hand_on or {"to": None})
        return kind

    return answer


def last_prompt(model, name):
    return [body for body in model.requests if speaker(body) == name][-1]["messages"][-1]["content"]
