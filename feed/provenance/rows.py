"""The records that can be verified, as an export and a proof file hold them. None needs a database."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from runtime.records import Record

from .merkle import Step

Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
HashOrNothing = Annotated[str, Field(pattern=r"^([0-9a-f]{64})?$")]
_WORD = r"^[0-9A-Za-z-]{0,88}$"
State = Literal["signed", "anchoring", "anchored"]


class SignedPost(Record):
    id: int
    author: int
    parent: int | None
    enclave: int
    stimulus: int | None
    text: str
    published_at: AwareDatetime = Field(gt=datetime(2, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC))
    depth: int
    mood: str
    edited: bool
    hidden: bool
    outside: bool = False


class Link(Record):
    post: int
    author: int
    number: int = Field(description="Its place in its author's chain, from 1.")
    previous_post: int | None
    previous_hash: HashOrNothing
    private: bool
    late: bool = Field(description="Signed by an upgrade, after it was published.")
    salt: str = Field(pattern=r"^([0-9a-f]{32})?$", description="Empty where the text is withheld.")
    text_hash: HashOrNothing
    content_hash: Hash
    hash: Hash
    signature: str = Field(pattern=r"^[0-9a-f]{128}$")


class Key(Record):
    citizen: int
    public_key: Hash
    last_post: int = Field(description="The last that it signed. A later key carries the chain on.")


class Batch(Record):
    id: int
    first_post: int
    last_post: int
    root: Hash
    transaction: str = Field(pattern=_WORD, description="Its signature; empty until it is final.")
    cluster: str = Field(pattern=_WORD)
    payer: str = Field(pattern=_WORD)


class Inclusion(Batch):
    path: list[Step] = Field(description="The siblings from this post's hash up to the root.")


class Proof(Record):
    """All that is needed to check one post."""

    format: Literal["wunderland-post-1"]
    post: SignedPost
    link: Link
    public_key: Hash
    anchor: Inclusion | None = Field(description="Null until its transaction is final.")


class Provenance(Record):
    post: int
    state: State
    transaction_url: str = Field(description="Empty until it is anchored.")


POST_FIELDS = tuple(name for name in SignedPost.model_fields if name != "outside")
"""The post's own columns. `outside` is its author's."""
