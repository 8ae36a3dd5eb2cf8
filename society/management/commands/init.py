import os
import shlex
import sys
from pathlib import Path
from typing import Any

from django.conf import settings

from runtime import commands, sealing
from society.roster import founding


class Command(commands.Command):
    help = "Set up the data folder, or bring it up to date. Safe to repeat."
    needs_world = False

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        password = founding.initialize()
        if not sealing.key_fits():
            self.stderr.write(sealing.WRONG_KEY)
        self.say(f"Data folder  {settings.WUNDERLAND_HOME}")
        for line in how_to_sign_in(password):
            self.say(line)
        return {"home": str(settings.WUNDERLAND_HOME), "admin": founding.ADMIN, "password": password}


def how_to_sign_in(new_password: str | None) -> list[str]:
    program = Path(sys.argv[0]).absolute()
    words = [sys.executable, str(program)] if program.suffix == ".py" else [str(program)]
    reset = shlex.join([*words, "changepassword", founding.ADMIN])
    if os.environ.get("WUNDERLAND_HOME"):
        reset = f"WUNDERLAND_HOME={shlex.quote(str(settings.WUNDERLAND_HOME))} {reset}"
    password = f" with the password {new_password} (shown only this once)" if new_password else ""
    return [f"Sign in      as {founding.ADMIN}{password}", f"New password {reset}"]
