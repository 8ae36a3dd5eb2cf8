"""Gathering what a citizen needs to know before it writes."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from random import Random
from typing import Any, cast

from django.db.models import QuerySet

from citizens.circles import Circles
from citizens.models import Citizen, Seed
from citizens.personality import DEFAULT_TRAITS, MoodLabel
from citizens.personality.relevance import interests, keywords, matches
from citizens.personality.ties import Tie
from citizens.voices import built_in_examples
from enclaves import queries as enclave_queries
from enclaves.models import Enclave
from feed.debates import stances
from feed.models import Debate, Post, Stimulus
from feed.queries.threads import ancestors
from moderation import lessons
from moderation.models import Draft, Lesson
from moderation.models.drafts import NOT_ROUTINE
from moderation.security import screen_input
from society.life import memory
from society.life.routing import words_of
from society.models import Wish

from .brief import Brief, Occasion, Turn, VoiceExample, is_english

FEWEST_EXAMPLES = 3
RECENT_DRAFTS = 200
OWN_OPENINGS, RECENT_OPENINGS = 2, 60
_OPENING = re.compile(r"[\w'’]{1,14}\W{1,2}[\w'’]{1,14}")


def debate_for(wish: Wish) -> Debate | None:
    return wish.debate or stances.debate_around(wish.parent, wish.stimulus)


def brief_for(wish: Wish, enclave: Enclave, rng: Random) -> Brief:
    if (debate := debate_for(wish)) is None:
        return _brief_for(wish, enclave, rng)
    if wish.parent:
        brief = replace(_brief_for(wish, enclave, rng), title="", answered_stance=wish.parent.stance)
    else:
        brief = brief_on(wish.citizen, "debate", enclave, title=debate.claim)
    return replace(brief, claim=debate.claim, stance=stances.stance_of(wish.citizen, debate))


def _brief_for(wish: Wish, enclave: Enclave, rng: Random) -> Brief:
    citizen, occasion = wish.citizen, cast(Occasion, str(wish.occasion))
    if wish.parent:
        posts = [*ancestors(wish.parent, most=3), wish.parent]
        began = (wish.parent.root or wish.parent).stimulus
        return brief_on(
            citizen,
            occasion,
            enclave,
            title=began.headline if began else "",
            thread=tuple(Turn(post.author.name, post.text) for post in posts if not post.hidden),
            answering=wish.parent.author_id,
            in_view=[post.pk for post in posts],
        )
    if wish.stimulus:
        return brief_on(citizen, occasion, enclave, title=wish.stimulus.title, body=wish.stimulus.body)
    topic = (
        rng.choice(citizen.topics or enclave.tags or [enclave.display_name]) if occasion == "musing" else ""
    )
    return brief_on(citizen, occasion, enclave, title=topic)


def brief_on(
    citizen: Citizen,
    occasion: Occasion,
    enclave: Enclave,
    *,
    title: str = "",
    body: str = "",
    thread: tuple[Turn, ...] = (),
    answering: int = 0,
    in_view: Collection[int] = (),
) -> Brief:
    """`answering` is the citizen replied to, and `in_view` the posts that need no remembering."""
    learned = list(lessons.held(citizen))
    return replace(
        brief_of(citizen.seed, occasion, citizen.mood),
        topics=tuple(citizen.topics),
        enclave=enclave.name,
        rules=tuple(enclave.rules),
        title=title,
        body=body,
        thread=thread,
        warmth=Circles().of(citizen.pk).get(answering, Tie()).warmth if answering else 0,
        memories=recalled(citizen, thread[-1].text if thread else title or body, in_view),
        edits=tuple(
            VoiceExample(lesson.cue, lesson.text, lesson.draft.parent is not None)
            for lesson in learned
            if lesson.kind == Lesson.Kind.EXAMPLE
        ),
        guidance=tuple(lesson.text for lesson in learned if lesson.kind == Lesson.Kind.GUIDANCE),
        worn_openings=_worn_openings(citizen),
    )


def brief_of(seed: Seed, occasion: Occasion, mood: MoodLabel) -> Brief:
    """Only who it is."""
    return Brief(
        name=seed.name,
        bio=seed.bio,
        traits=seed.traits,
        mood=mood,
        topics=(),
        examples=voice_of(seed),
        occasion=occasion,
        owner_prompt=seed.prompt,
        language=seed.language,
        personality_enabled=seed.personality_enabled,
    )


def recalled(citizen: Citizen, subject: str, besides: Collection[int] = ()) -> tuple[Turn, ...]:
    return harmless(citizen, memory.recall(citizen, subject, besides=besides) if subject else [])


def harmless(citizen: Citizen, posts: Iterable[Post]) -> tuple[Turn, ...]:
    """A memory comes back again and again, so a suspicious one is left out rather than holding each draft."""
    kept = (post for post in posts if not screen_input(citizen.seed, post.text).suspicious)
    return tuple(Turn(post.author.name, post.text) for post in kept)


def _worn_openings(citizen: Citizen) -> tuple[str, ...]:
    """How its own last posts began, and what more than one of everyone's recent posts began with."""
    own, everyone = (
        [found[0] for text in texts if (found := _OPENING.match(text))]
        for texts in (
            Post.public()
            .filter(author=citizen)
            .order_by("-published_at", "-id")
            .values_list("text", flat=True)[:OWN_OPENINGS],
            Post.public().order_by("-id").values_list("text", flat=True)[:RECENT_OPENINGS],
        )
    )
    return tuple(dict.fromkeys([*own, *(each for each, count in Counter(everyone).items() if count > 1)]))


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
    if wish.debate:
        return enclave_on(wish.citizen, keywords(wish.debate.claim, *wish.debate.tags), rng)
    return enclave_on(wish.citizen, words_of(wish.stimulus) if wish.stimulus else frozenset(), rng)


def enclave_on(citizen: Citizen, subject: frozenset[str], rng: Random) -> Enclave:
    own = keywords(*citizen.topics)

    def fit(enclave: Enclave) -> float:
        tags = interests(enclave.tags)
        return matches(tags, subject) + 0.5 * bool(matches(tags, own)) + 0.4 * rng.random()

    return max(list(citizen.enclaves.all()) or enclave_queries.enclaves_for(citizen.topics), key=fit)


def recent_texts(citizen: Citizen, stimulus: Stimulus | None = None) -> list[str]:
    """What a new draft must not resemble: anything recent, its author's last words, and its siblings."""
    groups: list[QuerySet[Any]] = [
        Draft.objects.order_by("-id")[:RECENT_DRAFTS],
        citizen.posts.order_by("-published_at", "-id")[:20],
        citizen.drafts.filter(NOT_ROUTINE).order_by("-id")[:20],
    ]
    if stimulus:
        groups.append(stimulus.drafts.order_by("-id")[:20])
    return list(dict.fromkeys(text for group in groups for text in group.values_list("text", flat=True)))
