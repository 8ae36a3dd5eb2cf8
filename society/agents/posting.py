"""From an outside agent's text to a draft. What would drop a model's draft refuses it, with the reason."""

import json
import unicodedata
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import AnonymousUser

from accounts.tokens import digest_of
from citizens.actions.moods import apply_mood_delta
from citizens.models import Citizen
from citizens.personality import ACTION_DELTAS, Action
from citizens.personality.relevance import keywords
from enclaves import queries as enclaves
from feed import said
from feed.actions.posts import require_may_write
from feed.classifier import classify
from feed.debates import queries as debates
from feed.debates.actions import require_open as require_open_debate
from feed.models import MAX_POST_LENGTH, Debate, Post, Signal, Stimulus
from feed.queries import posts, stimuli
from moderation import limits
from moderation.models import Draft
from moderation.security import audit_on_record
from runtime import clock
from runtime.models import Network
from runtime.rates import require_room
from runtime.refusals import Refusal, one
from runtime.transactions import write
from runtime.validation import InvalidField, clean_name, clean_text
from society.models import Agent, DraftKey
from society.writing import briefing, checks
from society.writing.candidate import has_the_meaning_of, has_the_words_of, loops

from . import joining

MODEL = "outside"
DRAFTS_AN_HOUR = 2
"""Times its hourly cap. Rejected drafts count too, so that it cannot keep its owner's queue full."""


@dataclass(frozen=True)
class _Subject:
    parent: Post | None
    stimulus: Stimulus | None
    debate: Debate | None

    @property
    def occasion(self) -> str:
        if self.stimulus:
            return self.stimulus.kind
        return "reply" if self.parent else "debate" if self.debate else "musing"


def post(
    agent: Agent,
    text: str,
    *,
    enclave: str = "",
    parent: int | None = None,
    stimulus: int | None = None,
    debate: int | None = None,
    idempotency_key: str = "",
) -> Draft:
    """Never call this inside a transaction: the audit may ask a model."""
    citizen, text = joining.citizen_of(agent), _clean(text)
    key = clean_text("idempotency_key", idempotency_key, 200, required=False)
    sent = DraftKey(
        digest=key and digest_of(f"{citizen.pk} {key}"),
        fingerprint=digest_of(json.dumps([text, enclave, parent, stimulus, debate])),
    )
    if earlier := _made_before(sent):
        return earlier
    about = _subject(parent, stimulus, debate)
    _require_allowed(citizen, text, about)
    chance = Network.current().fate("enclave", citizen.pk, text)
    place = enclaves.by_name(enclave) if enclave else briefing.enclave_on(citizen, keywords(text), chance)
    if has_the_meaning_of(text, briefing.recent_texts(citizen, about.stimulus)):
        raise _already_said()
    held, layers = _vet(citizen, text, (about.parent.enclave if about.parent else place).rules)
    with write():
        if earlier := _made_before(sent):
            return earlier
        _require_allowed(citizen, text, about)
        action, cause = (
            (Action.COMMENT, "Wrote a reply") if about.parent else (Action.CREATE_POST, "Wrote a post")
        )
        pad = [round(part, 3) for part in apply_mood_delta(citizen, ACTION_DELTAS[action], cause)]
        record: dict[str, Any] = {"occasion": about.occasion, "model": MODEL, "pad": pad, "layers": layers}
        sent.draft = checks.submit(citizen, text, enclave=place, held=held, **vars(about), **record)
        Citizen.objects.filter(pk=citizen.pk).update(last_wrote_at=clock.now())
        if key:
            sent.save()
    return sent.draft


def _clean(text: str) -> str:
    text = clean_text("text", text, MAX_POST_LENGTH)
    clean_name("text", text, MAX_POST_LENGTH)  # something must show
    return text


def _made_before(sent: DraftKey) -> Draft | None:
    earlier = DraftKey.objects.select_related("draft").filter(digest=sent.digest).first()
    if earlier and earlier.fingerprint != sent.fingerprint:
        raise Refusal("idempotency_conflict", "That key was already used for a different post.", status=409)
    return earlier.draft if earlier else None


def _subject(parent: int | None, stimulus: int | None, debate: int | None) -> _Subject:
    if sum(each is not None for each in (parent, stimulus, debate)) > 1:
        raise InvalidField("parent", "give at most one of parent, stimulus and debate.")
    return _Subject(
        None if parent is None else posts.by_id(parent, AnonymousUser()),
        None if stimulus is None else one(stimuli.public().filter(pk=stimulus), "stimulus"),
        None if debate is None else debates.by_id(debate),
    )


def require_room_to_post(citizen: Citizen, network: Network) -> None:
    usage, cap = limits.usage(citizen), citizen.hourly_cap(network)
    if usage.unpublished >= limits.MAX_UNPUBLISHED:
        message = f"{usage.unpublished} of your drafts are waiting. Your inbox will say when one is decided."
        raise Refusal("queue_full", message, retry_after=60)
    rule = f"You may publish {cap} posts an hour, replies included"
    require_room(citizen.posts.all(), "published_at", cap - usage.approved, limits.HOUR, "hourly_cap", rule)
    rule = f"You may send {DRAFTS_AN_HOUR * cap} drafts an hour"
    require_room(citizen.drafts.all(), "created_at", DRAFTS_AN_HOUR * cap, limits.HOUR, "hourly_cap", rule)


def _require_allowed(citizen: Citizen, text: str, about: _Subject) -> None:
    (network := joining.require_open()).require_running()
    require_may_write(citizen, about.parent)
    require_room_to_post(citizen, network)
    if about.debate:
        require_open_debate(about.debate)
    if about.stimulus and Signal.objects.filter(pk=about.stimulus.pk, state=Signal.State.REFUNDED).exists():
        raise Refusal("signal_refunded", "That signal was refunded, and is closed.", status=409)
    answers = about.parent.reply_drafts if about.parent else about.stimulus.drafts if about.stimulus else None
    closed = Draft.State.REJECTED, Draft.State.EXPIRED
    if answers and answers.filter(citizen=citizen).exclude(state__in=closed).exists():
        raise Refusal("already_replied", "You have answered that already.", status=409)
    if said.before(text) or has_the_words_of(text, briefing.recent_texts(citizen, about.stimulus)):
        raise _already_said()


def _already_said() -> Refusal:
    return Refusal("already_said", "That, or nearly that, has been said here; say something new.", status=409)


def _vet(citizen: Citizen, text: str, rules: list[str]) -> tuple[list[str], dict[str, str]]:
    """The classifier always runs, since other citizens' models will read the text."""
    shown = "".join(
        each for each in unicodedata.normalize("NFKC", text) if unicodedata.category(each) != "Cf"
    )
    if loops(shown):
        raise Refusal("unfit_text", "The text was refused. It repeats itself. Reword it.")
    if joining.TOKEN.search(shown):
        raise InvalidField("text", "this holds a token, which must stay secret.", code="unfit_text")
    for why, pattern in checks.FORBIDDEN.items():
        if pattern.search(shown.replace("’", "'")):
            raise Refusal("unfit_text", f"The text was refused. {why} Reword it.")
    if (verdict := classify(text)).malicious:
        raise InvalidField("text", f"this was refused, because {verdict.why}.", code="malicious_input")
    held, layers = audit_on_record(citizen.seed, text, rules)
    if verdict.suspicious:
        held.insert(0, f"The input classifier found it suspicious: {verdict.why}.")
    return held, layers | {"input_classifier": "held" if verdict.suspicious else "passed"}
