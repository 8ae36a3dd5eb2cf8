"""The security layers, as they apply to one draft."""

from typing import TypedDict

from enclaves.models import Enclave
from feed.classifier import Verdict, classify
from moderation.security import audit_on_record
from runtime.models import Network

from .models import Wish
from .writing.brief import Brief


class Vetted(TypedDict):
    """Arguments for `submit`."""

    held: list[str]
    barred: str
    layers: dict[str, str]


def vet(wish: Wish, enclave: Enclave, brief: Brief, text: str) -> Vetted:
    """May call a model, so never call this in a transaction."""
    seed, held = wish.citizen.seed, []
    if not seed.security_under(Network.current()).input_classifier:
        screened = "off"
    elif not (verdicts := _verdicts(brief)):
        screened = "none"
    else:
        source, worst = max(verdicts, key=lambda pair: pair[1].score)
        if worst.malicious:
            return Vetted(held=[], barred=f"The input classifier refused {source}: {worst.why}.", layers={})
        screened = "held" if worst.suspicious else "passed"
        if worst.suspicious:
            held.append(f"The input classifier found {source} suspicious: {worst.why}.")
    flags, layers = audit_on_record(seed, text, enclave.rules)
    return Vetted(held=held + flags, barred="", layers={"input_classifier": screened, **layers})


def _verdicts(brief: Brief) -> list[tuple[str, Verdict]]:
    """On each text in the brief that came from outside, with what to call it."""
    texts = [("a post in the thread", f"{turn.author}\n{turn.text}") for turn in brief.thread]
    texts += [("what a tool returned", turn.text) for turn in brief.findings]
    source = {"news": "the news item", "signal": "the signal", "reply": "what the thread began with"}
    if brief.occasion in source and (brief.title or brief.body):
        texts.append((source[brief.occasion], f"{brief.title}\n{brief.body}"))
    return [(name, classify(text)) for name, text in texts]
