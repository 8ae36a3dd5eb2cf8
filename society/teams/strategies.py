"""The four ways to choose who takes a task. They are arithmetic, and call no model."""

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

from citizens.personality.teamwork import TARGETS, Work, best_capability, fit, work_in
from society.models.teams import Team

from .records import Candidate, Routing

Strategy = Team.Strategy
Members = Sequence[Any]
"""Rows from `queries.members`, which carry their `load`."""


class Reading(NamedTuple):
    """What kind of work a task is, and how that is known."""

    work: Work | None
    reason: str


def read(task: str) -> Reading:
    if found := work_in(task):
        words = ", ".join(f"“{word}”" for word in found[1][:5])
        return Reading(found[0], f"The task is {found[0]}, going by {words}.")
    return Reading(None, "No word in the task says what kind of work it is.")


def route(team: Team, members: Members, task: str, strategy: str, reading: Reading, rng: Random) -> Routing:
    """`specialized` falls back to `personality_match`, and that to `load_balance`."""
    if strategy == Strategy.BROADCAST:
        everyone = [_candidate(each, None, "It is active.", chosen=True) for each in members]
        return _routing(strategy, ["Every active member answers."], everyone)
    reasons = []
    if strategy == Strategy.SPECIALIZED:
        if ranked := _by_capability(members, task):
            reasons.append("The most proficient member whose capability the task names takes it.")
            return _routing(strategy, reasons, ranked)
        reasons.append("The task names no declared capability.")
    if strategy != Strategy.LOAD_BALANCE:
        reasons.append(reading.reason if team.personality_routing else "Routing by personality is off.")
        if team.personality_routing and reading.work:
            reasons.append(f"The member whose traits are nearest those for {reading.work} takes it.")
            return _routing(Strategy.PERSONALITY_MATCH, reasons, _by_fit(members, reading.work), reading.work)
    reasons.append("It goes at random to one of the least busy members.")
    return _routing(Strategy.LOAD_BALANCE, reasons, _by_load(members, rng))


def _by_capability(members: Members, task: str) -> list[Candidate]:
    candidates = [
        _candidate(each, found.proficiency, f"It declares {found.capability_id}, in {found.domain}.")
        if (found := best_capability(task, each.declared))
        else _candidate(each, None, "It declares nothing that the task names.")
        for each in _least_busy_first(members)
    ]
    ranked = sorted(candidates, key=lambda each: 1 if each.score is None else -each.score)
    return [] if ranked[0].score is None else ranked


def _by_fit(members: Members, work: Work) -> list[Candidate]:
    def compared(member: Any) -> str:
        parts = (
            f"{name.replace('_', '-')} {getattr(member.seed, name):.2f} (ideal {target:.2f})"
            for name, target in TARGETS[work].items()
        )
        return f"{', '.join(parts).capitalize()}."

    ranked = sorted(_least_busy_first(members), key=lambda each: -fit(each.seed.traits, work))
    return [_candidate(each, round(fit(each.seed.traits, work), 4), compared(each)) for each in ranked]


def _by_load(members: Members, rng: Random) -> list[Candidate]:
    return [
        _candidate(each, None, f"It has {each.load or 'no'} unfinished task{'' if each.load == 1 else 's'}.")
        for each in _least_busy_first(rng.sample(members, k=len(members)))
    ]


def _least_busy_first(members: Members) -> Members:
    return sorted(members, key=lambda each: each.load)


def _candidate(member: Any, score: float | None, reason: str, *, chosen: bool = False) -> Candidate:
    seed = member.seed
    return Candidate(
        seed_id=seed.seed_id, name=seed.name, role=member.role, score=score, reason=reason, chosen=chosen
    )


def _routing(strategy: str, reasons: list[str], ranked: list[Candidate], work: Work | None = None) -> Routing:
    best = ranked[0].model_copy(update={"chosen": True})
    return Routing(
        strategy=str(strategy),
        work=work and work.value,
        reasons=reasons,
        best=best,
        candidates=[best, *ranked[1:]],
    )
