"""How the work on the chain is going, for every process to read, and how long to leave a failing node."""

from typing import Literal

from runtime import clock
from runtime.models import Status

from . import node

Work = Literal["anchoring", "payments"]
Fact = Literal["cluster", "fee_lamports"]
PATIENCE = 3
"""Faults in a row after which the work counts as failing."""
LONGEST_WAIT_SECONDS = 300


def status(work: Work) -> Status:
    return Status.objects.filter(part=work).first() or Status(part=work, state=Status.State.READY)


def note(work: Work, fault: node.NodeError | None) -> None:
    before = status(work)
    if fault:
        failures = before.failures + 1
        wait = min(fault.retry_after or 2 ** min(failures + 1, 10), LONGEST_WAIT_SECONDS)
        state = Status.State.BUSY if failures < PATIENCE else Status.State.FAILED
        Status(work, state, str(fault), failures, retry_at=clock.after(seconds=wait)).save()
    elif before.failures:
        Status(work, Status.State.READY).save()


def remember(fact: Fact, value: object) -> None:
    Status(f"solana:{fact}", Status.State.READY, str(value)).save()


def last_known(fact: Fact) -> Status | None:
    """Its `detail` is the value."""
    return Status.objects.filter(part=f"solana:{fact}").first()


def cluster() -> str:
    """As the node last said; empty if it has never answered."""
    return known.detail if (known := last_known("cluster")) else ""
