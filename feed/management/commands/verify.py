from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.template.defaultfilters import pluralize
from tqdm import tqdm

from feed.provenance import sources
from feed.provenance.checking import Wrong, check_on_chain
from feed.provenance.rows import Batch
from runtime import commands
from runtime.solana import node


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
            found = _look_up(batches) if options["chain"] else []
        except Wrong as wrong:
            record = {"kind": wrong.kind, "id": wrong.number}
            raise commands.Failure(wrong.message, {"ok": False, **record, "problem": wrong.message}) from None
        except node.NodeError as error:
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
            self.say(
                f"The root of {counted('anchors')} matches. Posts not anchored: {counts['unanchored']:,}."
            )
        payers = sorted({batch.payer for batch in found})
        if found:
            self.say(f"Found on {found[0].cluster}: {len(found):,}, paid for by {', '.join(payers)}.")
        if unchecked := counts["anchors"] - len(found):
            why = "they are on another cluster than the node" if options["chain"] else "--chain does that"
            self.say(f"Not looked up on the chain: {unchecked:,}; {why}.")
        names = ("posts", "citizens", "withheld", "late", "anchors", "unanchored")
        return {
            "ok": True,
            **{name: counts[name] for name in names},
            "on_chain": len(found),
            "payers": payers,
        }


def _look_up(batches: list[Batch]) -> list[Batch]:
    cluster = node.cluster()
    here = [batch for batch in batches if batch.transaction and batch.cluster == cluster]
    for batch in tqdm(here, unit=" anchors", delay=2, leave=False):
        check_on_chain(batch)
    return here


def _verify(place: str | None) -> sources.Verified:
    watch = partial(tqdm, unit=" posts", delay=2, leave=False)
    if place is None:
        commands.require_world()
        return sources.verify_database(watch)
    path = Path(place).expanduser()
    return sources.verify_export(path, watch) if path.is_dir() else sources.verify_proof(path)
