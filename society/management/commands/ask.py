import json
import sys
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from tqdm import tqdm

from accounts.queries import by_username
from runtime import commands
from runtime.llm import current
from runtime.transactions import write
from society.lab.asking import results, surveys
from society.lab.asking.answering import see_through
from society.lab.asking.questions import MAX_FILE_BYTES, read_questions
from society.lab.asking.records import Answer
from society.models import Survey
from society.ops import scheduler
from society.roster import founding

LISTED = 40
_AGAIN = "The same command goes on from there."


class Command(commands.Command):
    help = "Put a question, or a file of them, to citizens. Nothing changes but the cost ledger."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("question", nargs="?", metavar="QUESTION")
        parser.add_argument("--file", type=Path, metavar="QUESTIONS.csv", help="with a column `text`")
        parser.add_argument("--scale", type=int, nargs=2, metavar=("LOW", "HIGH"))
        parser.add_argument("--choices", nargs="+", metavar="CHOICE")
        parser.add_argument("--citizens", nargs="+", metavar="HANDLE", help="(default: everyone)")
        parser.add_argument("--sample", type=int, metavar="N")
        parser.add_argument("--out", type=Path, metavar="FILE.csv")
        parser.add_argument("--estimate", action="store_true", help="state the cost, and ask nothing")

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        if (options["question"] is None) == (options["file"] is None):
            raise CommandError("Give a question, or --file with several.")
        if (out := options["out"]) and (out.is_dir() or not out.parent.is_dir()):
            raise CommandError(f"--out needs the name of a file in a folder that exists, not {out}.")
        scheduler.keep_a_forks_time()
        survey = self._survey(options)
        asked_before = survey.state == Survey.State.DONE
        self.say(str(estimate := surveys.estimate(survey)))
        if options["estimate"]:
            return estimate.model_dump()
        self._work(surveys.resume(survey) if survey.pk else surveys.start(survey))
        answers = [Answer.of(each, survey).model_dump() for each in results.answers(survey)]
        if out:
            out.write_bytes(results.spreadsheet(survey))
        result = {"model": survey.model, "answers": answers}
        if survey.state != Survey.State.DONE:
            raise commands.Failure(
                f"{survey.answered:,} of {survey.size:,} answered. {survey.note} {_AGAIN}", result
            )
        if not options["json"]:
            self._show(survey)
        if out or options["json"] or survey.size <= LISTED or asked_before:
            with write():
                survey.delete()
        else:
            self.say("For all the answers, at no more cost, run it again with --out or --json.")
        return result

    def _survey(self, options: dict[str, Any]) -> Survey:
        """The one that the same command left unfinished or unsaved, or a new one."""
        questions = options["question"]
        if options["file"]:
            with options["file"].open("rb") as file:
                questions = read_questions(file.read(MAX_FILE_BYTES + 1))
        how = {name: options[name] for name in ("scale", "choices", "citizens", "sample")}
        new = surveys.unsaved_survey(questions, by=by_username(founding.ADMIN), **how)
        new.fingerprint = sha256(json.dumps([new.questions, new.model, how]).encode()).hexdigest()
        return Survey.objects.filter(fingerprint=new.fingerprint).first() or new

    def _work(self, survey: Survey) -> None:
        model = current.named(survey.model)
        # A running network has the embedded model loaded already.
        working = bool(model.url) or not scheduler.is_running()
        interval = 0.2 if sys.stderr.isatty() else 10
        try:
            if working:
                model.prepare(self.say)
            with tqdm(total=survey.size, initial=survey.answered, delay=2, mininterval=interval) as bar:
                see_through(survey, lambda now: bar.update(now.answered - bar.n), working=working)
        except KeyboardInterrupt:
            raise CommandError(f"Stopped. {_AGAIN}", returncode=130) from None
        finally:
            surveys.stop(survey)

    def _show(self, survey: Survey) -> None:
        each_lists = max(1, LISTED // len(survey.questions))
        for number, question in enumerate(survey.questions[:LISTED]):
            self.say(f"\n{question}")
            for each in results.answers(survey).filter(question=number)[:each_lists]:
                said = " ".join(each.text.split()) or "no answer" if each.value is None else each.value
                self.say(f"  @{each.citizen.handle:<20} {said}")
            parts = results.summary(survey, number)
            for group in chain(*parts.values()) if len(survey.questions) == 1 else parts["overall"]:
                shares = ", ".join(f"{choice} {share:.0%}" for choice, share in group.shares.items())
                self.say(f"  {f'{group.name} ({group.size})':<32} {shares or group.mean}")
        self.say(f"\n{results.CAVEAT}")
