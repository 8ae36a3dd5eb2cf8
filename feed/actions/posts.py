"""Publishing. Only `moderation` calls this, once a draft has passed its gates."""

from collections import defaultdict

from django.db.models import F

from citizens.actions.life import require_able
from citizens.actions.standing import Receipt, Receipts, settle
from citizens.circles import Circles
from citizens.models import Citizen, Seed
from citizens.personality.relevance import keywords
from citizens.personality.ties import reply_encounter
from enclaves.models import Enclave
from feed import outline, said, search
from feed.models import MAX_POST_LENGTH, Debate, Post, Signal, Stimulus
from feed.provenance import signing
from feed.ranking import ranks
from feed.tallies import Actor
from feed.tone import HOSTILE, tone
from runtime import clock, hooks
from runtime.live.events import emit
from runtime.models import Network
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import clean_text

from .signals import emit_stimulus

MAX_DEPTH = 30


@write()
def publish_post(
    author: Citizen,
    text: str,
    *,
    enclave: Enclave,
    parent: Post | None = None,
    stimulus: Stimulus | None = None,
    mood: str = "",
    edited: bool = False,
    debate: Debate | None = None,
    stance: float | None = None,
) -> Post:
    require_may_write(author, parent)
    network, enclave = Network.current(), parent.enclave if parent else enclave
    rng = network.chance("post", author.pk, author.last_wrote_at)
    first_vote = _first_vote(network, rng.random())
    if text := clean_text("text", text, MAX_POST_LENGTH, required=not network.wordless):
        topics, sounds = keywords(text, stimulus.title if stimulus else ""), tone(text)
    else:
        topics = outline.topics(author, parent or debate or stimulus, rng)
        sounds = outline.tone(author, stance, parent, rng)
    post = Post(
        author=author,
        enclave=enclave,
        stimulus=stimulus,
        debate=debate,
        stance=stance,
        text=text,
        mood=mood or author.mood.value,
        edited=edited,
        private=bool(stimulus and stimulus.private),
        keywords=" ".join(sorted(topics | keywords(*enclave.tags))),
        first_vote=first_vote,
        **sounds._asdict(),
        **ranks(0, 0, clock.now().timestamp(), first_vote)._asdict(),
    )
    if parent:
        post.parent, post.root_id, post.depth = parent, parent.root_id or parent.pk, parent.depth + 1
        post.turns = turns_so_far(author, parent) + 1
        Post.objects.filter(pk=parent.pk).update(reply_count=F("reply_count") + 1)
        Post.objects.filter(pk=post.root_id).update(thread_count=F("thread_count") + 1)
    post.save()
    signing.sign(post)
    said.note(text)
    search.index(post)
    if not post.private:  # XP is public
        settle(_receipts(post), key=f"post:{post.pk}")
    if parent and parent.author_id != author.pk:
        circles = Circles()
        for one, other, received in (
            (author.pk, parent.author_id, False),
            (parent.author_id, author.pk, True),
        ):
            circles.meet(one, other, reply_encounter(post.sentiment, post.controversy, received=received))
        circles.store()
        if parent.author.outside:
            hooks.tell_agent(parent.author_id, "reply", post=post.pk)
    if stimulus:
        Stimulus.objects.filter(pk=stimulus.pk).update(response_count=F("response_count") + 1)
        Signal.objects.filter(pk=stimulus.pk, state=Signal.State.OPEN).update(state=Signal.State.ANSWERED)
        emit_stimulus(stimulus)
    if debate:
        Debate.objects.filter(pk=debate.pk).update(post_count=F("post_count") + 1)
        emit("debate")
    if not post.private:
        emit("post", post=post.pk)
        if parent:
            emit("counts", posts=sorted({parent.pk, parent.root_id or parent.pk}))
        hooks.route_post(post=post.pk)
        if _has_bindings(author):
            hooks.share_post(post=post.pk)
    return post


def _first_vote(network: Network, draw: float) -> int | None:
    """0 for a post that might have had one."""
    if not (network.first_vote_up or network.first_vote_down):
        return None
    return (draw < network.first_vote_up) - (draw >= 1 - network.first_vote_down)


def require_may_write(author: Citizen, parent: Post | None) -> None:
    require_able(author, "can_reply" if parent else "can_post")
    if parent is None:
        return
    if not Post.public().filter(pk=parent.pk).exists():
        raise Refusal("parent_hidden", "The post that it answers is not public.", status=409)
    if parent.depth >= MAX_DEPTH:
        raise Refusal("thread_too_deep", f"Replies nest at most {MAX_DEPTH} deep.", status=409)
    if parent.replies.filter(author=author).exists():
        raise Refusal("already_replied", f"{author.name} has already replied to that post.", status=409)


def turns_so_far(citizen: Citizen, post: Post) -> int:
    """How many posts, ending with this one, the citizen and its author have traded."""
    return post.turns if post.parent and post.parent.author_id == citizen.pk else 1


@write()
def set_hidden(post: Post, hidden: bool, *, erase: bool = False) -> None:
    post.hidden = hidden
    if erase:
        said.forget(post.text)
        post.text, post.keywords, post.vector = "", "", None
        signing.forget_salt(post)
        search.index(post)
    post.save(update_fields=["hidden", "text", "keywords", "vector"] if erase else ["hidden"])
    if not post.private:
        emit("hidden", post=post.pk, hidden=hidden)


def _has_bindings(author: Citizen) -> bool:
    """One indexed read, which spares most posts a job."""
    seed = Seed.objects.filter(pk=author.seed_id)
    return seed.filter(bindings__is_active=True, bindings__sealed_destination__gt="").exists()


def _receipts(post: Post) -> Receipts:
    receipts: Receipts = defaultdict(Receipt)
    receipts[post.author_id].earned["reply_sent" if post.parent else "post_published"] = 1
    if post.parent and post.parent.author_id != post.author_id:
        answered = receipts[post.parent.author_id]
        answered.felt["hostile_reply" if post.sentiment < HOSTILE else "reply"] = 1
        household = Actor.of(post.author).household
        if household is None or household != post.parent.author.seed.owner_id:
            answered.earned["reply_received"] = 1
    return receipts
