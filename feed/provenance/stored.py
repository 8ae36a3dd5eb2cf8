"""Reading proofs, keys and anchors from the database."""

from collections.abc import Generator, Iterator, Sequence
from typing import Any

from django.conf import settings
from django.db.models import F, OuterRef, QuerySet, Subquery

from feed.models import Anchor, Post, Proof, SigningKey
from runtime.solana import node

from . import canonical, merkle, rows
from .signing import signed_fields

Row = dict[str, Any]
_OF_THE_POST = {"author": F("post__author"), "private": F("post__private"), "hidden": F("post__hidden")}


def posts() -> Generator[Row, None, None]:
    yield from Post.objects.order_by("pk").values(*rows.POST_FIELDS, outside=F("author__outside")).iterator()


def links(proofs: QuerySet[Proof] | None = None, *, public: bool = False) -> Generator[Row, None, None]:
    """In public, a hidden post's link lacks the salt, and a private one's the hash of its text too."""
    own = [name for name in rows.Link.model_fields if name not in _OF_THE_POST]
    proofs = Proof.objects.all() if proofs is None else proofs
    for row in proofs.order_by("pk").values(*own, **_OF_THE_POST).iterator():
        hidden = row.pop("hidden")
        if public and row["private"]:
            row["salt"] = row["text_hash"] = ""
        elif public and hidden:
            row["salt"] = ""
        yield row


def keys() -> Iterator[Row]:
    yield from map(
        dict, SigningKey.objects.order_by("pk").values("citizen", "public_key", "last_post").iterator()
    )


def batches() -> Iterator[Row]:
    yield from map(_batch, Anchor.objects.order_by("first_post").defer("wire").iterator())


def _batch(anchor: Anchor) -> Row:
    row = {name: getattr(anchor, name) for name in rows.Batch.model_fields}
    return row if anchor.anchored_at else row | dict.fromkeys(["transaction", "cluster", "payer"], "")


def anchor_of(post_id: int) -> Anchor | None:
    anchor = Anchor.objects.filter(last_post__gte=post_id).order_by("last_post").first()
    return anchor if anchor and anchor.first_post <= post_id else None


def provenance(post_id: int, anchor: Anchor | None) -> rows.Provenance:
    """A batch that was begun while anchoring was on is going nowhere once it is off."""
    if anchor and anchor.anchored_at:
        link = node.explorer_link(anchor.transaction, anchor.cluster)
        return rows.Provenance(post=post_id, state="anchored", transaction_url=link)
    state: rows.State = "anchoring" if anchor and settings.SOLANA_FEE_KEY else "signed"
    return rows.Provenance(post=post_id, state=state, transaction_url="")


def provenances(posts: Sequence[Post]) -> list[rows.Provenance]:
    covering = Anchor.objects.filter(last_post__gte=OuterRef("pk")).order_by("last_post").values("pk")[:1]
    wanted = Post.objects.filter(pk__in=[post.pk for post in posts]).values(anchor=Subquery(covering))
    anchors = list(Anchor.objects.filter(pk__in=wanted))
    return [
        provenance(post.pk, next((a for a in anchors if a.first_post <= post.pk <= a.last_post), None))
        for post in posts
    ]


def proof_of(post: Post) -> rows.Proof:
    """For anyone who may read the post."""
    link, inclusion = rows.Link(**next(links(Proof.objects.filter(post=post)))), None
    if (anchor := anchor_of(post.pk)) and anchor.anchored_at:
        covered = Proof.objects.filter(pk__gte=anchor.first_post, pk__lte=anchor.last_post).order_by("pk")
        hashes = list(covered.values_list("hash", flat=True))
        inclusion = rows.Inclusion(**_batch(anchor), path=merkle.path(hashes, hashes.index(link.hash)))
    return rows.Proof(
        format=canonical.FORMAT,
        post=rows.SignedPost(**signed_fields(post)),
        link=link,
        public_key=post.author.signing_keys.filter(last_post__gte=post.pk).earliest("id").public_key,
        anchor=inclusion,
    )
