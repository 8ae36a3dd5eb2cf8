"""Verifying records, wherever they were read from. Memory grows with the citizens, not with the posts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256

from base58 import b58decode

from runtime.refusals import Refusal
from runtime.solana import node

from . import canonical, merkle
from .rows import Batch, Key, Link, Proof, SignedPost


class Wrong(Refusal):
    """The first record that does not hold."""

    def __init__(self, kind: str, number: int | str, problem: str) -> None:
        super().__init__("not_verified", f"{kind.capitalize()} {number} {problem}.", status=409)
        self.kind, self.number = kind, number


def check_world(
    keys: Iterable[Key], posts: Iterable[SignedPost], links: Iterable[Link], batches: Sequence[Batch]
) -> Counter[str]:
    """Posts and links come in order of id. Returns how many of each kind were checked."""
    by_citizen: dict[int, list[Key]] = {}
    for key in sorted(keys, key=lambda key: key.last_post):
        by_citizen.setdefault(key.citizen, []).append(key)
    ends: dict[int, tuple[int | None, str, int]] = {}
    anchored_until = max((batch.last_post for batch in batches if batch.transaction), default=0)
    roots, counts = _Roots(batches), Counter[str]()
    for post, link in _paired(iter(posts), links):
        signer = next((key for key in by_citizen.get(link.author, ()) if link.post <= key.last_post), None)
        if signer is None:
            raise Wrong("post", link.post, f"is by citizen {link.author}, who has no key for it")
        _check_link(post, link, signer.public_key)
        last_post, last_hash, length = ends.get(link.author, (None, "", 0))
        if link.previous_post is not None and link.previous_post > (last_post or 0):
            problem = f"is missing: post {link.post} follows it in the chain of citizen {link.author}"
            raise Wrong("post", link.previous_post, problem)
        if (link.previous_post, link.previous_hash, link.number) != (last_post, last_hash, length + 1):
            raise Wrong("post", link.post, f"does not follow post {last_post} in its author's chain")
        ends[link.author] = link.post, link.hash, link.number
        roots.add(link)
        counts.update(posts=1, withheld=not link.salt, late=link.late, unanchored=link.post > anchored_until)
    for citizen, (*_, key) in by_citizen.items():
        if citizen not in ends or ends[citizen][0] != key.last_post:
            raise Wrong("post", key.last_post, f"is missing: the chain of citizen {citizen} ends with it")
    # Last, because a post that is missing spoils its anchor too, and is the better thing to name.
    roots.finish()
    for batch in batches:
        if not batch.transaction and batch.first_post <= anchored_until:
            raise Wrong("anchor", batch.id, "has no transaction, though a later one has")
    counts.update(citizens=len(by_citizen), anchors=sum(bool(batch.transaction) for batch in batches))
    return counts


def check_proof(proof: Proof) -> Counter[str]:
    link, anchor = proof.link, proof.anchor
    if proof.post.id != link.post:
        raise Wrong("post", proof.post.id, f"comes with the signature of post {link.post}")
    _check_link(proof.post, link, proof.public_key)
    if anchor and not anchor.transaction:
        raise Wrong("anchor", anchor.id, "has no transaction")
    if anchor and (
        merkle.root_by_path(link.hash, anchor.path) != anchor.root
        or not anchor.first_post <= link.post <= anchor.last_post
    ):
        raise Wrong("post", link.post, f"is not under the root of anchor {anchor.id}")
    anchors = int(anchor is not None)
    return Counter(
        posts=1,
        citizens=1,
        withheld=int(not link.salt),
        late=int(link.late),
        anchors=anchors,
        unanchored=1 - anchors,
    )


def check_on_chain(batch: Batch) -> None:
    """For a batch on the node's cluster. Raises NodeError if the node does not answer."""
    found = node.transaction(batch.transaction)
    if found is None:
        raise Wrong("anchor", batch.id, "names a transaction that is not in this node's history")
    memos = [b58decode(call.data) for call in found.calls_of(node.MEMO_PROGRAM)]
    if found.meta.err or canonical.memo(batch.first_post, batch.last_post, batch.root).encode() not in memos:
        raise Wrong("anchor", batch.id, "is not what its transaction carries")
    if found.accounts[0] != batch.payer:
        raise Wrong("anchor", batch.id, f"was paid for by {found.accounts[0]}, not by the key that it names")


def _paired(posts: Iterator[SignedPost], links: Iterable[Link]) -> Iterator[tuple[SignedPost | None, Link]]:
    post, last = next(posts, None), 0
    for link in links:
        if link.post <= last:
            raise Wrong("post", link.post, "has its proof twice, or out of the order of ids")
        last = link.post
        if post and post.id < link.post:
            break
        if post and post.id == link.post:
            yield post, link
            post = next(posts, None)
        elif link.private:
            yield None, link
        else:
            raise Wrong("post", link.post, "is missing or out of the order of ids, though its proof is there")
    if post:
        raise Wrong("post", post.id, "has no proof, or is there twice")


def _check_link(post: SignedPost | None, link: Link, public_key: str) -> None:
    if post:
        if link.salt and canonical.text_hash(link.salt, post.text) != link.text_hash:
            raise Wrong("post", post.id, "does not have the text that was signed")
        if not link.salt and (post.text or not post.hidden):
            raise Wrong("post", post.id, "was withheld as hidden, and now has a text or is not marked hidden")
        if (
            post.author != link.author
            or canonical.content_hash(vars(post), link.text_hash) != link.content_hash
        ):
            details = "author, parent, stimulus, enclave, time, mood or mark of editing"
            raise Wrong("post", post.id, f"does not have the {details} that was signed")
    signed = canonical.link(vars(link), public_key)
    if sha256(signed).hexdigest() != link.hash or not canonical.is_signed(signed, link.signature, public_key):
        raise Wrong("post", link.post, f"has a proof that the key of citizen {link.author} did not sign")


class _Roots:
    """Takes every link in order, and compares each batch's root with the one that they give."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        self._waiting = sorted(batches, key=lambda batch: -batch.first_post)
        self._hashes: list[str] = []
        self._wrong: Wrong | None = None

    def add(self, link: Link) -> None:
        while self._waiting and self._waiting[-1].last_post < link.post:
            self._close()
        if self._waiting and self._waiting[-1].first_post <= link.post:
            self._hashes.append(link.hash)
        elif self._waiting:
            self._wrong = self._wrong or Wrong("post", link.post, "is in no anchor, though later posts are")

    def finish(self) -> None:
        while self._waiting:
            self._close()
        if self._wrong:
            raise self._wrong

    def _close(self) -> None:
        batch, hashes, self._hashes = self._waiting.pop(), self._hashes, []
        if merkle.root(hashes) != batch.root:
            problem = f"does not have the root of posts {batch.first_post} to {batch.last_post}"
            self._wrong = self._wrong or Wrong("anchor", batch.id, problem)
