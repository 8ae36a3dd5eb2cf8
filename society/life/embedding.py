"""Loading the embedding model, and giving vectors to the topics and recent posts that lack them."""

from citizens.models import Topic
from feed.models import Post
from runtime import clock, jobs, meaning
from runtime.llm.base import ModelError

BATCH = 100
RECENT_POSTS = 2000
"""Older posts are off every shelf, and are recalled by keywords."""


@jobs.slow("society.embed", queue="network", lease_seconds=1800)
def embed() -> jobs.Commit:
    if not meaning.is_wanted():
        return lambda: None
    try:
        meaning.load()
    except ModelError:
        return lambda: embed.enqueue_at(clock.after(hours=1))
    recent = Post.objects.order_by("-id").values("pk")[:RECENT_POSTS]
    posts = Post.public().filter(pk__in=recent, vector=None).order_by("-id")
    texts = {pk: packed(text) for pk, text in posts.values_list("pk", "text")[:BATCH]}
    names = Topic.objects.filter(vector=None).values_list("name", flat=True)[:BATCH]
    topics = {name: packed(name.replace("-", " ")) for name in names}

    def store() -> None:
        for pk, vector in texts.items():
            Post.objects.filter(pk=pk, hidden=False).update(vector=vector)
        for name, vector in topics.items():
            Topic.objects.filter(name=name).update(vector=vector)
        if BATCH in (len(texts), len(topics)):
            embed.enqueue()

    return store


def packed(text: str) -> bytes | None:
    vector = meaning.of(text)
    return None if vector is None else meaning.pack(vector)
