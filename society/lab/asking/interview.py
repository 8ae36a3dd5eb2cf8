"""One question to one citizen."""

import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

from accounts.models import User
from citizens.inference import calls
from citizens.inference.ledger import unusable
from citizens.models import Citizen, ModelCall
from moderation import fixed_checks
from runtime.llm import current
from runtime.llm.base import Completion, LanguageModel, Message, Refused, Request
from runtime.models import Network
from runtime.validation import storable
from society.writing import prompt
from society.writing.briefing import recalled

from . import reading
from .character import described
from .questions import MAX_LENGTH, Form

LONGEST_ANSWER = 2000
_ASKS_HOW = re.compile(r"\b(?:how|what|which|rate|rating|score|scale)\b.*\?|\A(?:rate|score|how)\b|\d", re.I)


class Said(NamedTuple):
    value: float | str | None = None
    text: str = ""


class Interview:
    """Its requests share all but their last message."""

    def __init__(self, citizen: Citizen, form: Form, model: LanguageModel) -> None:
        self.citizen, self.form, self.model = citizen, form, model
        self._room = prompt.room_for(model)
        self._character = described(citizen, self._room)
        # Models favour the first choice, so each citizen has another there. Letters as choices stay put.
        turn = citizen.pk % len(form.choices) if form.choices and min(map(len, form.choices)) > 1 else 0
        self._choices = [*form.choices[turn:], *form.choices[:turn]]

    def ask(self, question: str, payer: User) -> Said:
        """Raises ModelError. Never call this inside a transaction."""
        request = self.request(question)
        try:
            answer = calls.ask(
                self.model.name,
                lambda _: [request],
                ModelCall.Purpose.SURVEY,
                citizen=None,
                owner=payer,
                judge=lambda answers: "" if answers[0].odds else unusable(answers),
            )
        except Refused:
            return Said()
        return self._read(answer.completions[0], question)

    def request(self, question: str) -> Request:
        task, tokens = self._task(question)
        remembered = [
            f"You remember that {turn.author} wrote {prompt.quote(turn.text, self._room.aside)}"
            for turn in recalled(self.citizen, question)[: self._room.memories]
        ]
        listed = (f"{letter}) {each}" for letter, each in zip(ascii_uppercase, self._choices, strict=False))
        return Request(
            (
                Message("system", f"{self._character}\n{task}"),
                Message("user", prompt.lines(*remembered, prompt.quote(question, 4 * MAX_LENGTH), *listed)),
            ),
            prompt.SERVED_MAX_TOKENS if self.model.url else tokens,
            Network.current().fate("answer", self.citizen.pk, question).getrandbits(31),
            fixed=1,
            odds=tokens == 1,
        )

    def _task(self, question: str) -> tuple[str, int]:
        """With the tokens that an answer takes."""
        if self._is_yes_or_no(question):
            return "You will be given a statement or a question. Is it true of you? Answer Yes or No.", 1
        if self.form.scale:
            low, high = self.form.scale
            ends = (
                f"from {low} (not at all, or you strongly disagree) to {high} (fully, or you strongly agree)"
            )
            return f"Answer with one number {ends}, and nothing else.", 1 if 0 <= low < high <= 9 else 8
        if self.form.choices:
            return "Answer with the letter of your own choice, and nothing else.", 1
        return "Answer in one or two sentences, in your own voice.", 90

    def _is_yes_or_no(self, question: str) -> bool:
        """The embedded model's odds of Yes tell more about it than the digit that it would pick."""
        return bool(self.form.scale) and not self.model.url and not _ASKS_HOW.search(question)

    def _read(self, completion: Completion, question: str) -> Said:
        text = storable(completion.text)[:LONGEST_ANSWER]
        if fixed_checks.faults(text, [self.citizen.seed.prompt]):  # whoever asks is not its owner
            return Said()
        if self._is_yes_or_no(question):
            odds = reading.shares(completion, ("yes", "no"))
            if not odds:
                return Said(None, text)
            return Said(
                reading.from_yes_or_no(odds, *self.form.scale), max(odds, key=odds.__getitem__).title()
            )
        if self.form.scale:
            return Said(reading.on_scale(completion, *self.form.scale), text)
        if choice := self._choices and reading.chosen(completion, self._choices):
            return Said(choice, choice if len(text) <= 2 else text)
        return Said(None, text)


def tokens_for(citizens: Sequence[Citizen], questions: Sequence[str], form: Form) -> tuple[int, int]:
    """About how many one answer reads and writes, judged by these few."""
    model = current.named(current.network_name())
    requests = [Interview(each, form, model).request(asked) for each in citizens for asked in questions]
    read = sum(len(text.encode()) // 4 + 8 for request in requests for text in request.texts)
    return read // len(requests), 2 if form.scale or form.choices else 60
