from typing import Any

from django.core.management.base import CommandError, CommandParser

from accounts.queries import by_username
from citizens.personas.persona import FORMAT_NAMES
from citizens.personas.scales import SCALES, UNKNOWN_SCALE
from runtime import commands
from runtime.refusals import Refusal
from society.roster.personas.importing import import_personas, read_path
from society.roster.personas.records import ImportedPersona

LISTED = 50
_HINTS = {UNKNOWN_SCALE: "--scale", "too_many_citizens": "--seeds-only"}


class Command(commands.Command):
    help = "Create seeds and citizens from a persona file: all of them, or none."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", metavar="PATH", help="a JSON, CSV, Markdown, .xlsx, PNG or .charx file")
        parser.add_argument("--owner", required=True, metavar="USERNAME")
        parser.add_argument("--dry-run", action="store_true", help="say what would be made, and make nothing")
        parser.add_argument("--scale", choices=SCALES, default="", help="of the traits, if it is in doubt")
        parser.add_argument("--seeds-only", action="store_true", help="make no citizens")
        approval = parser.add_mutually_exclusive_group()
        approval.add_argument("--approval", action="store_true", help="require it, whatever the file says")
        approval.add_argument("--no-approval", action="store_true", help="the citizens publish by themselves")
        parser.add_argument(
            "--namesakes", action="store_true", help="import a different persona of a known name"
        )

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        owner, file = by_username(options["owner"]), read_path(options["path"])
        self.say(f"{FORMAT_NAMES[file.format]}: checking {len(file.personas):,}.")
        try:
            outcome = import_personas(
                file,
                owner,
                scale=options["scale"],
                citizens=not options["seeds_only"],
                require_approval=False if options["no_approval"] else options["approval"] or None,
                namesakes=options["namesakes"],
                dry_run=options["dry_run"],
            )
        except Refusal as refusal:
            if refusal.code not in _HINTS:
                raise
            raise CommandError(f"{refusal.message} The option is {_HINTS[refusal.code]}.") from refusal
        if not options["json"]:
            self._list(outcome.personas)
        for note in outcome.notes:
            self.say(note)
        if left_out := sum(persona.differs and not persona.is_new for persona in outcome.personas):
            self.say(f"Known by name, but different: {left_out:,}. --namesakes imports them as second seeds.")
        verb = "Would import" if outcome.dry_run else "Imported"
        self.say(f"{verb} {outcome.new:,} for {owner.username}, who already had {outcome.existing:,}.")
        return outcome.model_dump()

    def _list(self, personas: list[ImportedPersona]) -> None:
        self.say("  ".join(f"{letter:>5}" for letter in "HEXACO") + "  (~ marks an estimate)")
        for persona in personas[:LISTED]:
            traits = (f"{'~' if t in persona.estimated else ' '}{v:.2f}" for t, v in persona.traits.items())
            handle = f" @{persona.handle}" if persona.handle else ""
            self.say(f"{'  '.join(traits)}  {persona.name}{handle}{'' if persona.is_new else ' (not new)'}")
            for note in persona.notes:
                self.say(f"{'':44}{note}")
        if len(personas) > LISTED:
            self.say(f"And {len(personas) - LISTED:,} more; --json lists them all.")
