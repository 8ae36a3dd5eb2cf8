"""The few JSON-RPC calls that Wunderland makes. All read finalised state, so nothing seen is ever undone."""

import json
from collections.abc import Iterator
from typing import Any, Generic, TypeVar

from django.conf import settings
from pydantic import BaseModel, ConfigDict, TypeAdapter
from pydantic.alias_generators import to_camel

from runtime import http

TIMEOUT_SECONDS = 10
PAGE = 1000
FINALIZED = {"commitment": "finalized"}
MEMO_PROGRAM = "MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr"
SYSTEM_PROGRAM = "11111111111111111111111111111111"
_CLUSTERS = {
    "5eykt4UsFv8P8NJdTREpY1vzqKqZKvdpKuc147dw2N9d": "mainnet-beta",
    "EtWTRABZaYq6iMfeYKouRu166VU2xqa1wcaWoxPkrZBG": "devnet",
    "4uhcVJyU9pJkvQyS88uRDiswHXSCkY3zQawwpjk2NsNY": "testnet",
}
_NODE_WIDE = (-32005, 429)
"""Unhealthy or behind, and the code by which some providers throttle."""

Value = TypeVar("Value")


class NodeError(Exception):
    """The node is down, throttling, behind or unintelligible. The message never holds its URL."""

    def __init__(self, message: str, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Declined(NodeError):
    """The node answered this one call with an error."""


class _Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class _Context(_Shape):
    slot: int


class InContext(_Shape, Generic[Value]):
    context: _Context
    value: Value


class Blockhash(_Shape):
    blockhash: str
    last_valid_block_height: int


class Progress(_Shape):
    absolute_slot: int
    block_height: int


class SignatureStatus(_Shape):
    err: Any
    confirmation_status: str | None = None


class Mention(_Shape):
    signature: str
    err: Any


class Instruction(_Shape):
    program_id_index: int
    accounts: list[int]
    data: str


class _Inner(_Shape):
    instructions: list[Instruction]


class _Loaded(_Shape):
    writable: list[str] = []
    readonly: list[str] = []


class Meta(_Shape):
    err: Any
    pre_balances: list[int]
    post_balances: list[int]
    inner_instructions: list[_Inner] | None = None
    loaded_addresses: _Loaded | None = None


class _Message(_Shape):
    account_keys: list[str]
    instructions: list[Instruction]


class _Envelope(_Shape):
    message: _Message


class Transaction(_Shape):
    block_time: int | None = None
    meta: Meta
    transaction: _Envelope

    @property
    def accounts(self) -> list[str]:
        """In the order that instructions and balances count them: its own, then those from lookup tables."""
        loaded = self.meta.loaded_addresses or _Loaded()
        return [*self.transaction.message.account_keys, *loaded.writable, *loaded.readonly]

    def calls_of(self, program: str) -> list[Instruction]:
        """Those that another program made for it, as a multisig wallet does, come last."""
        inner = [each for group in self.meta.inner_instructions or () for each in group.instructions]
        accounts = self.accounts
        return [
            i
            for i in (*self.transaction.message.instructions, *inner)
            if accounts[i.program_id_index] == program
        ]


def _call(shape: Any, method: str, *params: object) -> Any:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    try:
        reply = http.fetch(settings.SOLANA_RPC_URL, method="POST", json=request, timeout=TIMEOUT_SECONDS)
    except http.FetchError as error:
        raise NodeError(str(error)) from None
    if reply.status == 429:
        raise NodeError("The node is throttling us.", reply.retry_after)
    if reply.status != 200:
        raise NodeError(f"The node answered with HTTP status {reply.status}.", reply.retry_after)
    try:
        body = json.loads(reply.body)
        if fault := body.get("error"):
            words = " ".join(str(fault["message"]).split())[:200].rstrip(".")
            kind = NodeError if fault.get("code") in _NODE_WIDE else Declined
            raise kind(f"The node declined {method}: {words.encode('ascii', 'replace').decode()}.")
        return TypeAdapter(shape).validate_python(body["result"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Declined(f"The node's answer to {method} could not be read.") from None


def cluster() -> str:
    """A public cluster's name; for any other, its genesis hash."""
    genesis: str = _call(str, "getGenesisHash")
    return _CLUSTERS.get(genesis, genesis[:44])


def is_public(cluster: str) -> bool:
    return cluster in _CLUSTERS.values()


def explorer_link(signature: str, cluster: str) -> str:
    """For a cluster of one's own, the explorer asks its visitor's local node: ours may have a secret URL."""
    chosen = "" if cluster == "mainnet-beta" else f"?cluster={cluster if is_public(cluster) else 'custom'}"
    return f"https://explorer.solana.com/tx/{signature}{chosen}"


def balance(address: str) -> int:
    found: InContext[int] = _call(InContext[int], "getBalance", address, FINALIZED)
    return found.value


def latest_blockhash() -> InContext[Blockhash]:
    found: InContext[Blockhash] = _call(InContext[Blockhash], "getLatestBlockhash", FINALIZED)
    return found


def progress() -> Progress:
    found: Progress = _call(Progress, "getEpochInfo", FINALIZED)
    return found


def first_slot() -> int:
    """Where the node's history begins."""
    return int(_call(int, "getFirstAvailableBlock"))


def send(wire: str) -> None:
    _call(str, "sendTransaction", wire, {"encoding": "base64", "preflightCommitment": "finalized"})


def status_of(signature: str) -> tuple[SignatureStatus | None, int]:
    """With the slot that the answering node has reached."""
    shape = InContext[tuple[SignatureStatus | None]]
    found = _call(shape, "getSignatureStatuses", [signature], {"searchTransactionHistory": True})
    return found.value[0], found.context.slot


def mentions(address: str) -> Iterator[Mention]:
    """Every transaction that names an account, newest first."""
    before: dict[str, str] = {}
    while True:
        page = _call(
            list[Mention], "getSignaturesForAddress", address, {**FINALIZED, "limit": PAGE, **before}
        )
        yield from page
        if len(page) < PAGE or before == (before := {"before": page[-1].signature}):
            return


def transaction(signature: str) -> Transaction | None:
    """None if this node has not finalised it yet."""
    options = {**FINALIZED, "encoding": "json", "maxSupportedTransactionVersion": 1}
    found: Transaction | None = _call(Transaction | None, "getTransaction", signature, options)
    return found
