"""Every check that can stop a draft, in the order in which they run.

1. `screen` classifies what the citizen is about to read, before any model is paid.
2. `WORDING` drops a model's answer.
3. `vet` audits it, outside any transaction.
4. `repeats` drops it if it was ever published, or drafted meanwhile, in the transaction that files it.
5. `submit` refuses a draft, or holds it for its owner, in the same transaction.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from operator import methodcaller
from typing import Any, TypedDict

from citizens.models import Citizen, Seed
from enclaves.models import Enclave
from feed import said
from feed.actions.posts import require_may_write
from feed.classifier import classify
from feed.debates import stances
from feed.models import MAX_POST_LENGTH, Debate, Post, Stimulus
from feed.tone import HOSTILE, tone
from moderation import limits
from moderation.actions.drafts import take_in
from moderation.models import Draft
from moderation.security import audit_on_record
from runtime.llm.base import Completion
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import clean_text
from runtime.words import words

from .brief import Brief
from .candidate import (
    BOILERPLATE,
    HUMAN,
    PROFANITY,
    VIOLENCE,
    Candidate,
    has_the_meaning_of,
    has_the_words_of,
    loops,
)
from .merit import merit

MOST_NEWER = 200
SAID_BEFORE = "It was nearly the same as an earlier post."
SAME_WORDS = "It was nearly the same as a recent post."
SAME_MEANING = "It meant the same as a recent post."
FORBIDDEN = {
    "It claimed to be human.": HUMAN,
    "It used foul language.": PROFANITY,
    "It wished death on someone.": VIOLENCE,
}
"""To an outside agent too."""
WORDING: dict[str, Callable[[Candidate], bool]] = {
    "It was cut off before it said anything.": lambda each: each.cut_off and not words(each.untrimmed),
    "It was empty.": lambda each: not words(each.untrimmed),
    "It repeated itself.": lambda each: loops(each.untrimmed),
    "It was cut off mid-sentence.": lambda each: not each.text,
    "It gave away its owner's instructions.": Candidate.gives_away_instructions,
    "It spoke like an assistant.": lambda each: each.says(BOILERPLATE),
    **{why: methodcaller("says", pattern) for why, pattern in FORBIDDEN.items()},
    "It made up a link.": Candidate.invents_a_link,
    "It only repeated what it was answering.": Candidate.repeats_its_subject,
    "It copied a voice example.": Candidate.repeats_an_example,
    "It only repeated a post that its owner had edited.": Candidate.repeats_an_edit,
    "It only repeated a memory.": Candidate.repeats_a_memory,
    "It repeated its prompt.": Candidate.repeats_its_prompt,
    SAME_WORDS: Candidate.has_recent_words,
    SAME_MEANING: Candidate.has_a_recent_meaning,
}


class Dropped(Exception):
    """No answer was fit to show. The message is a short, plain reason."""


def best_draft(completions: Sequence[Completion], brief: Brief, recent: Sequence[str]) -> str:
    """The best answer that passes `WORDING`, tidied. Raises `Dropped` with the first one's fault."""
    candidates = [Candidate(completion, brief, recent) for completion in completions]
    faults = [
        each.unusable or next((why for why, fails in WORDING.items() if fails(each)), "")
        for each in candidates
    ]
    if not (passed := [each.text for each, fault in zip(candidates, faults, strict=True) if not fault]):
        raise Dropped(faults[0] if faults else "It was empty.")
    return passed[0] if len(passed) == 1 else max(passed, key=lambda text: merit(text, brief, recent))


class Vetted(TypedDict):
    """Arguments for `submit`."""

    held: list[str]
    layers: dict[str, str]


def screen(seed: Seed, brief: Brief) -> Vetted:
    """The input classifier. Raises a `Refusal` for what no model should read."""
    held, outcome = [], "none" if seed.security_under(Network.current()).input_classifier else "off"
    if outcome != "off" and (verdicts := [(name, classify(each)) for name, each in brief.outside_texts()]):
        source, worst = max(verdicts, key=lambda pair: pair[1].score)
        if worst.malicious:
            raise Refusal("malicious_input", f"The input classifier refused {source}: {worst.why}.")
        outcome = "held" if worst.suspicious else "passed"
        if worst.suspicious:
            held.append(f"The input classifier found {source} suspicious: {worst.why}.")
    return Vetted(held=held, layers={"input_classifier": outcome})


def vet(seed: Seed, brief: Brief, text: str, screened: Vetted) -> Vetted:
    """Adds the output audit: fixed checks, and the auditor model."""
    flags, layers = audit_on_record(seed, text, brief.rules)
    return Vetted(held=screened["held"] + flags, layers=screened["layers"] | layers)


def repeats(text: str, *, since: int) -> str:
    """Why to drop it, given every post and the drafts filed while it was written: those after `since`."""
    if said.before(text):
        return SAID_BEFORE
    newer = list(
        Draft.objects.filter(pk__gt=since).order_by("-id").values_list("text", flat=True)[:MOST_NEWER]
    )
    if has_the_words_of(text, newer):
        return SAME_WORDS
    return SAME_MEANING if newer and has_the_meaning_of(text, newer) else ""


@write()
def submit(
    citizen: Citizen,
    text: str,
    *,
    enclave: Enclave,
    parent: Post | None = None,
    stimulus: Stimulus | None = None,
    debate: Debate | None = None,
    stance: float | None = None,
    held: Sequence[str] = (),
    **record: Any,
) -> Draft:
    """The one way to file a draft. `record` sets further fields of it.

    In a debate, `stance` is the one that it was written from, and by default the citizen's present one.
    """
    require_may_write(citizen, parent)
    limits.require_queue_room(citizen)
    network, enclave = Network.current(), parent.enclave if parent else enclave
    text = clean_text("text", text, MAX_POST_LENGTH, required=not network.wordless)
    sourced = parent or (stimulus and stimulus.url)
    flags = [*(enclave_holds(enclave, text, needs_source=not sourced) if text else ()), *held]
    if citizen.quarantined_until(network):
        flags.append("A new citizen's drafts all need approval while it is in quarantine.")
    if debate := debate or stances.debate_around(parent, stimulus):
        record |= {
            "debate": debate,
            "stance": stances.stance_of(citizen, debate) if stance is None else stance,
        }
    return take_in(citizen, text, enclave=enclave, parent=parent, stimulus=stimulus, flags=flags, **record)


def enclave_holds(enclave: Enclave, text: str, *, needs_source: bool) -> Iterator[str]:
    for word in enclave.held_words:
        if re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.IGNORECASE):
            yield f"It uses “{word}”, which {enclave.name} holds for review."
    if len(text) < enclave.min_length:
        yield f"It is shorter than the {enclave.min_length} characters that {enclave.name} asks for."
    if enclave.require_source and needs_source and not re.search(r"https?://\S", text):
        yield f"It cites no source, which {enclave.name} asks for."
    if enclave.hold_hostile and tone(text).sentiment < HOSTILE:
        yield f"Its tone is hostile, which {enclave.name} holds for review."
