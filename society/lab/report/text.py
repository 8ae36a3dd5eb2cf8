"""The report for a person to read."""

from typing import Any


def as_text(report: dict[str, Any]) -> str:
    moods, talk, drafts = report["moods"], report["conversation"], report["drafts"]
    ranks, sense, voices = report["rank_correlations"], report["semantics"], report["voices"]
    calls, views = report["model_calls"], report["opinions"]
    shares = sorted(moods["shares"].items(), key=lambda entry: -(entry[1] or 0))
    sections = {
        "Counts": _counted(report["counts"]),
        f"Moods ({moods['samples']:,} samples)": [
            *((label.capitalize(), _show(share, ".1%")) for label, share in shares),
            ("Labels that occur", f"{moods['labels_occurring']} of {len(shares)}"),
            ("With a dimension beyond ±0.9", _show(moods["extreme_share"], ".1%")),
        ],
        "Personality (rank correlations)": [
            ("Extraversion with posts written", _show(ranks["extraversion_posts"], ".2f")),
            ("Disagreeableness with downvotes cast", _show(ranks["disagreeableness_downvotes"], ".2f")),
            (
                "Disagreeableness with share of downvotes",
                _show(ranks["disagreeableness_downvote_share"], ".2f"),
            ),
        ],
        "Conversation": [
            ("Exact duplicates", _show(talk["exact_duplicates"], ",")),
            ("Replies that get a reply", _show(talk["replies_answered"], ".1%")),
            ("Mean depth of a reply", _show(talk["mean_reply_depth"], ".2f")),
            ("Reply relations that are mutual", _show(talk["mutual_relations"], ".1%")),
            ("Authors who return to their thread", _show(talk["returning_authors"], ".1%")),
            ("Posts by the most active tenth", _show(talk["top_tenth_share"], ".1%")),
        ],
        f"Opinions ({views['debates']} debates, {views['follows']:,} follows)": [
            ("Polarisation", _show(views["polarisation"], ".2f")),
            ("Range of stances", _show(views["stance_range"], ".2f")),
            ("Stances that moved", _show(views["stances_moved"], ".1%")),
            ("Votes that are up, on one's own side", _show(views["own_side_upvotes"], ".1%")),
            ("Votes that are up, on the other side", _show(views["other_side_upvotes"], ".1%")),
            ("Replies within one side", _show(views["same_side_replies"], ".1%")),
            ("E-I index of follows", _show(views["ei_index"], "+.2f")),
            ("Gini of followers", _show(views["follower_gini"], ".2f")),
        ],
        f"Meaning ({sense['posts_measured']:,} posts)": [
            ("Near duplicates", _show(sense["near_duplicates"], ".1%")),
            ("Replies closer to their parent", _show(sense["replies_closer_to_parent"], ".1%")),
        ],
        f"Voices ({voices['authors']} authors)": [
            ("Author guessed from the text", _show(voices["author_guessed"], ".1%")),
            ("Times chance", _show(voices["times_chance"], ".1f")),
            ("Guessed without the first three words", _show(voices["author_guessed_without_opening"], ".1%")),
        ],
        f"Model calls ({calls['calls']:,})": [
            ("Not for writing or auditing a post", _show(calls["not_for_a_post"], ",")),
            ("Prompt tokens a call, second tenth", _show(calls["prompt_tokens_second_tenth"], ",.0f")),
            ("Prompt tokens a call, last tenth", _show(calls["prompt_tokens_last_tenth"], ",.0f")),
            ("Last tenth against the second", _show(calls["prompt_growth"], ".2f")),
        ],
        "Levels": _counted(report["levels"]),
        "Drafts": [
            ("Kept", _show(drafts["kept"], ",")),
            ("Dropped", _show(drafts["dropped"], ",")),
            ("Drop rate", _show(drafts["drop_rate"], ".1%")),
        ],
    }
    return "\n\n".join(
        "\n".join([title, *(f"  {name:<42}{value:>10}" for name, value in rows)])
        for title, rows in sections.items()
    )


def _counted(counts: dict[str, int]) -> list[tuple[str, str]]:
    return [(name.replace("_", " ").capitalize(), f"{count:,}") for name, count in counts.items()]


def _show(value: float | None, form: str) -> str:
    return "n/a" if value is None else format(value, form)
