"""From what a model said to the plain words of a post."""

import json
import re

from feed.models import MAX_POST_LENGTH
from runtime.llm.base import Completion
from runtime.llm.unwrapping import MIXED, Unwrapped, has_marks, unwrap

from .brief import Brief

NO_POST = "It was data, with no post in it."
RAN_ON = "It ran on to the limit of tokens, so it may be reasoning that never ended."
RUNAWAY_LENGTH = 4 * MAX_POST_LENGTH

_FIELDS = ("text", "post", "reply", "content", "message", "response", "answer", "body", "comment", "output")
_POST = r"post|reply|response|introduction|json"
_PREAMBLE = re.compile(
    r"\A(?:(?:sure(?: thing)?|certainly|okay|ok|of course|absolutely|alright|got it)[,!.]\s*)?"
    r"(?:(?:here(?:['’]s| is)|below is) (?:a|an|my|the|your) [^:.\n]{0,30}"
    rf"\b(?:(?:{_POST})\b(?!-| (?:from|by|of)\b)[^:.\n]{{0,40}}:"
    rf"|(?:{_POST}|draft|comment|tweet|output)\b(?!-)[^:.\n]{{0,80}}:(?=\**\n))"
    r"|here you go:)(?:\*\*(?=\s))?\s*(?:---+\s+)?",
    re.I,
)
_POSTSCRIPT = re.compile(
    r"\n[\W_]{0,12}(?:(?:word|character) count\b.*|\d+ (?:words|characters|chars)[\W_]*)\Z"
    r"|\n\s{0,3}(?:---+\s+\W{0,3}|\*{0,2}\()(?:note|this (?:post|reply|response))\b(?s:.*)",
    re.I,
)
_HEADING = r"[#* ]{{0,6}}(?:{})\**(?::\**|(?=\n))"
_WORKING = re.compile(
    _HEADING.format("thinking|thoughts?|reasoning|analysis|plan")
    + r"(?s:.*)\n"
    + _HEADING.format("(?:final )?(?:answer|response|post|reply)|final"),
    re.I,
)
_FENCED = re.compile(r"(?:[^\n`]{0,120}:\s*(?=```json))?```(?:\w*\n|json)?(.*?)(?:```\s*(?:\n.*)?)?", re.S)
_DATA = re.compile(
    r"""(?:[^\n{]{0,120}:\s*(?=\{\s*"(?:text|post|thoughts?|thinking|reasoning)")"""
    r"""|[^\n{]{0,120}:\s*\n(?=\{\s*"(?:reply|response|content)"))?"""
    r"""(?=(?:\[\s*)?\{\s*(?:["']|\w+: *")|\[\s*")"""
)
_ELEMENT = re.compile(r"[<\[【](\w[\w:-]+)[>\]】](.*?)[<\[【]/\1[>\]】](.*)", re.S | re.I)
_HTML = "p|b|i|em|strong"
_CODE = r"(?<!`)`[^`\n]+`(?!`)"
_MARKUP = tuple(
    (re.compile(rf"(?P<code>{_CODE})|{pattern}", re.M), replacement)
    for pattern, replacement in (
        (r"<br ?/?>|^<p>|</p>\s*(?:<p>|$)", " "),
        (rf"<({_HTML})>([^<`]*)</\2>", r"\3"),
        (r"(?<![\w\]])!?\[([^\[\]]*)\]\((?:https?:|www\.|[/#])[^()\s]*\)", r"\2"),
        (r"^[ \t]*(?:#{1,6}|[-*•>]|\d\.)[ \t]+", ""),
        (r"(?<![\w*])(\*{1,3})(?=\S)([^*\n]+)\2(?![\w*])", r"\3"),
        (r"```\w*\n|`", ""),
        (r"(?:\s#[^\W\d]\w*){1,30}\s*\Z", ""),
    )
)
_WRAPPED = re.compile(r"""["“]([^"“”]*)["”]?|'(.*)'""")


def post_in(completion: Completion, brief: Brief) -> Unwrapped:
    """One line without wrappers or markup, or else why the answer holds no post."""
    if completion.unusable:
        return Unwrapped("", completion.unusable)
    if completion.cut_off and len(completion.text) > RUNAWAY_LENGTH:
        return Unwrapped("", RAN_ON)
    text, unusable = _contents(completion.text.strip())
    if not unusable:  # what a wrapper held has not been unwrapped yet
        text, unusable = unwrap(text)
    # An answer in chat may show a reasoning tag. A post is public, and is not given the benefit of the doubt.
    return Unwrapped("", MIXED) if has_marks(text) else Unwrapped(_plain(text, brief), unusable)


def _contents(text: str) -> Unwrapped:
    if working := _WORKING.match(text):
        text = text[working.end() :].strip()
    text = _POSTSCRIPT.sub("", _PREAMBLE.sub("", text)).strip()
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1].strip()
    if (element := _ELEMENT.fullmatch(text)) and not re.fullmatch(_HTML, element[1]):
        if not element[3]:
            return Unwrapped(element[2]) if not has_marks(text) else Unwrapped(text)
        if not (has_marks(text) or re.match(r" [a-z]|[,.]", element[3])):
            return Unwrapped("", MIXED)  # a section of an unknown kind, and then the answer
    if not (data := _DATA.match(text)):
        return Unwrapped(text)
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, data.end())
        post = _post_field(value)
    except (ValueError, RecursionError):
        return Unwrapped("", NO_POST)
    if re.match(r" [a-z]", text[end:]):  # a sentence about some JSON
        return Unwrapped(text)
    return Unwrapped(post, "" if post else NO_POST)


def _post_field(value: object) -> str:
    match value:
        case str():
            return value.encode(errors="ignore").decode()
        case [only]:
            return _post_field(only)
        case dict() if not re.search("think|thought|reason", str(value.get("type"))):
            fields = {key.lower(): field for key, field in value.items()}
            return next(filter(None, (_post_field(fields.get(key)) for key in _FIELDS)), "")
    return ""


def _plain(text: str, brief: Brief) -> str:
    for pattern, replacement in _MARKUP:
        text = _outside_code(pattern, replacement, text)
    text = _PREAMBLE.sub("", " ".join(text.split()))
    label = rf"\A@?(?:{re.escape(brief.name)}|assistant|post|reply|response|news|summary)(?: says)?:\s*"
    text = re.sub(label, "", text, flags=re.I)
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped.group(1) or wrapped.group(2) or ""
    return text.strip()


def _outside_code(pattern: re.Pattern[str], replacement: str, text: str) -> str:
    return pattern.sub(lambda found: found["code"] or found.expand(replacement), text)
