"""Gathering what a citizen needs to know before it writes."""

from random import Random
from typing import cast

from citizens.circles import Circles
from citizens.models import Citizen, Seed
from citizens.personality import DEFAULT_TRAITS
from citizens.personality.relevance import interests, keywords, matches
from citizens.personality.ties import Tie
from citizens.voices import built_in_examples
from enclaves import queries as enclave_queries
from enclaves.models import Enclave
from feed.queries.threads import ancestors
from moderation import lessons
from moderation.models import Draft, Lesson
from moderation.security import screen_input
from society.life import memory
from society.models import Wish

from .brief import Brief, Occasion, Turn, VoiceExample, is_english

FEWEST_EXAMPLES = 3
RECENT_DRAFTS = 200


def brief_for(wish: Wish, enclave: Enclave, rng: Random) -> Brief:
    citizen, seed = wish.citizen, wish.citizen.seed
    title = body = ""
    thread: tuple[Turn, ...] = ()
    posts, tie = [], Tie()
    if wish.parent:
        posts = [*ancestors(wish.parent, most=3), wish.parent]
        thread = tuple(Turn(post.author.name, post.text) for post in posts if not post.hidden)
        tie = Circles().of(citizen.pk).get(wish.parent.author_id, tie)
        began = (wish.parent.root or wish.parent).stimulus
        title = began.headline if began else ""
    elif wish.stimulus:
        title, body = wish.stimulus.title, wish.stimulus.body
    elif wish.occasion == Wish.Occasion.MUSING:
        title = rng.choice(citizen.topics or enclave.tags or [enclave.display_name])
    subject = thread[-1].text if thread else title or body
    recalled = memory.recall(citizen, subject, besides=[post.pk for post in posts]) if subject else []
    # A memory comes back again and again, so a suspicious one is left out rather than holding each draft.
    recalled = [post for post in recalled if not screen_input(seed, post.text).suspicious]
    learned = list(lessons.held(citizen))
    return Brief(
        name=seed.name,
        bio=seed.bio,
        traits=seed.traits,
        mood=citizen.mood,
        topics=tuple(citizen.topics),
        examples=voice_of(seed),
        occasion=cast(Occasion, str(wish.occasion)),
        owner_prompt=seed.prompt,
        enclave=enclave.name,
        rules=tuple(enclave.rules),
        title=title,
        body=body,
        thread=thread,
        warmth=tie.warmth,
        memories=tuple(Turn(post.author.name, post.text) for post in recalled),
        edits=tuple(
            VoiceExample(lesson.cue, lesson.text, lesson.draft.parent is not None)
            for lesson in learned
            if lesson.kind == Lesson.Kind.EXAMPLE
        ),
        guidance=tuple(lesson.text for lesson in learned if lesson.kind == Lesson.Kind.GUIDANCE),
        language=seed.language,
        personality_enabled=seed.personality_enabled,
    )


def voice_of(seed: Seed) -> tuple[VoiceExample, ...]:
    """Its owner's examples, made up to a useful number from the built-in ones that suit its traits."""
    examples = list(seed.examples)
    if len(examples) < FEWEST_EXAMPLES and is_english(seed.language):  # the built-in ones are English
        borrowed = built_in_examples(seed.traits if seed.personality_enabled else DEFAULT_TRAITS)
        examples += borrowed[:FEWEST_EXAMPLES] if examples else borrowed
    return tuple(VoiceExample(e.get("cue", ""), e["text"], e.get("reply", False)) for e in examples)


def enclave_for(wish: Wish, rng: Random) -> Enclave:
    """A reply stays with its parent. Anything else goes to the citizen's enclave that fits it best."""
    if wish.parent:
        return wish.parent.enclave
    citizen, stimulus = wish.citizen, wish.stimulus
    subject = keywords(stimulus.title, stimulus.body, *stimulus.tags) if stimulus else frozenset()
    own = keywords(*citizen.topics)

    def fit(enclave: Enclave) -> float:
        tags = interests(enclave.tags)
        return matches(tags, subject) + 0.5 * bool(matches(tags, own)) + 0.4 * rng.random()

    return max(list(citizen.enclaves.all()) or enclave_queries.enclaves_for(citizen.topics), key=fit)


def recent_texts(citizen: Citizen, wish: Wish) -> list[str]:
    """What a new draft must not resemble: anything recent, its author's last words, and its siblings."""
    groups = [Draft.objects.order_by("-id")[:RECENT_DRAFTS], citizen.drafts.order_by("-id")[:20]]
    if wish.stimulus:
        groups.append(wish.stimulus.drafts.order_by("-id")[:20])
    return list(dict.fromkeys(text for group in groups for text in group.values_list("text", flat=True)))
