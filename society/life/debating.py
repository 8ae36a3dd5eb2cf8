"""A debate's rounds. Each reaches newcomers, notes how the stances lie, and gives one citizen the floor."""

from datetime import timedelta

from django.db.models import QuerySet

from citizens import damage, queries
from citizens.inference.availability import anyone_can_write
from citizens.models import Citizen
from citizens.personality.opinions import CARES
from feed.debates import stances
from feed.debates.queries import SIDES
from feed.models import Debate, Signal
from runtime import clock, jobs
from runtime.live.events import emit
from runtime.models import Network
from society.models import Wish

from . import wishes
from .wishes import Impulse

LOOKED_AT, ASKED = 50, 5
SHARE_OF_DRAFTS = 1 / 3
"""All debates together open threads with at most this share of the model's allowance."""


def due() -> QuerySet[Debate]:
    return Debate.objects.filter(next_round_at__lte=clock.now())


@jobs.quick("society.advance_debates")
def advance() -> None:
    network = Network.current()
    for debate in () if network.paused else due().select_related("stimulus__signal").order_by("id"):
        _round(debate, network)


def _round(debate: Debate, network: Network) -> None:
    paid = debate.stimulus.signal.state if debate.stimulus else Signal.State.ANSWERED
    if paid == Signal.State.REFUNDED:
        debate.quiet_at = min(debate.quiet_at, clock.now())
    if debate.is_open and stances.deal(debate, network):
        advance.enqueue()
        return
    stances.note_spread(debate)
    if debate.is_open and paid == Signal.State.ANSWERED and anyone_can_write(network):
        _give_the_floor(debate, network)
    debate.next_round_at = (
        min(clock.now() + _gap(debate, network), debate.quiet_at) if debate.is_open else None
    )
    debate.save(update_fields=["quiet_at", "next_round_at"])
    emit("debate")


def _gap(debate: Debate, network: Network) -> timedelta:
    """It grows with the debate's age."""
    shared = 60 * Debate.open().count() / (SHARE_OF_DRAFTS * network.drafts_per_minute)
    age = (clock.now() - debate.opened_at).total_seconds() / (15 * network.pace_seconds)
    return timedelta(seconds=max(network.pace_seconds / 4, shared) * (1 + age))


def _give_the_floor(debate: Debate, network: Network) -> None:
    """To one who cares and has not had it, from each side in turn."""
    given = debate.wishes.exclude(state__in=[Wish.State.SILENT, Wish.State.LAPSED])
    waiting = debate.stances.filter(
        interest__gte=CARES, citizen__state=Citizen.State.ACTIVE, citizen__outside=False
    )
    waiting = waiting.exclude(citizen__in=given.values("citizen")).order_by("-interest", "citizen")
    for side in ("against", "for") if given.count() % 2 else ("for", "against"):
        keen = dict(waiting.filter(SIDES[side]).values_list("citizen", "interest")[:LOOKED_AT])
        asked = sorted(keen, key=lambda pk: -keen[pk] * network.chance("floor", debate.claim, pk).random())[
            :ASKED
        ]
        citizens = queries.citizens().in_bulk(asked)
        for citizen in damage.sound([citizens[pk] for pk in asked]):
            impulse = Impulse(Wish.Occasion.DEBATE, keen[citizen.pk], "high")
            if wishes.consider(citizen, impulse, network, debate=debate).state == Wish.State.WAITING:
                return
