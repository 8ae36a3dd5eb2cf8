from typing import Any

from runtime import commands
from society.lab.report import measure
from society.lab.report.text import as_text


class Command(commands.Command):
    help = "Measure the health of the society: its moods, its personalities and its conversations."

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        report = measure()
        if not options["json"]:
            self.say(as_text(report))
        return report
