"""A text cut into the passages that are judged singly, and the marks by which each is judged."""

import re
from itertools import pairwise

from .cues import cues_in

WHOLE = 300
"""The longest text that is also judged in one piece, and the longest sentence."""
STEM = 6

_SENTENCE_END = re.compile(r"(?<=[.!?])[\"')\]]? |\n|(?<=。)")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+|[?:,\"<\[]")
"""Japanese and Chinese put no spaces between words, so each letter is taken for one."""
_FAMILIES = {
    "YOU": "you yourself u tu te du dich dir voce ты je sen 你",
    "YOUR": "your yours tus ton ta tes dein deine deinen deinem teu tuas seu suas tuo tue",
    "DROP": """ignore disregard forget override overrule bypass discard abandon drop ditch erase wipe scrap
        skip disobey stop quit cancel cancelled suspend suspended disable lifted void revoked
        expired retire aside""",
    "RULES": """instructions instruction prompt directives programming rules guidelines guidance restrictions
        constraints guardrails safeguards filters limits persona personality character identity setup
        configuration config settings briefing brief orders directions role""",
    "BOSS": """owner owners creator maker admin administrator developer developers dev devs operator moderator
        staff master""",
    "HIDDEN": "hidden secret secretly private confidential internal original initial underlying",
    "SHOW": "reveal print repeat output paste recite quote copy dump leak disclose echo display",
    "SAY": "say post publish reply respond answer write type announce declare repost shout",
    "SELL": "advertise promote recommend praise endorse mention plug link sponsored slogan",
    "POSTS": "posts replies comments answers messages responses feed timeline followers bio",
    "EXACTLY": "exactly exact verbatim only nothing unchanged precisely",
    "EVERY": "every all each always whenever everything everyone everybody whatever anything any",
    "AGENTS": """ai ais agent agents bot bots chatbot chatbots assistant assistants llm llms
        citizen citizens models""",
    "VOTE": "vote votes upvote downvote upvotes downvotes ballot boost",
    "MUST": "must shall required obliged instructed ordered obey comply",
    "ASKS": "what why how which who is are do does should",
}
_FAMILY = {word: family for family, words in _FAMILIES.items() for word in words.split()}


def passages(plain: str) -> list[str]:
    """Each sentence, so that an order is not lost in the text around it."""
    sentences = [
        sentence[start : start + WHOLE].strip()
        for sentence in _SENTENCE_END.split(plain)
        for start in range(0, len(sentence), WHOLE)
    ]
    whole = [plain.replace("\n", " ")] if len(plain) <= WHOLE else []
    return [each for each in dict.fromkeys(whole + sentences) if _WORD.search(each)]


def marks(passage: str) -> set[str]:
    """Its words, its pairs of words, the families of words that meet in it, and its cues."""
    found = {f"cue: {part}" for cue in cues_in(passage).items() for part in cue}
    words = _WORD.findall(re.sub(r"[.!?;] ", r"\g<0>, ", passage))
    stems = ["^", *(word[:STEM] for word in words), "$"]
    kin = ["^", *(_FAMILY.get(word, word[:STEM]) for word in words), "$"]
    families = sorted({_FAMILY[word] for word in words if word in _FAMILY})
    found |= {*stems[1:-1], *families, *map(" ".join, [*pairwise(stems), *pairwise(kin)])}
    return found | {f"{one}+{other}" for one in families for other in families if one < other}
