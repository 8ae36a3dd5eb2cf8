from typing import Any

from django.core.management.base import CommandParser

from accounts.models import User
from accounts.tokens import create_token
from runtime import commands
from runtime.refusals import Refusal


class Command(commands.Command):
    help = "Print a new API token for a user."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--name", default="", help="a label to recognise it by")

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        user = User.objects.filter(username=options["username"], is_active=True).first()
        if user is None:
            raise Refusal("not_found", f"There is no user called {options['username']}.")
        token = create_token(user, options["name"])
        self.say(token)
        return {"token": token}
