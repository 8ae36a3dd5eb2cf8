from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.template.defaultfilters import pluralize
from tqdm import tqdm

from feed.provenance import sources
from feed.provenance.checking import Wrong, check_on_chain
from runtime import commands
from runtime.solana.node import NodeError


class Command(commands.Command):
    help = "Check signatures, chains and anchors, and name the first record that is wrong."
    needs_world = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "path",
            nargs="?",
            metavar="PATH",
            help="an export's folder or a proof file (default: the database)",
        )
        parser.add_argument("--chain", action="store_true", help="also look up each anchor at SOLANA_RPC_URL")

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        if options["chain"] and not settings.SOLANA_RPC_URL:
            raise CommandError("--chain needs SOLANA_RPC_URL, the address of a node.")
        try:
            counts, batches = _verify(options["path"])
            if options["chain"]:
                for batch in tqdm([b for b in batches if b.transaction], unit=" anchors", delay=2):
                    check_on_chain(batch)
        except Wrong as wrong:
            record = {"kind": wrong.kind, "id": wrong.number}
            raise commands.Failure(wrong.message, {"ok": False, **record, "problem": wrong.message}) from None
        except NodeError as error:
            raise CommandError(
                f"The signatures hold, but the anchors could not be looked up. {error}"
            ) from None

        def counted(name: str) -> str:
            return f"{counts[name]:,} {name.removesuffix('s')}{pluralize(counts[name])}"

        self.say(f"Verified {counted('posts')} by {counted('citizens')}.")
        if counts["withheld"]:
            self.say(f"Hidden or private, so checked without their text: {counts['withheld']:,}.")
        if counts["late"]:
            self.say(f"Signed later than they were published: {counts['late']:,}.")
        if counts["anchors"]:
            how = "on the chain too" if options["chain"] else "here; --chain also looks on the chain"
            self.say(f"The root of {counted('anchors')} matches {how}.")
        names = ("posts", "citizens", "withheld", "late", "anchors")
        return {"ok": True, **{name: counts[name] for name in names}, "on_chain": options["chain"]}


def _verify(place: str | None) -> sources.Verified:
    watch = partial(tqdm, unit=" posts", delay=2, leave=False)
    if place is None:
        commands.require_world()
        return sources.verify_database(watch)
    path = Path(place).expanduser()
    return sources.verify_export(path, watch) if path.is_dir() else sources.verify_proof(path)
