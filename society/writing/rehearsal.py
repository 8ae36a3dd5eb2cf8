"""What a citizen would say, through the real prompt and checks. Only the cost ledger changes."""

import threading
from datetime import timedelta
from functools import partial
from typing import cast

from accounts.access import require_owner
from accounts.models import User
from citizens import queries
from citizens.inference import calls
from citizens.inference.availability import Availability, refusal_for
from citizens.inference.budgets import OverBudget
from citizens.models import Citizen, ModelCall
from citizens.personality.relevance import keywords
from feed import said
from runtime.llm.base import ModelError
from runtime.models import Network
from runtime.rates import require_room
from runtime.refusals import Refusal
from runtime.validation import InvalidField, clean_text

from . import briefing, checks
from .brief import Occasion, Turn
from .composing import compose
from .records import Rehearsal

KINDS = ("signal", "news", "reply")
MAX_LENGTH = 2000
PER_HOUR = 60
_places = threading.BoundedSemaphore(2)
"""The caller waits for the model, so only a few of a server's threads may."""


def rehearse(
    citizen: Citizen, text: str, *, by: User, kind: str = "signal", author: str | None = None
) -> Rehearsal:
    """The first line of news is its headline. Never call this inside a transaction."""
    require_owner(by, citizen.seed.owner_id)
    queries.require_native(citizen)
    if kind not in KINDS:
        raise InvalidField("kind", f"choose one of {', '.join(KINDS)}.")
    text = clean_text("text", text, MAX_LENGTH)
    author = " ".join(clean_text("author", author or "", 60, required=False).split())
    if not by.is_staff:
        asked = ModelCall.objects.filter(owner=by, purpose=ModelCall.Purpose.SAMPLE)
        rule = f"You can ask for {PER_HOUR} rehearsals and samples an hour"
        require_room(asked, "at", PER_HOUR, timedelta(hours=1), "sample_rate_limit", rule)
    availability = Availability(Network.current())
    if not availability.writers(citizen.seed):
        raise refusal_for(availability.hindrance(citizen.seed), "nothing can be written")
    if not _places.acquire(blocking=False):
        raise Refusal("model_busy", "Other rehearsals are under way; try again in a moment.", retry_after=10)
    try:
        return _write(citizen, text, cast(Occasion, kind), author)
    except OverBudget as error:
        raise Refusal("budget_spent", str(error), status=503) from error
    except ModelError as error:
        raise Refusal("no_model", calls.for_owner(error), status=503) from error
    finally:
        _places.release()


def _write(citizen: Citizen, text: str, kind: Occasion, author: str) -> Rehearsal:
    rng = Network.current().chance("rehearse", citizen.pk, text, citizen.model_calls.count())
    enclave = briefing.enclave_on(citizen, keywords(text), rng)
    if kind == "reply":
        living = queries.living()
        other = (
            living.filter(handle=author.lstrip("@").lower()).first()
            or living.filter(seed__name=author).first()
        )
        thread = (Turn(other.name if other else author or "another citizen", text),)
        brief = briefing.brief_on(citizen, kind, enclave, thread=thread, answering=other.pk if other else 0)
    else:
        title, _, body = text.partition("\n") if kind == "news" else ("", "", text)
        brief = briefing.brief_on(citizen, kind, enclave, title=title.strip(), body=body.strip())
    try:
        screened = checks.screen(citizen.seed, brief)
    except Refusal as malicious:
        return Rehearsal(dropped=malicious.message)
    recent = partial(briefing.recent_texts, citizen)
    try:
        written, answer = compose(
            citizen.seed, brief, rng, ModelCall.Purpose.SAMPLE, citizen=citizen, recent=recent
        )
    except checks.Dropped as fault:
        return Rehearsal(dropped=str(fault))
    if said.before(written):
        return Rehearsal(dropped=checks.SAID_BEFORE)
    vetted = checks.vet(citizen.seed, brief, written, screened)
    held = [*checks.enclave_holds(enclave, written, needs_source=kind == "signal"), *vetted["held"]]
    return Rehearsal(text=written, held=held, model=answer.model)
