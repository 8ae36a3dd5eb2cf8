"""Whose money a transaction holds. Every lamport that reached the treasury is in at most one share."""

import struct
from collections import Counter
from collections.abc import Container, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from base58 import b58decode

from runtime.solana import node

_TRANSFER = struct.Struct("<IQ")
_TRANSFER_NUMBER = 2


class Share(NamedTuple):
    lamports: int = 0
    referenced: int = 0
    """The part that came by a System transfer with the reference on it, as Solana Pay prescribes."""
    at: datetime | None = None
    failed: bool = False


def share_of(
    reference: str, transaction: node.Transaction, treasury: str, references: Container[str]
) -> Share:
    """`references` are all of ours that it may name.

    A transfer belongs to the first of them that it carries. Anything else that the treasury gained belongs
    to the first in the transaction. Together they never exceed the rise in the treasury's balance.
    """
    meta, accounts = transaction.meta, transaction.accounts
    if meta.err is not None:
        return Share(failed=True)
    if treasury not in accounts or reference not in accounts:
        return Share()
    place = accounts.index(treasury)
    left = max(0, meta.post_balances[place] - meta.pre_balances[place])
    referenced = Counter[str]()
    for lamports, attached in _transfers_to(treasury, transaction):
        if owner := next((key for key in attached if key in references), None):
            referenced[owner] += (taken := min(lamports, left))
            left -= taken
    first = next(key for key in accounts if key in references)
    at = None if transaction.block_time is None else datetime.fromtimestamp(transaction.block_time, UTC)
    return Share(referenced[reference] + left * (first == reference), referenced[reference], at)


def _transfers_to(treasury: str, transaction: node.Transaction) -> Iterator[tuple[int, list[str]]]:
    accounts = transaction.accounts
    for call in transaction.calls_of(node.SYSTEM_PROGRAM):
        data, named = b58decode(call.data), [accounts[place] for place in call.accounts]
        if len(data) >= _TRANSFER.size and named[1:2] == [treasury]:
            kind, lamports = _TRANSFER.unpack_from(data)
            if kind == _TRANSFER_NUMBER:
                yield lamports, named[2:]
