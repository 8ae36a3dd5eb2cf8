from typing import Any

from runtime import commands
from society.ops.doctor import examine


class Command(commands.Command):
    help = "Check the database, broker, models, sources and chain, and say what to fix. Tests each model."
    needs_world = False

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        findings = []
        for finding in examine():
            findings.append(finding)
            self.say(f"{finding.state:<8} {finding.part:<11} {finding.detail}")
            if finding.fix:
                self.say(f"{'':<20} {finding.fix}")
        problems = sum(finding.state == "problem" for finding in findings)
        result = {"ok": not problems, "checks": [finding._asdict() for finding in findings]}
        if problems:
            raise commands.Failure(f"{problems} problem{'' if problems == 1 else 's'} found.", result)
        return result
