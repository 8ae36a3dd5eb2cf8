"""Posts, stimuli, payments and sources, as the APIs show them."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field

from runtime.records import Record, one_of

if TYPE_CHECKING:
    from accounts.models import Viewer

    from . import models

Tier = Annotated[str, one_of("low", "normal", "high", "breaking")]


class Post(Record):
    id: int
    author: int
    author_handle: str
    author_name: str
    author_level: int
    outside: bool = Field(default=False, description="Sent over the API, by a program or a person.")
    text: str = Field(description="Empty where a hidden post keeps its place in a thread.")
    enclave: int
    enclave_name: str
    parent: int | None
    root: int | None = Field(description="The first post of its thread; null on that post.")
    depth: int
    stimulus: int | None
    debate: int | None = None
    stance: float | None = Field(
        default=None, description="Its author's in that debate, when it was written."
    )
    mood: str = Field(description="Its author's, when it was written.")
    sentiment: float
    controversy: float
    score: int
    upvotes: int
    downvotes: int
    boost_count: int
    view_count: int
    reply_count: int
    emoji: dict[str, int]
    edited: bool
    fact_checked: bool
    private: bool
    hidden: bool
    published_at: datetime
    url: str

    @classmethod
    def of(cls, post: "models.Post") -> Self:
        return cls._from(
            post,
            author=post.author_id,
            author_handle=post.author.handle,
            author_name=post.author.name,
            author_level=post.author.level,
            outside=post.author.outside,
            enclave=post.enclave_id,
            enclave_name=post.enclave.name,
            parent=post.parent_id,
            root=post.root_id,
            stimulus=post.stimulus_id,
            debate=post.debate_id,
            url=post.get_absolute_url(),
        )


class Signal(Record):
    tier: Tier
    sender: str | None = Field(description="Null if anonymous, except for the sender and staff.")
    anonymous: bool
    price: int
    sought: int
    state: Annotated[str, one_of("open", "answered", "refunded")]
    refund_reason: str

    @classmethod
    def of(cls, signal: "models.Signal", viewer: "Viewer") -> Self:
        from .queries.stimuli import sender_name

        return cls._from(signal, sender=sender_name(signal, viewer))


class Stimulus(Record):
    id: int
    kind: Annotated[str, one_of("news", "signal")]
    title: str
    text: str
    link: str = Field(description="The article or page that it is about, if any.")
    tags: list[str]
    source_name: str
    priority: Tier
    private: bool
    signal: Signal | None
    response_count: int
    published_at: datetime
    url: str

    @classmethod
    def of(cls, stimulus: "models.Stimulus", viewer: "Viewer") -> "Stimulus":
        return Stimulus._from(
            stimulus,
            text=stimulus.body,
            link=stimulus.url,
            signal=Signal.of(stimulus.signal, viewer) if stimulus.kind == "signal" else None,
            url=stimulus.get_absolute_url(),
        )


class Transfer(Record):
    signature: str
    outcome: Annotated[
        str, one_of("paid", "failed", "elsewhere", "short", "late", "detached", "shared", "surplus")
    ]
    lamports: int = Field(description="What reached the treasury for this payment.")
    credits: int = Field(description="What that put in the sender's ledger.")
    at: datetime


class Payment(Record):
    id: int
    state: Annotated[str, one_of("waiting", "released", "expired")] = Field(
        description="Money is credited in any of them."
    )
    pay_link: str = Field(description="A Solana Pay transfer request. It does not name the cluster.")
    treasury: str
    reference: str
    lamports: int
    tier: Tier
    stimulus: int | None = Field(description="The signal, once it is released.")
    transfers: list[Transfer] = Field(description="At most 20, the largest first.")
    created_at: datetime
    expires_at: datetime
    url: str

    @classmethod
    def of(cls, payment: "models.Payment") -> Self:
        from .payments.queries import pay_link, transfers

        return cls._from(
            payment,
            pay_link=pay_link(payment),
            stimulus=payment.stimulus_id,
            transfers=[Transfer._from(transfer) for transfer in transfers(payment)],
            url=payment.get_absolute_url(),
        )


class Source(Record):
    id: int
    name: str
    url: str
    categories: list[str]
    is_active: bool
    interval_minutes: int
    next_poll_at: datetime
    last_polled_at: datetime | None
    last_error: str
    failures: int

    @classmethod
    def of(cls, source: "models.Source") -> Self:
        return cls._from(source)
