"""Sessions, memories and the story of a stimulus, as the APIs show them."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field

from feed.provenance.rows import Provenance
from feed.ranking import SORTS
from feed.records import Post, Stimulus
from runtime.records import Record, one_of

if TYPE_CHECKING:
    from accounts.models import Viewer
    from feed import models as feed_models
    from society import models


class Step(Record):
    post: int
    action: str
    probability: float
    reasoning: str
    emoji: list[str]
    boosted: bool


class Session(Record):
    id: int
    citizen: int
    at: datetime
    sort: Annotated[str, one_of(*SORTS, "following", "like_minded", "bridging")]
    enclaves_visited: list[str]
    posts_read: int
    votes_cast: int
    emoji_given: int
    replies_wanted: int = Field(description="Wishes to reply, which then compete for the model.")
    steps: list[Step]

    @classmethod
    def of(cls, session: "models.Session") -> Self:
        return cls._from(
            session,
            citizen=session.citizen_id,
            enclaves_visited=session.enclaves,
            steps=[Step._from(step, post=step.post_id) for step in session.steps],
        )


class Memory(Record):
    id: int
    kind: Annotated[str, one_of("said", "heard", "liked")]
    post: int
    author_handle: str
    text: str
    importance: float
    at: datetime

    @classmethod
    def of(cls, memory: "models.Memory") -> Self:
        post = memory.post
        return cls._from(memory, post=post.pk, author_handle=post.author.handle, text=post.text)


class Reached(Record):
    citizen: int
    citizen_handle: str
    stage: str = Field(
        description="queued, writing, awaiting_approval, waiting_turn, responded, declined or silent."
    )
    reason: str


class Story(Stimulus):
    """A stimulus, with who it reached and what they wrote."""

    responses: list[Post]
    provenance: list[Provenance] = Field(description="For each response: signed, anchoring or anchored.")
    reached: list[Reached]

    @classmethod
    def of(cls, stimulus: "feed_models.Stimulus", viewer: "Viewer") -> Self:
        from feed.provenance.stored import provenances
        from feed.queries.stimuli import responses

        from .queries import reached_by

        posts = list(responses(stimulus, viewer))
        return cls(
            **dict(Stimulus.of(stimulus, viewer)),
            responses=[Post.of(post) for post in posts],
            provenance=provenances(posts),
            reached=[
                Reached._from(part, citizen=part.citizen.pk, citizen_handle=part.citizen.handle)
                for part in reached_by(stimulus)
            ],
        )
