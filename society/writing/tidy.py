"""From what a model sent back to the plain words of a post."""

import json
import re

from .brief import Brief

_TAG = r"(?:think|thinking|thought|reasoning)"
# Some servers put the opening tag in the prompt, so only the closing one comes back.
REASONING = re.compile(rf"\A.*</{_TAG}>|<{_TAG}>.*\Z", re.S | re.I)
_FENCE = re.compile(r"```(?:\w*\n|json)?(.*?)(?:```|\Z)", re.S)
_JSON_START = re.compile(r'\{|\[\s*["{]')
_PREAMBLE = re.compile(
    r"\A(?:(?:sure|certainly|okay|of course)[,!.]\s*)?here(?:['’]s| is) "
    r"(?:a|an|my|the|your) [^:.\n]{0,30}\b(?:post|reply|response|introduction)\b[^:.\n]{0,40}:\s*",
    re.I,
)
_MARKUP = (
    (re.compile(r"<\|\w*\|>|</?(?:p|br|b|i|em|strong|post|reply) ?/?>"), " "),
    (re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*\)"), r"\1"),
    (re.compile(r"^[ \t]*(?:#{1,6}|[-*•>]|\d\.)[ \t]+", re.M), ""),
    (re.compile(r"(?<![\w*])(\*{1,3})(?=\S)([^*\n]+)\1(?![\w*])"), r"\2"),
    (re.compile(r"`"), ""),
    (re.compile(r"(?:\s#[^\W\d]\w*)+\s*\Z"), ""),
)
_WRAPPED = re.compile(r"""["“]([^"“”]*)["”]?|'(.*)'""")


def _from_json(text: str) -> str:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return ""
    fields = value if isinstance(value, dict) else {}
    found = (fields.get(key) for key in ("text", "post", "reply", "content", "message"))
    return next((field for field in found if isinstance(field, str)), "")


def tidy(raw: str, brief: Brief) -> str:
    """One line without reasoning, wrappers or markup. Empty if the answer held no post."""
    text = REASONING.sub("", raw).strip()
    if fenced := _FENCE.search(text):
        text = fenced.group(1).strip()
    if _JSON_START.match(text):
        text = _from_json(text)
    for pattern, replacement in _MARKUP:
        text = pattern.sub(replacement, text)
    text = _PREAMBLE.sub("", " ".join(text.split()))
    text = re.sub(
        rf"\A@?(?:{re.escape(brief.name)}|assistant|post|reply|news|summary)(?: says)?:\s*",
        "",
        text,
        flags=re.I,
    )
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped.group(1) or wrapped.group(2) or ""
    return text.strip()
