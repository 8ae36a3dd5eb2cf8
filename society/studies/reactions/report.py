"""Reactions counted, compared and quoted."""

from collections import Counter
from collections.abc import Sequence
from math import comb
from typing import Any

from django.template.loader import render_to_string

from citizens.personality import TRAIT_NAMES
from feed.tone import tone
from runtime.spreadsheets import as_csv
from society.lab.asking.results import CAVEAT
from society.lab.report.figures import ratio

from .texts import Text

QUOTED = 5
Reaction = dict[str, Any]


def _vote(reaction: Reaction) -> int | None:
    return None if reaction["gladness"] is None else 1 if reaction["gladness"] > 0 else -1


def summed_up(text: Text, shown: dict[str, Any]) -> dict[str, Any]:
    reactions = [each | {"vote": _vote(each)} for each in shown["reactions"]]
    votes = Counter(each["vote"] for each in reactions)
    return {
        "file": text.name,
        "title": text.title,
        "readers": len(reactions),
        "upvotes": votes[1],
        "downvotes": votes[-1],
        "unread": votes[None],
        "replies": sum(each["replied"] for each in reactions) + len(shown["later"]),
        "valence_change": ratio(sum(each["valence_change"] for each in reactions), len(reactions)),
        "moods": dict(Counter(each["mood"] for each in reactions).most_common()),
        "objections": _strongest(reactions, -1),
        "praise": _strongest(reactions, 1),
        **shown,
        "reactions": reactions,
    }


def _strongest(reactions: Sequence[Reaction], vote: int) -> list[dict[str, str]]:
    """By how sure the reader was, and then by its tone. The same words are quoted once."""
    side = [each for each in reactions if each["vote"] == vote and each["reason"]]
    side.sort(key=lambda each: (-abs(each["gladness"]), -vote * tone(each["reason"]).sentiment))
    first: dict[str, str] = {}
    for each in side:
        first.setdefault(each["reason"], each["name"])
    return [{"name": name, "text": reason} for reason, name in first.items()][:QUOTED]


def against_the_first(results: dict[str, Any]) -> list[str]:
    """A sentence for each other text, from the readers whose vote changed: an exact sign test."""
    (first, *others), said = results["texts"], []
    before = {each["citizen"]: each["vote"] for each in first["reactions"]}
    for text in others:
        changes = Counter((before.get(each["citizen"]), each["vote"]) for each in text["reactions"])
        won, lost = changes[-1, 1], changes[1, -1]
        chance = 2 * sum(comb(won + lost, n) for n in range(min(won, lost) + 1)) / 2 ** (won + lost)
        verdict = (
            f"It went down {'better' if won > lost else 'worse'}."
            if chance * len(others) < 0.05
            else "That is too few to tell the two apart."
        )
        said.append(f"Against {first['file']}, {text['file']} won over {won} and lost {lost}. {verdict}")
    return said


def spreadsheet(results: dict[str, Any]) -> bytes:
    columns = ["citizen", "handle", "vote", "gladness", "valence_change", "mood", "replied", "reason"]
    rows = (
        [text["file"], *(each[name] for name in columns), *each["traits"].values()]
        for text in results["texts"]
        for each in text["reactions"]
    )
    return as_csv(["file", *columns, *TRAIT_NAMES], rows)


def _share_up(reactions: Sequence[Reaction]) -> str:
    votes = [each["vote"] for each in reactions if each["vote"]]
    return f"{votes.count(1)} of {len(votes)}" if votes else "–"


def as_html(results: dict[str, Any]) -> str:
    texts = [
        text
        | {
            "bar": [f"{200 * text[side] / (text['readers'] or 1):.1f}" for side in ("upvotes", "downvotes")],
            "for": [each["name"] for each in text["reactions"] if each["vote"] == 1],
            "against": [each["name"] for each in text["reactions"] if each["vote"] == -1],
            "posted": [each for each in text["reactions"] if each["replied"]],
            "refusal": next(filter(None, (each["fault"] for each in text["reactions"])), ""),
        }
        for text in results["texts"]
    ]
    groups = {
        f"{half} {name.replace('_', '-')}": [
            _share_up(
                [each for each in text["reactions"] if (each["traits"][name] >= 0.5) == (half == "High")]
            )
            for text in texts
        ]
        for name in TRAIT_NAMES
        for half in ("Low", "High")
    }
    shown = {"texts": texts, "groups": groups, "compared": against_the_first(results), "caveat": CAVEAT}
    return render_to_string("lab/reaction_report.html", results | shown)
