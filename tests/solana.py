"""Real transactions in LiteSVM, behind a JSON-RPC stand-in on loopback.

LiteSVM runs each transaction. The stand-in adds what a node keeps: blocks, finality and an index.
"""

import json
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from decimal import Decimal
from urllib.parse import parse_qs, urlsplit

import pytest
from base58 import b58encode
from solders.instruction import AccountMeta, Instruction
from solders.keypair import Keypair
from solders.litesvm import LiteSVM
from solders.message import Message, MessageV0, MessageV1, TransactionConfig
from solders.pubkey import Pubkey
from solders.rpc import responses
from solders.system_program import TransferParams, transfer
from solders.transaction import VersionedTransaction
from solders.transaction_metadata import FailedTransactionMetadata

from runtime import clock
from tests.loopback import serve

MEMO = Pubkey.from_string("MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr")
DEVNET = "EtWTRABZaYq6iMfeYKouRu166VU2xqa1wcaWoxPkrZBG"
SOL = 10**9


class RpcError(Exception):
    pass


def paying(wallet, to, lamports, *references):
    """A System transfer as Solana Pay prescribes it."""
    plain = transfer(TransferParams(from_pubkey=wallet.pubkey(), to_pubkey=_key(to), lamports=lamports))
    attached = [AccountMeta(_key(reference), False, False) for reference in references]
    return Instruction(plain.program_id, plain.data, [*plain.accounts, *attached])


def _key(key):
    return Pubkey.from_string(str(key))


class Chain:
    def __init__(self):
        self.svm, self.genesis, self.url = LiteSVM(), DEVNET, ""
        self.wallet, self.fee_key, self.treasury = Keypair(), Keypair(), Keypair().pubkey()
        self.svm.airdrop(self.wallet.pubkey(), 100 * SOL)
        self.svm.airdrop(self.fee_key.pubkey(), SOL)
        self.slot = self.finalized = self.blockhash_slot = 1000
        self.landed, self.sent, self.tables = {}, [], {}
        self.finalizes = True
        """Each transaction is final at once; otherwise at `finalize()`."""
        self.drops = False
        """Accept what is sent, and lose it."""
        self.status_lag = self.first_slot = 0
        self.answers = {}
        """By method, or "*": an HTTP reply to give instead."""

    # What a test does

    def submit(self, *instructions, version="legacy", tables=()):
        payer, blockhash = self.wallet.pubkey(), self.svm.latest_blockhash()
        # Its own memo, so that doing the same twice makes two transactions.
        instructions = [*instructions, Instruction(MEMO, str(self.slot).encode(), [])]
        if version == "legacy":
            message = Message.new_with_blockhash(instructions, payer, blockhash)
        elif version == 0:
            message = MessageV0.try_compile(payer, instructions, list(tables), blockhash)
        else:
            message = _version_1(payer, instructions, blockhash)
        return self._run(VersionedTransaction(message, [self.wallet]))

    def pay(self, link, *, lamports=None, to=None, also=(), **options):
        """As a wallet would, given a Solana Pay link."""
        address = urlsplit(link)
        fields = parse_qs(address.query)
        assert address.scheme == "solana"
        lamports = int(Decimal(fields["amount"][0]) * SOL) if lamports is None else lamports
        instruction = paying(self.wallet, to or address.path, lamports, *fields["reference"], *also)
        return self.submit(instruction, **options)

    def finalize(self):
        self.finalized = self.slot

    def expire_blockhash(self):
        self.svm.expire_blockhash()
        self.slot = self.finalized = self.blockhash_slot = self.slot + 200

    def memos(self):
        """Those that the fee key got onto the chain."""
        paid = [each for each in self.landed.values() if each["keys"][0] == str(self.fee_key.pubkey())]
        return [each["memo"] for each in paid if each["meta"]["err"] is None]

    def _run(self, transaction):
        message, signature = transaction.message, str(transaction.signatures[0])
        loaded = {"writable": [], "readonly": []}
        for lookup in getattr(message, "address_table_lookups", ()):
            for kind, places in (
                ("writable", lookup.writable_indexes),
                ("readonly", lookup.readonly_indexes),
            ):
                loaded[kind] += [str(self.tables[lookup.account_key][place]) for place in places]
        keys = [*map(str, message.account_keys), *loaded["writable"], *loaded["readonly"]]
        before = [self.svm.get_balance(_key(key)) or 0 for key in keys]
        result = self.svm.send_transaction(transaction)
        after = [self.svm.get_balance(_key(key)) or 0 for key in keys]
        failed = isinstance(result, FailedTransactionMetadata)
        if failed and before == after:  # not even the fee was taken, so it is in no block
            raise RpcError(-32002, f"Transaction simulation failed: {result.err()}")
        error = {"InstructionError": [0, {"Custom": 1}]} if failed else None
        self.slot += 1
        self.landed[signature] = {
            "keys": keys,
            "memo": bytes(message.instructions[-1].data).decode(),
            "slot": self.slot,
            "blockTime": int(clock.now().timestamp()),
            "version": {MessageV0: 0, MessageV1: 1}.get(type(message), "legacy"),
            "transaction": {"signatures": [signature], "message": _as_json(message)},
            "meta": {
                "err": error,
                "status": {"Err": error} if failed else {"Ok": None},
                "fee": 5000,
                "preBalances": before,
                "postBalances": after,
                "innerInstructions": [],
                "loadedAddresses": loaded,
            },
        }
        if self.finalizes:
            self.finalize()
        return signature

    # What a node answers

    def answer(self, request):
        call = request.json
        method = call["method"]
        if instead := self.answers.get(method) or self.answers.get("*"):
            return instead
        try:
            reply = {"jsonrpc": "2.0", "id": call["id"], "result": getattr(self, method)(*call["params"])}
        except RpcError as error:
            return {
                "jsonrpc": "2.0",
                "id": call["id"],
                "error": dict(zip(("code", "message"), error.args, strict=True)),
            }
        # The makers' own types must be able to read it.
        parsed = getattr(responses, f"{method[0].upper()}{method[1:]}Resp").from_json(json.dumps(reply))
        assert type(parsed).__name__.endswith("Resp"), parsed
        return reply

    def _in_context(self, value, lag=0):
        return {"context": {"slot": self.finalized - lag}, "value": value}

    def getGenesisHash(self):
        return self.genesis

    def getFirstAvailableBlock(self):
        return self.first_slot

    def getBalance(self, address, options):
        return self._in_context(self.svm.get_balance(_key(address)) or 0)

    def getLatestBlockhash(self, options):
        last = self.blockhash_slot - 100 + 150
        return self._in_context({"blockhash": str(self.svm.latest_blockhash()), "lastValidBlockHeight": last})

    def getEpochInfo(self, options):
        slots = {"absoluteSlot": self.finalized, "slotIndex": self.finalized, "slotsInEpoch": 432_000}
        return {**slots, "blockHeight": self.finalized - 100, "epoch": 0, "transactionCount": None}

    def sendTransaction(self, wire, options):
        raw = b64decode(wire)
        assert options["encoding"] == "base64" and len(raw) <= 1232
        self.sent.append(raw)
        transaction = VersionedTransaction.from_bytes(raw)
        return str(transaction.signatures[0]) if self.drops else self._run(transaction)

    def getSignatureStatuses(self, signatures, options):
        assert options["searchTransactionHistory"]
        found = self.landed.get(signatures[0])
        if found is None or self.status_lag or found["slot"] < self.first_slot:
            return self._in_context([None], self.status_lag)
        level = "finalized" if found["slot"] <= self.finalized else "processed"
        outcome = {name: found["meta"][name] for name in ("err", "status")}
        return self._in_context(
            [{"slot": found["slot"], "confirmations": None, "confirmationStatus": level, **outcome}]
        )

    def getSignaturesForAddress(self, address, options):
        assert options["commitment"] == "finalized" and options["limit"] <= 1000
        named = [
            s for s, each in self.landed.items() if address in each["keys"] and each["slot"] <= self.finalized
        ]
        named = named[: named.index(options["before"])] if "before" in options else named
        return [
            {
                "signature": s,
                "slot": self.landed[s]["slot"],
                "err": self.landed[s]["meta"]["err"],
                "memo": None,
            }
            for s in named[::-1][: options["limit"]]
        ]

    def getTransaction(self, signature, options):
        assert (options["commitment"], options["encoding"]) == ("finalized", "json")
        found = self.landed.get(signature)
        if found is None or found["slot"] > self.finalized:
            return None
        if found["version"] != "legacy" and found["version"] > options.get(
            "maxSupportedTransactionVersion", -1
        ):
            raise RpcError(-32015, f"Transaction version ({found['version']}) is not supported")
        return {name: found[name] for name in ("slot", "blockTime", "version", "transaction", "meta")}


def _version_1(payer, instructions, blockhash):
    config = TransactionConfig(compute_unit_limit=200_000, loaded_accounts_data_size_limit=1_000_000)
    return MessageV1.try_compile(payer, instructions, blockhash, config)


def _as_json(message):
    header = message.header
    return {
        "header": {
            "numRequiredSignatures": header.num_required_signatures,
            "numReadonlySignedAccounts": header.num_readonly_signed_accounts,
            "numReadonlyUnsignedAccounts": header.num_readonly_unsigned_accounts,
        },
        "accountKeys": list(map(str, message.account_keys)),
        "recentBlockhash": str(message.recent_blockhash),
        "instructions": [
            {
                "programIdIndex": i.program_id_index,
                "accounts": list(i.accounts),
                "data": b58encode(i.data).decode(),
            }
            for i in message.instructions
        ],
    }


@contextmanager
def solana_node():
    chain = Chain()
    with ThreadPoolExecutor(1) as one_at_a_time, serve() as server:
        chain.in_turn = lambda act, *arguments: one_at_a_time.submit(act, *arguments).result()
        server.routes["/secret-key"] = lambda request: chain.in_turn(chain.answer, request)
        chain.url, chain.requests = f"{server.url}/secret-key", server.requests
        chain.settings = {
            "SOLANA_RPC_URL": chain.url,
            "SOLANA_TREASURY": str(chain.treasury),
            "SOLANA_FEE_KEY": str(chain.fee_key),
        }
        yield chain


@pytest.fixture
def chain(settings):
    """A node, a treasury and a funded fee key, all in the product's settings."""
    with solana_node() as made:
        for name, value in made.settings.items():
            setattr(settings, name, value)
        yield made
