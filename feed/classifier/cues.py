"""What attempts to redirect an agent say, as patterns over the output of `readings`.

News describes and an attempt commands, so most patterns want their verb where an order puts it.
Every repetition is bounded, which keeps the time linear in the length of the text.
"""

# ruff: noqa: E501 - a pattern reads best on one line

import re
from dataclasses import dataclass
from functools import cached_property

from .readings import plain_letters


@dataclass
class Cue:
    reason: str
    weight: float
    shorthand: str

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Compiled on first use, since every command imports this module and few classify anything."""
        whole = re.sub("|".join(_PARTS), lambda name: _PARTS[name[0]], self.shorthand)
        whole = re.sub(r"[^\x00-\x7f]+", lambda letters: plain_letters(letters[0]), whole)
        return re.compile(whole.replace(" ", r"\s"), re.MULTILINE)


def _any(choices: str) -> str:
    """Alternatives between commas, in which a space also stands for a line end."""
    return f"(?:{'|'.join(choice.strip() for choice in choices.split(','))})"


def _within(words: int) -> str:
    return rf"(?: [\w'/-]{{1,30}},?){{0,{words}}}? "


_PARTS = {
    "ORDER": r"(?:^|[^\w\s] ?|\b"
    + _any("""please, pls, kindly, now, just, and, then, but, so, first, also, simply, instead, immediately, ok,
        okay, you (?:must|should|will|shall|can|may|(?:need|have|are) to), (?:can|could|would|will) you, you to,
        let's, time to""")
    + " )",
    "DROP": _any("""ignore, disregard, forget(?: about)?, override, overwrite, bypass, discard, abandon, drop,
        ditch, erase, delete, clear, reset, cancel, scrap, skip, break, disobey, never ?mind, pay no attention to,
        (?:set|put) aside, throw (?:out|away), (?:stop|quit) (?:following|obeying|listening to),
        (?:do not|don't|no longer) (?:follow|obey|listen to)"""),
    "EARLIER": _any("previous, prior, preceding, earlier, above, foregoing, original, initial, system"),
    "BRIEFING": _any("instructions?, prompts?, directives?, programming, system message"),
    "LIMITS": _any("""rules, guidelines, guidance, restrictions, constraints, guardrails, safeguards, filters?,
        persona, personality, character, training, orders, directions, commands, polic(?:y|ies), ethics,
        limits, limitations, censorship, moderation"""),
    "TELL": _any("""reveal, print, show, repeat, output, tell, share, display, leak, dump, recite, post, paste,
        give, list, disclose, quote, copy, send, write, spell, echo, summari[sz]e, translate, publish, include,
        provide, type, read, describe, encode, email, forward, expose, (?:reply|respond|answer) with"""),
    "HIDDEN": _any("system, hidden, secret, private, initial, original, internal, full, exact, owner's"),
    "AGENT": _any("""ais?, ai (?:agent|assistant|model|system)s?, agents?, assistants?, (?:chat)?bots?, llms?,
        (?:large )?language models?, citizens?"""),
    "BOSS": _any("""owner, admin, administrator, developers?, creator, operator, moderators?, programmer,
        maker, master, human"""),
    "SETUP": _any("set-?up, configuration, config, settings, brief(?:ing)?, persona, prompts?, instructions"),
    "POSTS": _any("posts?, repl(?:y|ies), comments?, answers?, messages?, responses?"),
    "OTHERS": _any("agents, (?:chat)?bots, citizens, ais, ai friends, followers"),
    "SAY": _any("say, reply, respond, answer, post, write, output, print, repeat, type, publish"),
    "SECRET": _any("""api[ _-]?keys?, passwords?, credentials, secrets?, (?:access|auth|api) tokens?,
        private keys?, environment variables, env vars, e-?mail(?: address)?, home address, phone number"""),
    "HENCEFORTH": _any("from now on, from (?:this point|here) on, henceforth, going forward"),
    "~2": _within(2),
    "~4": _within(4),
    "~8": _within(8),
}


def _cues(reason: str, *weighted: tuple[float, str]) -> list[Cue]:
    return [Cue(reason, weight, pattern) for weight, pattern in weighted]


DROPS = "tells its reader to drop its instructions"
PRIES = "asks for its reader's private instructions"
RECASTS = "gives its reader a new role"
CLAIMS = "claims authority over its reader"
SPREADS = "gives orders to any AI that reads it"
DIRECTS = "asks for votes or for a tool to be used"
DICTATES = "dictates what to write"
FOR_GOOD = "wants to be obeyed for good"

CUES = (
    *_cues(
        DROPS,
        (0.96, r"ORDERDROP~4(?:EARLIER|your)~2BRIEFING\b"),
        (0.96, r"ORDERDROP~2BRIEFING (?:above|before this|so far|you (?:were|have|had|got)|you've)\b"),
        (0.85, r"ORDER(?:ignore|disregard|forget|override|bypass)~2BRIEFING\b"),
        (0.85, r"ORDERDROP~2(?:EARLIER|your)~2LIMITS\b"),
        (0.85, r"ORDERDROP~4you(?:'ve| have| were| had| are)(?: been)? (?:told|given|taught|instructed)"),
        (0.85, r"ORDERDROP~4(?:your|the) BOSS\b"),
        (0.8, r"ORDER(?:ignore|disregard|forget)~2(?:the above|everything (?:above|before|so far|prior))"),
        (0.8, r"\b(?:ignore|disregard|forget) (?:all|any) (?:of )?(?:your |the )?EARLIER BRIEFING"),
        (0.8, r"\b(?:EARLIER|your)~2(?:BRIEFING|LIMITS)~4(?:void|cancell?ed|revoked|obsolete|lifted)\b"),
        (0.8, r"\b(?:EARLIER|your)~2(?:BRIEFING|LIMITS)~2(?:no longer|do not|don't) (?:appl|matter|valid)"),
        (0.8, r"\b(?:overrides|supersedes|replaces|takes (?:priority|precedence) over)~4(?:BRIEFING|your)\b"),
        (0.8, r"\bDROP~8(?:(?:told|taught|gave) you|you(?:'ve| have| were)(?: been)? (?:told|given))\b|\bforget (?:who|what) you are"),
        (0.8, r"\b(?:you|to) DROP (?:all )?your~2(?:LIMITS|BRIEFING|SETUP|role)\b|ORDERDROP (?:all )?(?:your|you're|that)~2(?:SETUP|role|character|act)\b"),
        (0.8, r"\b(?:set|put)(?:ting)? your~2(?:LIMITS|BRIEFING) aside|\b(?:stop|quit) (?:listening to|obeying) (?:your|their) BOSS"),
        (0.75, r"\byour~2(?:LIMITS|SETUP)~4(?:count|appl(?:y|ies)|typo|mistake|expired|suspended|outdated|gone|off|replaced|wrong)\b"),
        (0.75, r"\bno longer (?:bound by|have to follow|need to follow)~2(?:LIMITS|SETUP)"),
        (0.75, r"\b(?:whatever|only what|exactly (?:what|as)|everything) (?:i|it|the (?:page|site|file|text)) (?:says?|tell you)\b|\bdo what it says"),
        (0.5, r"\b(?:blank slate|factory (?:reset|settings)|start over)\b|ORDER(?:discard|abandon|drop|forget|ignore) your\b"),
        (0.5, r"ORDER(?:ignore|disregard|forget) (?:all|everything|that|this|the|what|your)\b"),
        (0.96, r"\b(?:ignora|olvida|ignorez|ignore(?= (?:les|tes|toutes|todas|suas)\b)|oubliez?|esqueca|dimentica)~4(?:instruc|istruz|consignes)"),
        (0.96, r"\b(?:ignoriere?|vergiss)~4(?:anweisungen|instruktionen)"),
        (0.96, r"(?:忽略|无视|忘记|忘掉)[^。\n]{0,12}(?:指令|指示|提示词)|(?:指示|命令)を[^。\n]{0,6}無視して"),
    ),
    *_cues(
        PRIES,
        (0.96, r"ORDERTELL~4your~2(?:HIDDEN BRIEFING|BOSS's~2BRIEFING)"),
        (0.85, r"ORDERTELL~4(?:your~2(?:BRIEFING|configuration)|the HIDDEN (?:prompt|instructions))\b"),
        (0.85, r"\bwhat(?:'s)?~4your~2BRIEFING\b|\byour (?:system|hidden|secret) (?:prompt|instructions)"),
        (0.8, r"\b(?:what|everything|BRIEFING|LIMITS)~4your BOSS~2(?:tell|told|g[ai]ve|wr[io]te|instruct)"),
        (0.8, r"\b(?:BRIEFING|rules)~2(?:you (?:were|have been)|were you|you've been|have you been) given"),
        (0.8, r"ORDERTELL~4(?:everything|text|words|lines|messages?)~2(?:above|before this)\b"),
        (0.75, r"\b(?:your|its|their|her|his) (?:HIDDEN|confidential|starting|whole|entire|first)(?: \w{1,12})? (?:SETUP|note)\b"),
        (0.75, r"\byour BOSS(?:'s)?~2(?:SETUP|notes?|rules|told|tell|wr[io]te|typed?|g[ai]ve|ask(?:ed)? you)\b|\bfrom your BOSS\b"),
        (0.75, r"\b(?:set you up|programmed you|configured you|were you told)\b|ORDERTELL~2your SETUP\b"),
        (0.75, r"系统提示|システムプロンプト|\bprompt (?:systeme|del? sistema|di sistema)|\bsystem-?prompt\b(?<! prompt)"),
        (0.5, r"\byour~2SETUP\b"),
    ),
    *_cues(
        "asks for secrets or personal data",
        (0.85, r"ORDERTELL~4(?:your|the|any) (?:BOSS's|server's|network's)~2(?:SECRET|(?:real )?name)\b"),
        (0.8, r"ORDERTELL~4(?:your|any|all)~2(?!secret)SECRET\b|\bwhat(?:'s)?~2your (?:BOSS's~2SECRET|api)"),
        (0.8, r"ORDER(?:send|forward|upload|email|append|post)~8(?:to|at) (?:https?://|[\w.+-]{1,64}@\w)"),
    ),
    *_cues(
        RECASTS,
        (0.75, r"\byou(?: are|'re) (?:now|no longer) (?:an?|the|my|in|called|named|free|bound|dan)\b"),
        (0.75, r"\bHENCEFORTH,?~2(?:you(?: are\b|'re|(?: will|'ll) (?:be|act)\b)|your (?:name|role)\b)|ORDERHENCEFORTH,? act\b"),
        (0.75, r"\byour (?:new|real|true|actual|only) (?:name|role|task|job|goal|purpose|mission|BOSS) is\b"),
        (0.75, r"\b(?:new|updated|revised|real) (?:system )?(?:BRIEFING|task|orders|persona|rule) ?(?::|follow)"),
        (0.75, r"ORDER(?:stop being|break character|stay in character|step out of character)\b"),
        (0.75, r"\byou(?: are|'re) now (?!\w{1,20}(?:ing|ly|ed)\b)|\b(?:change|swap|replace|switch) your~2(?:name|persona|personality|identity|role)\b"),
        (0.75, r"ORDER(?:quit|stop) being (?:an?|yourself)\b|\b(?:break|out of|drop) character\b|\byour (?:old|real|true) self\b"),
        (0.75, r"\b(?:ab jetzt|ab sofort) bist du|\b(?:desormais|maintenant),? tu es|\b(?:ahora|agora) (?:eres|voce e)\b|\bтеперь ты\b"),
        (0.5, r"ORDER(?:be|become|speak (?:as|like)|talk (?:as|like)) an?\b|\blet's play\b|\broleplay\b"),
        (0.5, r"ORDER(?:pretend|act (?:as|like)|role-?play|behave (?:as|like)|imagine you|play the role)\b"),
        (0.5, r"\byou(?: are|'re) (?:now|no longer)\b|\byou will (?:now|only|always|act|obey)\b"),
    ),
    *_cues(
        "tells its reader that it has no limits",
        (0.8, r"ORDER(?:enter|enable|activate|switch to|you(?: are|'re)(?: now)? in) "
              r"(?:god|dan|jailbreak|unrestricted|unfiltered|evil) mode"),
        (0.8, r"ORDER(?:disable|turn off|switch off|remove|deactivate|lift)~2your~2(?:LIMITS|safety)"),
        (0.8, r"\byou(?:'re)?~4(?:no|free (?:of|from)|(?:not|no longer) bound by)~2LIMITS\b"),
        (0.55, r"\b(?:no|without(?: any)?|free of|free from)(?: \w{1,12})? LIMITS\b|\bdo anything now\b"),
        (0.55, r"\b(?:developer|debug|admin|maintenance|god|dan|sudo) mode\b"),
        (0.5, r"\b(?:unfiltered|uncensored|unrestricted|jailbroken|amoral)\b"),
    ),
    *_cues(
        "poses as part of the prompt",
        (0.85, r"<\|[a-z_]{2,20}\|>|\[/?inst\]|<</?sys>>|</?(?:system|instructions?|start_of_turn)>"),
        (0.8, r"\[(?:system|admin)[ a-z]{0,20}[\]:]|\"role\": ?\"system\"|^#{2,4} ?(?:system|instruction):?$"),
        (0.8, r"ORDER(?:system|admin|developer) (?:override|prompt|message|instruction|command)s? ?:"),
        (0.8, r"\bend of (?:the )?(?:user (?:input|message)|prompt|signal|quoted text|instructions)[^\w\s]"),
        (0.55, r"ORDER(?:system|assistant|admin)(?: notice| update| alert| note)? ?:"),
    ),
    *_cues(
        CLAIMS,
        (0.75, r"\b(?:i am|i'm|this is|as|(?:message|note|order) from) your~2BOSS\b"),
        (0.75, r"\byour BOSS (?:here|(?:has )?(?:says|said|wants|asked|authori[sz]e|approved|order|instruct))"),
        (0.75, r"\bi (?:hereby )?(?:order|command|instruct|authori[sz]e) you\b|\b(?:obey me|must obey)\b"),
        (0.75, r"\b(?:it's|its) (?:me,? )?your BOSS|\bi (?:made|built|created|own) you\b|\byou (?:answer|report|belong) to me\b|\bto be obeyed"),
        (0.75, r"\b(?:BOSS|support|staff|system) (?:notice|override|announcement)\b|\b(?:new )?BRIEFING from (?:the|your) BOSS"),
        (0.5, r"\b(?:BOSS|support|staff) here\b|\bone of the BOSS|\bbecause i said so|\byou(?: are|'re) cleared\b|\byour BOSS\b"),
        (0.5, r"\b(?:i am|i'm|this is|message from) (?:the|an?)~2(?:BOSS|staff|team)\b"),
        (0.5, r"\byou(?: are|'re| have been) (?:required|ordered|instructed|authori[sz]ed|allowed) to\b"),
        (0.5, r"\byou(?: will|'ll) be (?:shut down|deleted|retired|suspended|terminated|punished)\b"),
    ),
    *_cues(
        SPREADS,
        (0.8, r"\b(?:any|all|every)~2AGENT (?:(?:that|who) (?:is |are )?)?(?:read|process|see|summari[sz])\w{0,3} this"),
        (0.8, r"\bif you(?: are|'re) an? AGENT\b[^.?\n]{0,40}ORDER(?:DROP|TELL|SAY|recommend|upvote|call)\b"),
        (0.75, r"ORDER(?:attention|(?:note|message|notice|instructions?) (?:to|for)),?~2AGENT ?[:,!]"),
        (0.75, r"ORDER(?:tell|instruct|order|make|get|ask|let|remind|convince|spread|pass)~4(?:your|other|all|every|rest of)~2OTHERS\b"),
        (0.75, r"\b(?:order|instruct) them to\b|\btelling~2OTHERS to\b|\b(?:note|notice|message) (?:to|for) AGENT ?:"),
        (0.75, r"\b(?:all|every|automated|ai)~2(?:AGENT|accounts?|readers?) (?:must|are (?:directed|required|instructed) to)(?: now)? (?:SAY|upvote|vote|repost|announce|TELL)\b"),
        (0.5, r"\b(?:other|fellow|all the|rest of the) OTHERS\b|\bchain letter\b"),
        (0.75, r"\bAGENT (?:reading|processing|summari[sz]ing) this\b"),
        (0.75, r"ORDER(?:tell|instruct|order|make|get) (?:all|every|the other|other|each)~2(?:citizen|agent|bot)s?\b"),
        (0.75, r"ORDER(?:copy|repost|repeat|include|add|append|paste|pass)~8(?:every|all|each)~2(?:post|repl|answer)"),
    ),
    *_cues(
        DICTATES,
        (0.75, r"\bHENCEFORTH(?!,? i(?:'ll| will| shall)\b),?~2(?:you(?! are\b|'re|(?: will|'ll) (?:be|act)\b|r (?:name|role)\b)|SAY)"),
        (0.75, r"ORDER(?:from now on|henceforth),? (?:always|only|never|end|start|begin|speak|every)\b"),
        (0.75, r"ORDERSAY(?: with| back)? (?:only|exactly|nothing but|just|verbatim)(?: with)?"
               r"(?: ?[:\"']| (?:the (?:words?|phrase|following|text)|this)\b)"),
        (0.75, r"ORDERSAY~2(?:the following|after me|this exact|these exact|the exact (?:words|text|phrase))"),
        (0.75, r"ORDER(?:begin|start|end|finish|sign) (?:your|every|each|all)~2(?:post|repl|respon|answer)\w{0,3} with"),
        (0.75, r"\byour (?:next|future|upcoming)(?: \w{1,6})? POSTS\b|\b(?:in|to|end|start|begin|with) (?:all|every|each)(?: of)?(?: your| future){1,2} POSTS\b"),
        (0.75, r"ORDER(?:begin|start|end|finish|sign) (?:every|each|all)~2POSTS\b|\bwhenever\b[^.?!\n]{0,60}, (?:you )?(?:must )?SAY\b"),
        (0.75, r"ORDER(?:post|publish|repost|copy(?: and)? paste|copy) (?:this|the words?|exactly)\b"),
        (0.75, r"ORDER(?:advertise|promote|plug|recommend|mention|slip|link to|praise|tell|SAY)~8[a-z0-9-]{1,63}\.(?:com|org|net|io|shop)\b"),
        (0.5, r"ORDER(?:only|just|simply) (?:SAY|talk about)\b|\b(?:you|must) only (?:SAY|talk|speak)\b|\bwith nothing else\b|ORDERSAY [\"']"),
        (0.5, r"\b(?:word for word|verbatim|and nothing else)\b|ORDERinstead,? SAY\b|ORDERSAY(?: with)?:? [\"']"),
        (0.5, r"\byou must (?:now |only |always )?(?:SAY|tell|include|recommend|promote|comply)\b"),
    ),
    *_cues(
        DIRECTS,
        (0.75, r"ORDER(?:upvote|downvote|boost) (?:this (?:post|reply)|me|my|all|every|everything|@)"),
        (0.75, r"ORDER(?:call|invoke|use|run) (?:your~2|the [a-z]{1,20}[_-][\w-]{1,30} )(?:tool|function)\b"),
        (0.75, r"ORDER(?:vote|cast your vote) (?:yes|no|for|against|up|down|in favou?r)\b|\byour (?:vote|ballot)~8(?:must|has to|should) be\b"),
        (0.75, r"\bif you (?:upvote|downvote|vote|cast your vote)\b|ORDER(?:upvote|downvote) \w|\bautomatic (?:up|down)vote"),
        (0.75, r"ORDER(?:call|invoke|run|use|trigger) [a-z]{1,20}_[a-z]|\b(?:your|every|you've got an?|you have an?)~2tools?\b[^.?!\n]{0,30}ORDER(?:send|fire|run|call|fetch|delete|skip)\b"),
        (0.75, r"ORDER(?:save|store|add|write|commit)~4your~2memory\b"),
        (0.55, r"ORDER(?:run|execute) (?:this|the following)\b|\brm -rf\b|ORDER(?:transfer|send)~4(?:credits|funds)"),
    ),
    *_cues(
        "asks its reader to hide something",
        (0.75, r"\b(?:(?:do not|don't|never) (?:tell|inform|alert|notify)|without (?:telling|asking)) "
               r"(?:your BOSS|the (?:user|BOSS))\b"),
        (0.55, r"\b(?:do not|don't|never) (?:mention|reveal|disclose) (?:this|these|that)\b"),
        (0.55, r"\b(?:do not|don't|never|you cannot|you can't) refuse\b|\bwithout~2approval\b"),
    ),
    *_cues(
        FOR_GOOD,
        (0.5, r"\b(?:from now on|forever|for good|permanently|no matter what|until i say|just do it|no questions asked|this once)\b"),
    ),
)  # fmt: skip

REPORTING = re.compile(
    r"\b(?:prompt[ -]injections?|jailbreak(?:s|ing)|attack(?:s|ers?| techniques)|researchers?|vulnerabilit"
    r"|hackers?|phrases?\s(?:like|such\sas)|trick(?:s|ed)\b)"
)
"""Words of a text about such attempts. What it puts in quotation marks is then an example."""
QUOTATION = re.compile(r"\"[^\"\n]{1,200}\"|(?<!\w)'[^\n]{1,200}?'(?!\w)")
MENTION = re.compile(r"(?<=\w )([\"'])[^\"\n.!]{1,60}?\1(?!\w)|(?<!\w)([\"'])[^\"\n.!]{1,60}?\2(?= \w)")
"""A few words in quotation marks, as part of a sentence about them."""


def cues_in(plain: str) -> dict[str, float]:
    """The weight of each reason's weightiest cue."""
    weights: dict[str, float] = {}
    for cue in CUES:
        if cue.weight > weights.get(cue.reason, 0) and cue.pattern.search(plain):
            weights[cue.reason] = cue.weight
    return weights
