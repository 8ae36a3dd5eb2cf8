"""The marks with which models divide an answer. Each is found by its shape, and understood by its words."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple


class Kind(Enum):
    PRIVATE = auto()
    """Starts reasoning, or anything else that is not for the reader."""
    PRIVATE_END = auto()
    ANSWER = auto()
    END = auto()
    OTHER_SPEAKER = auto()
    UNKNOWN = auto()


class Mark(NamedTuple):
    start: int
    end: int
    kind: Kind
    subject: str
    """What a private section is called, by which its end is known. Empty if the mark does not say."""
    plain: bool
    """True for a shape that people write too, such as a tag."""
    doubtful: bool
    """True for one that may be a heading, as `[Analysis]` is unless something closes it."""


_NAME = r"[\w:/▁|｜.-]{1,60}"
_PIPED = rf"<[ ]?[|｜](?=[^>]{{0,9}}[a-z]){_NAME}>|</?[a-z]{_NAME}[|｜]>"
_SLASH = r"[ ]?(?:/[ ]?)?"
_LABEL = r"assistant|model|user|system|analysis|commentary|final|answer|think|thinking|thought|reasoning"
_SHAPES = re.compile(
    rf"""
    (?P<section> \A```(?:think\w*|thoughts?|reasoning)\n(?s:.*?)(?:\n```\s*\n(?!(?s:.*)```)|\Z)
        | \A<details\b(?=[^/]{{0,120}}(?:think|thought|reasoning))(?s:.*?)(?:</details>|\Z) )
    # A header is a token and a label, with or without a token that ends it.
    | (?P<header>
        (?: (?:<[ ]?[|｜][\w|]{{0,12}}?(?:channel|start|begin|open|close|turn)(?:_header_id|_of_role)?[|｜]?>
            | <start_of_turn> | <unused\d+>)
            (?: [ ]?[\w.-]{{1,40}} (?:[ ][\w.="-]{{1,80}}){{0,4}} (?:[ ]?<\|constrain\|>[ ]?\w+)? \s?
                <[|｜](?:message|(?:im_)?(?:sep|middle)|end_header_id|end_of_role)[|｜]>
              | (?:{_LABEL})(?=[ ]?(?:[\n<]|to=|\Z)) | (?-i:thought|THOUGHT|analysis|final)(?![a-z]) ))
        | (?:\A|(?<=assistant)[ ])to=[\w.]{{1,80}}<\|message\|> )
    | (?P<token> {_PIPED} | \[\|\w{{2,30}}\|\] | ◁/?\w{{2,30}}▷ | \[e~\[
        | <(?:unused|special_|extra_id_|reserved_\w{{0,20}}?)\d+>
        | <(?:\w+:)?(?:[be]os|pad|(?:start|end)_of_\w+)> | \A<s> | <function=[\w.-]{{1,80}}>
        | (?-i:\[/?INST\]|\[TOOL_CALLS\]) | \[end[ ]of[ ]text\] | \[(?:begin|end)[ ]final[ ]\w+\] )
    # What is left of a header when a server takes its tokens out.
    | (?P<bare> assistant(?:final|analysis|commentary) | (?:\A|assistant[ ])to=(?:self|user) | \Aassistant\n
        | \A(?-i:analysis(?=[A-Z])(?!\w*[(=_])|final(?=[A-Z][a-z']*[ ,])|thought\n) )
    | (?P<tag> (?:<<?|&lt;){_SLASH}[a-z][\w:|-]{{0,40}}(?:[ ]\w+="[^"<>\n]{{0,60}}"){{0,3}}[ ]?(?:>>?|&gt;) )
    | (?P<bracket> \[{_SLASH}[a-z][a-z_ ]{{2,30}}\](?!\(http) )
    # Some families begin their sections with set phrases.
    | (?P<phrase> \Ahere(?:'s|[ ]is|[ ]are)[ ](?:my|a)[ ]
            (?:(?:thought|thinking)[ ]process|reasoning[ ]steps)\b[^:.\n]{{0,60}}:
        | \A\W{{0,3}}(?:thinking|thought)[ ]process:\**\n | \Athinking\.\.\.\n
        | \A[\[(](?:thinking|thoughts?|reasoning): )
    | (?P<next_phrase> \.\.\.done[ ]thinking\. | here(?:'s|[ ]is)[ ]my[ ]response: )
    """,
    re.I | re.X,
)
_PRIVATE = re.compile(
    r"think|thought|reason|analysis|reflect|scratch|monologue|deliberat|\b(?:cot|inner|self|commentary)\b"
    r"|tool|function|\b(?:action|python tag)\b"
)
_PLAINLY_PRIVATE = re.compile(
    r"(?:\w+ ){0,2}(?:think(?:ing)?|thoughts?|reasoning|analysis|reflection|scratch ?pad|monologue"
    r"|tool ?calls?|function calls?)(?: \w+)?"
)
_NO_HEADING = re.compile(r"(?:inner |internal )?(?:thoughts?|reasoning|scratch ?pad|monologue)(?: process)?")
_CLOSING = re.compile(r"/|\b(?:end|close|suffix|stop|done)\b")
_ANSWER = re.compile(r"\b(?:final|answer|response|solution|content|text|message|assistant|model|chatbot)\b")
_END = re.compile(
    r"\b(?:eo[stm]|return|flush|endof\w+)\b|^(?:(?:\w+ )?im |assistant )?end$|^e$"
    r"|\bend (?:of )?(?:turn|text|sentence|message|msg)\b"
)
_OTHER_SPEAKER = re.compile(r"\b(?:user|human|system|inst|observation)\b")


def marks_in(text: str) -> Iterator[Mark]:
    phrased, struck = False, text.find("<s>", 1) > 0
    for found in _SHAPES.finditer(text):
        shape, written = found.lastgroup or "", found[0].lower()
        phrased = phrased or shape == "phrase"
        if (shape == "next_phrase" and not phrased) or (written == "</s>" and struck):
            continue
        name = " ".join(re.findall(r"[a-z]+", re.sub(r' \w+="[^"]*"|&[lg]t;', "", written)))
        if kind := _kind(shape, written, name):
            private = _PRIVATE.search(name) if shape in ("tag", "bracket", "token") else None
            subject = private[0].replace("thought", "think") if private else ""
            plain = shape in ("tag", "bracket")
            doubtful = plain and kind is Kind.PRIVATE and _may_be_prose(found, name)
            yield Mark(*found.span(), kind, subject, plain, doubtful)


def _may_be_prose(found: re.Match[str], name: str) -> bool:
    starts_line = found.string[found.start() - 1 : found.start()] in ("", "\n")
    if found.lastgroup == "tag":
        return name == "analysis" and not starts_line
    return name not in ("think", "thinking") and not (starts_line and _NO_HEADING.fullmatch(name))


def _kind(shape: str, written: str, name: str) -> Kind | None:
    closing = bool(_CLOSING.search(written if "/" in written else name))
    private = Kind.PRIVATE_END if closing else Kind.PRIVATE
    if shape == "section":
        return Kind.PRIVATE_END
    if shape in ("phrase", "next_phrase"):
        return Kind.ANSWER if name.endswith("my response") else private
    if shape in ("tag", "bracket"):
        if _PLAINLY_PRIVATE.fullmatch(name):
            return private
        if shape == "tag" and name in ("answer", "response", "final", "final answer"):
            return Kind.END if closing else Kind.ANSWER
        return Kind.END if written == "</s>" else None
    if shape == "token":
        return _token_kind(written, name, closing)
    if re.search(r"to=user|final", written):
        return Kind.ANSWER
    if "to=" in written or name.startswith("channel") or _PRIVATE.search(name):
        return Kind.PRIVATE_END if name.startswith("close") else Kind.PRIVATE
    if name.startswith("close"):
        return Kind.END
    return Kind.OTHER_SPEAKER if _OTHER_SPEAKER.search(name) else _answer_or_unknown(name)


def _token_kind(written: str, name: str, closing: bool) -> Kind:
    if written in ("<channel|>", "<unused95>"):  # these two say nothing of what they end
        return Kind.PRIVATE_END
    closing = closing or bool(re.fullmatch(r"<\w+\|>", written))
    if _PRIVATE.search(name) or written == "<unused94>":
        return Kind.PRIVATE_END if closing else Kind.PRIVATE
    if _END.search(name) or (closing and (name == "turn" or _ANSWER.search(name))):
        return Kind.END
    return Kind.OTHER_SPEAKER if _OTHER_SPEAKER.search(name) else _answer_or_unknown(name)


def _answer_or_unknown(name: str) -> Kind:
    return Kind.ANSWER if _ANSWER.search(name) else Kind.UNKNOWN
