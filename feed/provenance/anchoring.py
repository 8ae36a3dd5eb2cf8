"""Putting the Merkle root of the new posts on Solana, exactly once.

One batch is under way at a time. Its transaction is stored before it is sent, and the same bytes are sent
until they land or can no longer land; only then is another signed. So a crash at any point only delays.
"""

from base64 import b64encode
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db.models import QuerySet

from feed.models import Anchor, Proof
from runtime import clock, jobs
from runtime.live.events import emit
from runtime.models import Network
from runtime.solana import health, keys, node
from runtime.transactions import write

from . import canonical, merkle

if TYPE_CHECKING:
    from solders.keypair import Keypair

MOST_POSTS = 20_000
"""In one batch, since a post's proof is worked out from all of them."""
LOOK_AGAIN_SECONDS = 3
FEE_LAMPORTS = 5_000
RENT_LAMPORTS = 890_880
"""What an account must keep."""
_WAYS_OUT = "Use a node that keeps more, or press Sign anew on the anchor in admin."


def fee_key() -> "Keypair":
    return keys.keypair(settings.SOLANA_FEE_KEY, settings.WUNDERLAND_HOME)


def anchors_affordable(lamports: int) -> int:
    return max(0, lamports - RENT_LAMPORTS) // FEE_LAMPORTS


def under_way() -> Anchor | None:
    return Anchor.objects.filter(check_at__isnull=False).order_by("check_at").first()


def latest() -> Anchor | None:
    return Anchor.objects.order_by("-last_post").first()


def unbatched(last: Anchor | None) -> QuerySet[Proof]:
    """Ids become visible in order, so no post can turn up below a batch that is made."""
    return Proof.objects.filter(pk__gt=last.last_post if last else 0).order_by("pk")


def is_due(network: Network) -> bool:
    if not settings.SOLANA_FEE_KEY or not health.status("anchoring").is_callable:
        return False
    last = latest()
    if last and last.check_at:
        return last.check_at <= clock.now()
    rested = (
        not last or last.size == MOST_POSTS or last.created_at <= clock.ago(seconds=network.anchor_seconds)
    )
    return rested and unbatched(last).exists()


@jobs.slow("feed.anchor", queue="network", lease_seconds=90)
def advance() -> jobs.Commit:
    if not is_due(Network.current()):
        return lambda: None
    if (anchor := under_way()) is None:
        return _begin_batch
    known: dict[health.Fact, object] = {}
    changes: dict[str, Any] = {}
    fault = None
    try:
        known["cluster"] = cluster = node.cluster()
        known["fee_lamports"] = lamports = node.balance(str(fee_key().pubkey()))
        changes = (anchor.cluster == cluster and _follow(anchor)) or _sign(anchor, cluster, lamports)
    except node.NodeError as error:
        fault = error

    def store() -> None:
        for fact, value in known.items():
            health.remember(fact, value)
        # Signing anew is no success: it may follow any number of sends that were declined.
        if fault or "attempts" not in changes:
            health.note("anchoring", fault)
        same_attempt = Anchor.objects.filter(pk=anchor.pk, attempts=anchor.attempts, anchored_at=None)
        if changes and same_attempt.update(**changes) and "anchored_at" in changes:
            emit("anchor")

    return store


def _begin_batch() -> None:
    if under_way() is None and (new := list(unbatched(latest()).values_list("pk", "hash")[:MOST_POSTS])):
        root = merkle.root([each for _, each in new])
        Anchor.objects.create(first_post=new[0][0], last_post=new[-1][0], size=len(new), root=root)
        emit("anchor")


@write()
def sign_anew(anchor: Anchor) -> None:
    """For staff to end a wait that the node cannot. If the last attempt did land, its root is there twice."""
    Anchor.objects.filter(pk=anchor.pk, anchored_at=None).update(cluster="", check_at=clock.now())


def _follow(anchor: Anchor) -> dict[str, Any] | None:
    """What to store about the present attempt; None once it is certain that it has failed."""
    # In this order: a transaction that is unknown after its last block is final can never land.
    reached = node.progress()
    status, slot = node.status_of(anchor.transaction)
    if status and status.confirmation_status == "finalized":
        return None if status.err else {"anchored_at": clock.now(), "check_at": None, "wire": ""}
    if status is None and reached.block_height <= anchor.last_valid_height:
        node.send(anchor.wire)
    elif status is None:
        if slot < reached.absolute_slot:
            raise node.NodeError("The node is behind.")
        if node.first_slot() > anchor.signed_slot:
            problem = f"The node's history does not reach slot {anchor.signed_slot}, so it cannot say"
            raise node.NodeError(f"{problem} whether the last anchor landed. {_WAYS_OUT}")
        return None
    return {"check_at": clock.after(seconds=LOOK_AGAIN_SECONDS)}


def _sign(anchor: Anchor, cluster: str, lamports: int) -> dict[str, Any]:
    from solders.hash import Hash
    from solders.instruction import Instruction
    from solders.pubkey import Pubkey
    from solders.transaction import Transaction

    payer = fee_key()
    address = str(payer.pubkey())
    if not anchors_affordable(lamports):
        raise node.NodeError(f"The fee key {address} has {keys.in_sol(lamports)} SOL, too little for a fee.")
    recent = node.latest_blockhash()
    text = canonical.memo(anchor.first_post, anchor.last_post, anchor.root)
    memo = Instruction(Pubkey.from_string(node.MEMO_PROGRAM), text.encode(), [])
    signed = Transaction.new_signed_with_payer(
        [memo], payer.pubkey(), [payer], Hash.from_string(recent.value.blockhash)
    )
    return {
        "transaction": str(signed.signatures[0]),
        "wire": b64encode(bytes(signed)).decode(),
        "cluster": cluster,
        "payer": address,
        "signed_slot": recent.context.slot,
        "last_valid_height": recent.value.last_valid_block_height,
        "attempts": anchor.attempts + 1,
        "check_at": clock.now(),
    }
