"""What a post should be about."""

import re

from runtime.words import clip, stems, words

from .brief import Brief, VoiceExample

_TOKEN = re.compile(r"\w[\w'’-]*|[^\w\s]")
_BEFORE_NOUN = frozenset(words("a an the this those these my your our their of for on about with in"))
_NOT_NOUN = re.compile(r"(?:ly|ed|est|ive|ous|ful|less|ble|ic|ial|ier|n['’]t|['’](?:ll|re|ve|d|s))$", re.I)
_VERB = re.compile(r"(?:s|ed|ing|ly)$")
_VAGUE = stems("""
    analysis answer application approach based better case comparative comparison first folks friend
    introduction method paper people study today towards world year
    """)


def cue(brief: Brief) -> str:
    """The text that is being answered."""
    return brief.thread[-1].text if brief.thread else brief.title or brief.body or " ".join(brief.topics)


def key_phrase(brief: Brief) -> str:
    """The word or two most likely to name the subject. In a thread, what has lasted since its start."""
    answered = cue(brief)[:500]
    earlier = stems(" ".join([brief.title[:300], *(turn.text[:500] for turn in brief.thread[-4:-1])]))
    if not brief.thread:
        return _likeliest_noun(answered, stems(brief.body[:400]) if brief.title else set())
    lasting = _likeliest_noun(answered, earlier)
    return lasting if stems(lasting) & earlier else _likeliest_noun(brief.title[:300], set()) or lasting


def shared_phrase(example: VoiceExample) -> str:
    """What an example took up from its cue, if anything."""
    said = stems(example.text[:240])
    word = _likeliest_noun(example.cue[:300], said)
    return word if stems(word) & said else ""


def _likeliest_noun(text: str, preferred: set[str]) -> str:
    tokens: list[str] = ["", *_TOKEN.findall(text), ""]

    def likelihood(at: int) -> float:
        before, word, after = tokens[at - 1 : at + 2]
        return (
            4 * bool(stems(word) & preferred)
            + (before.lower() in _BEFORE_NOUN)
            + 1.5 * (not stems(after))
            - 2 * bool(_NOT_NOUN.search(word))
            - word.endswith("ing")
            + min(len(word), 10) / 5
        )

    places = [
        at for at, word in enumerate(tokens) if stems(word) - _VAGUE and len(word) <= 24 and word[0].isalpha()
    ]
    if not places:
        return ""
    best = max(places, key=likelihood)
    # "Open source" is a subject, and "source" is another one.
    start = best - (best - 1 in places and not _VERB.search(tokens[best - 1]))
    return " ".join(word.lower() if word.istitle() else word for word in tokens[start : best + 1])


def interests(brief: Brief, count: int) -> str:
    return " and ".join(clip(topic.replace("-", " "), 40) for topic in brief.topics[:count]) or "this network"
