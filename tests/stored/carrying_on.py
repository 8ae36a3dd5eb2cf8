"""Takes up a stored world at the moment it stopped, and prints what became of its unfinished work."""

import json
import sys
from pathlib import Path

from django.apps import apps
from django.core import mail

from runtime import clock
from society import open_network
from tests.loopback import serve
from tests.scripted_model import scripted_model
from tests.stored.making import answer, surroundings
from tests.stored.offers import isolate


def rows(model, **where):
    """Those that match at this moment, however they change afterwards."""
    table = apps.get_model(model).objects
    return table.filter(pk__in=list(table.filter(**where).values_list("pk", flat=True)))


def distinct(found, field):
    return sorted(set(found.values_list(field, flat=True)))


def carry_on(network, outside):
    queued = rows("runtime.Job", state="queued")
    errands = rows("society.Errand", state__in=["choosing", "calling"])
    tasks, calls = rows("society.TeamTask"), rows("moderation.ToolCall", state__in=["waiting", "ready"])
    samples = rows("society.Sample", done=False)
    seen = {
        "queued": distinct(queued, "name"),
        "sequels": sorted({errand.sequel[0] for errand in errands}),
        "posts_before": rows("feed.Post").count(),
        "errors": [],
    }
    with clock.virtual(rows("runtime.Job", state="done").latest("due_at").due_at) as time:
        for binding in rows("society.Binding", platform="webhook"):
            network.bindings.update(binding.pk, destination=f"{outside.url}/hook")
        network.tools.update_server("almanac", url=f"{outside.url}/mcp")
        for call in calls.filter(state="waiting"):
            network.tools.approve(call.pk)

        def run_until(moment):
            time.now = max(time.now, moment)
            network.run_until_idle()
            seen["errors"] += rows("runtime.Job", error__gt="").values_list("name", "error")

        last = queued.latest("due_at").due_at
        run_until(clock.after(seconds=60))
        alice = network.as_user("alice")
        draft = next(draft for draft in alice.approvals.pending() if draft.author_handle == "grace")
        published = network.posts.get(alice.approvals.approve(draft).post)
        seen |= {
            "waiting": draft.text,
            "published": published.text,
            "errands": distinct(errands, "state"),
            "drafts_after_errands": rows("society.Wish", errand__in=errands, state="drafted").count(),
            "tasks": distinct(tasks, "state"),
            "calls": distinct(calls, "state"),
            "answers": [*distinct(samples, "text"), *distinct(rows("society.ChatTurn"), "answer")],
        }
        network.pause()  # what is left is timers, which need no more browsing or writing
        run_until(last)
    return seen | {
        "not_done": distinct(queued.exclude(state="done"), "key"),
        "called": [request.path for request in outside.requests],
        "mails": [each.subject for each in getattr(mail, "outbox", ())],
    }


if __name__ == "__main__":
    with scripted_model(answer) as model, serve({"/hook": "Thank you."}) as server:
        isolate(Path(sys.argv[1]), **surroundings(model))
        sys.stdout.write(json.dumps(carry_on(open_network(), server)))
