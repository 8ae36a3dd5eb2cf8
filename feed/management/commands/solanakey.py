from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from runtime import commands


class Command(commands.Command):
    help = "Make a key to pay anchoring fees with, or show the address of the one that is there."
    needs_world = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", nargs="?", metavar="FILE", help="default: fee_key.json in the data folder"
        )

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        from solders.keypair import Keypair

        from runtime.solana.keys import keypair

        path = Path(options["file"] or settings.WUNDERLAND_HOME / "fee_key.json").expanduser().absolute()
        if not path.exists():
            path.touch(mode=0o600)
            path.write_text(Keypair().to_json())
        address = str(keypair(str(path), settings.WUNDERLAND_HOME).pubkey())
        self.say(f"Set SOLANA_FEE_KEY={path} and send a little SOL to this address:\n{address}")
        return {"file": str(path), "address": address}
