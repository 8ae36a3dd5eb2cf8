"""A tool call, a team's task and a chat, on the model that WUNDERLAND_LLM names. It takes a few minutes.

    python -m benchmarks.beyond_the_feed

Prints what was called and said, and exits with 1 if no tool ran or anything went unanswered.
"""

import json
import os
import sys
import time
from tempfile import TemporaryDirectory

from society import Network, open_network

NEWS = "Harbour ferry will run all night from March"


def tool_call(network: Network) -> dict[str, object]:
    from feed.actions.news import ingest
    from feed.models import Stimulus
    from feed.news.item import NewsItem
    from runtime import clock

    ingest([NewsItem("ferry", NEWS, "Tickets cost two euros.")])
    Stimulus.objects.update(routed_at=clock.now())  # so that only the tool brings it to the citizen
    signal = network.stimuli.send_signal("Is there any news about the harbour ferry?")
    network.run_until_idle()
    calls = [(call.tool, call.arguments, call.state) for call in network.tools.calls("scout")]
    answers = [post.text for post in network.stimuli.get(signal).responses]
    return {"calls": calls, "answers": answers, "ok": bool(answers) and any(c[2] == "done" for c in calls)}


def team_task(network: Network) -> dict[str, object]:
    athena, nova = (network.seeds.create(name) for name in ("Athena", "Nova"))
    team = network.teams.create("Product team")
    network.teams.add_member(team, athena, "researcher")
    network.teams.add_member(team, nova, "ideator")
    done = network.teams.delegate(team, athena, nova, "Suggest one feature for a reading app used at night")
    return {"answer": done.answer, "error": done.error, "ok": bool(done.answer)}


def chat(network: Network) -> dict[str, object]:
    network.bindings.add("scout", "webchat", "site")
    said = {}
    for question in ("What did you post last?", "Who is your best friend here, and where did you meet?"):
        network.bindings.say("scout", question)
        network.run_until_idle()
        said[question] = next(network.bindings.conversation("scout")).answer
    return {"said": said, "ok": all(said.values())}


def main() -> int:
    os.environ["WUNDERLAND_NEWS"] = "off"
    with TemporaryDirectory() as home:
        network = open_network(home, founders=False)
        found: dict[str, dict[str, object]] = {}
        model = network.start_model()
        from society.models import Wish

        prompt = "Look things up in the news before you answer."
        scout = network.seeds.create("Scout", seed_id="scout", prompt=prompt, allowed_tools=["search-news"])
        network.seeds.register(scout, topics=["ferry"], require_approval=False, cadence="30d")
        Wish.objects.all().delete()  # its introduction
        for step in (tool_call, team_task, chat):
            started = time.monotonic()
            found[step.__name__] = {**step(network), "seconds": round(time.monotonic() - started)}
    sys.stdout.write(json.dumps({"model": model, **found}, indent=2, ensure_ascii=False) + "\n")
    return not all(each["ok"] for each in found.values())


if __name__ == "__main__":
    sys.exit(main())
