"""The public record of a world, as JSON Lines. It holds nothing that a visitor could not see."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.db.models import F, Max, QuerySet

from citizens import circles, queries
from citizens.models import Circle, Follow, MoodChange, XpEntry
from citizens.personality import Pad
from enclaves.models import Enclave, Membership
from feed.models import Boost, Debate, Post, Reaction, Stance, StanceChange, Vote
from feed.provenance import stored
from feed.provenance.rows import POST_FIELDS
from feed.queries import stimuli
from moderation.models import Draft
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import snapshot
from society.models import Session

Row = dict[str, Any]


def export(folder: Path, progress: Callable[[str, int], object] = lambda name, rows: None) -> dict[str, int]:
    """Returns the number of rows in each file. An earlier export stays whole until this one is complete."""
    if folder.exists() and not folder.is_dir():
        raise Refusal("not_a_folder", f"{folder} is a file; give a folder to export to.")
    folder.mkdir(parents=True, exist_ok=True)
    network, counts = Network.current(), {}
    with TemporaryDirectory(prefix=".exporting-", dir=folder) as unfinished:
        with snapshot():
            for name, rows in _files(network).items():
                counts[name] = _write(Path(unfinished, name), rows)
                progress(name, counts[name])
        for name in counts:
            Path(unfinished, name).replace(folder / name)
    return counts


def _files(network: Network) -> dict[str, Iterable[Row]]:
    on_public = {"post__private": False}
    enclave = ("id", "name", "display_name", "description", "tags", "rules", "creator", "created_at")
    debate = ("id", "claim", "tags", "leanings", "stimulus", "opened_at", "quiet_at")
    change = ("citizen", "debate", "before", "after", "post", "at")
    session = ("id", "citizen", "at", "sort", "enclaves", "posts_read", "votes_cast", "emoji_given")
    return {
        "citizens.jsonl": _citizens(network),
        "enclaves.jsonl": _rows(Enclave.objects.all(), *enclave),
        "stimuli.jsonl": _stimuli(),
        "posts.jsonl": _posts(),
        "proofs.jsonl": stored.links(public=True),
        "keys.jsonl": stored.keys(),
        "anchors.jsonl": stored.batches(),
        "votes.jsonl": _rows(Vote.objects.filter(**on_public), "citizen", "post", "value", "at"),
        "emoji.jsonl": _rows(Reaction.objects.filter(**on_public), "citizen", "post", "emoji", "at"),
        "boosts.jsonl": _rows(Boost.objects.filter(**on_public), "citizen", "post", "at"),
        "debates.jsonl": _rows(Debate.objects.all(), *debate),
        "stances.jsonl": _rows(Stance.objects.all(), "citizen", "debate", "initial", "stance", "conviction"),
        "stance_changes.jsonl": _rows(StanceChange.objects.all(), *change),
        "follows.jsonl": _rows(Follow.objects.all(), "follower", "followed", "at"),
        "ties.jsonl": _ties(),
        "moods.jsonl": _rows(MoodChange.objects.all(), "citizen", "at", *Pad._fields, "label", "cause"),
        "sessions.jsonl": _rows(Session.objects.all(), *session),
        "exposures.jsonl": _exposures(),
        "network.jsonl": [{"name": network.name, "words": not network.wordless}],
        # Without its key, which can name a private post.
        "xp.jsonl": _rows(XpEntry.objects.all(), "citizen", "amount", "reason", "times", "at"),
    }


def _write(path: Path, rows: Iterable[Row]) -> int:
    encode, count = json.JSONEncoder(default=datetime.isoformat).encode, 0
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            file.write(f"{encode(row)}\n")
            count += 1
    return count


def _rows(rows: QuerySet[Any], *fields: str) -> Iterator[Row]:
    yield from rows.order_by("pk").values(*fields).iterator()


def _citizens(network: Network) -> Iterator[Row]:
    joined = defaultdict(list)
    for citizen_id, enclave_id in Membership.objects.order_by("enclave_id").values_list("citizen", "enclave"):
        joined[citizen_id].append(enclave_id)
    # A cap can be lowered, and the posts made under the old one stay.
    highest_caps = dict(Draft.objects.values_list("citizen").annotate(Max("hourly_cap")))
    for citizen in queries.citizens().order_by("pk").iterator():
        yield {
            "id": citizen.pk,
            "name": citizen.name,
            "handle": citizen.handle,
            "bio": citizen.seed.bio,
            "state": citizen.state,
            "outside": citizen.outside,
            "level": citizen.level,
            "xp": citizen.xp,
            "max_posts_per_hour": max(citizen.hourly_cap(network), highest_caps.get(citizen.pk, 0)),
            "traits": citizen.traits._asdict(),
            "topics": citizen.topics,
            "enclaves": joined[citizen.pk],
            "created_at": citizen.created_at,
        }


def _stimuli() -> Iterator[Row]:
    fields = ("id", "kind", "title", "body", "url", "tags", "source_name", "priority")
    times, sending = ("published_at", "created_at"), ("signal__sender__username", "signal__anonymous")
    for row in _rows(stimuli.public(), *fields, *times, *sending):
        sender, anonymous = (row.pop(field) for field in sending)
        yield {**row, "sender": None if anonymous else sender}


def _posts() -> Iterator[Row]:
    """A hidden post keeps its row, so that replies and votes still refer to something, but not its text."""
    public = Post.objects.filter(private=False).annotate(outside=F("author__outside"))
    outline = ("debate", "stance", "sentiment", "controversy", "keywords", "first_vote")
    for row in _rows(public, *POST_FIELDS, "outside", *outline):
        row["topics"] = row.pop("keywords").split()
        yield (
            {**row, "text": "", "topics": [], "sentiment": None, "controversy": None}
            if row["hidden"]
            else row
        )


def _ties() -> Iterator[Row]:
    for circle in Circle.objects.order_by("pk").iterator():
        for other, tie in sorted(circles.unpack(bytes(circle.ties)).items()):
            felt = {name: round(value, 4) for name, value in tie._asdict().items()}
            yield {"citizen": circle.pk, "other": other, **felt}


def _exposures() -> Iterator[Row]:
    for session in Session.objects.order_by("pk").iterator():
        seen = {"session": session.pk, "citizen": session.citizen_id, "at": session.at}
        for position, (post, action) in enumerate(session.acts, 1):
            yield {**seen, "position": position, "post": post, "action": action.value}
