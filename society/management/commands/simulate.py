from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser

from citizens.inference import budgets, ledger
from feed.debates.actions import unsaved_debate
from feed.management.commands.ingest import read_source
from runtime import clock, commands
from runtime.llm import current
from runtime.llm.base import ModelError
from runtime.models import Network
from runtime.refusals import Refusal
from society.lab.report import measure
from society.lab.report.text import as_text
from society.lab.simulation import dated_news, starting_world
from society.lab.simulation.plan import START, News, Plan
from society.lab.simulation.run import run
from society.management import progress
from society.ops import scheduler
from society.roster import founding

from .init import how_to_sign_in

_KEPT = "The data folder holds the world as far as it got, so use a new one to try again."


class Command(commands.Command):
    help = "In a new data folder, run a society on a virtual clock, and report on it."
    needs_world = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--citizens", type=int, metavar="N", help="how many, founders included")
        parser.add_argument("--hours", type=float, metavar="H", required=True, help="of virtual time")
        parser.add_argument("--seed", type=int, metavar="S", default=0, help="(default: %(default)s)")
        parser.add_argument("--posts", type=int, metavar="P", help="stop early at this many posts")
        parser.add_argument(
            "--news", nargs="+", action="extend", metavar="PATH", help="feeds to let in over the run"
        )
        parser.add_argument("--news-by-date", action="store_true", help="as far apart as their dates are")
        parser.add_argument("--no-words", action="store_true", help="call no model: posts have no text")
        parser.add_argument("--debate", action="append", metavar="CLAIM", help="opens at the start")
        parser.add_argument("--founders", action="store_true", help="begin with the founding citizens")
        parser.add_argument("--budget", metavar="DOLLARS", help="a day, for a paid model (default: 1)")
        parser.add_argument("--token-limit", type=int, metavar="T", help="a day, where the price is unknown")
        parser.add_argument("--concurrent-drafts", type=int, metavar="N", help="places for the model")

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        citizens = options["citizens"]
        if citizens is None and not options["founders"]:
            raise CommandError("Give --citizens N, --founders, or both.")
        news = _read_news(options["news"] or ())
        timeline, news = dated_news.by_date(news) if options["news_by_date"] else ([], news)
        if late := sum(each.hours > options["hours"] for each in timeline):
            self.say(f"News         {late:,} of {len(timeline):,} dated items fall after the run's end.")
        plan = Plan(
            citizens=len(founding.founder_details()) if citizens is None else citizens,
            hours=options["hours"],
            seed=options["seed"],
            posts=options["posts"],
            news=news,
            timeline=timeline,
            words=not options["no_words"],
            founders=options["founders"],
            debates=[unsaved_debate(claim) for claim in options["debate"] or ()],
        )
        limits = _limits(
            daily_budget=options["budget"],
            daily_token_limit=options["token_limit"],
            concurrent_drafts=options["concurrent_drafts"],
        )
        with starting_world.empty_folder(), clock.virtual(START) as virtual:
            model = current.model() if plan.words else None
            without = "none: nobody writes" if plan.words else "none: posts have no words"
            self.say(f"Model        {model.name if model else without}")
            if model:  # before the world is made, so that a failed download leaves the folder usable
                model.prepare(self.say)
            for line in how_to_sign_in(founding.initialize(founders=False)):
                self.say(line)
            Network.objects.update(**limits)
            if model:
                self.say(
                    f"Budget       {budgets.in_a_line(model, ledger.tariff_of(model), Network.current())}"
                )
            try:
                starting_world.populate(plan)
                run_with_progress(plan, virtual)
            except budgets.OverBudget as error:
                hours = (virtual.now - START).total_seconds() / 3600
                raise CommandError(
                    f"Stopped after {hours:.1f} hours. {error} "
                    f"Allow more with --budget or --token-limit. {_KEPT}"
                ) from error
            except ModelError as error:
                raise CommandError(f"The model failed: {error} {_KEPT}") from error
            except KeyboardInterrupt:
                raise CommandError(f"Interrupted. {_KEPT}", returncode=130) from None
            report = measure()
        if not options["json"]:
            self.say(f"\n{as_text(report)}")
        return report


def _limits(**given: object) -> dict[str, Any]:
    """Checked before the world is made."""
    fields: Any = {field.name: field for field in Network._meta.fields}
    try:
        return {name: fields[name].clean(value, None) for name, value in given.items() if value is not None}
    except ValidationError as error:
        raise CommandError(f"That budget or limit cannot be used: {error.messages[0]}") from error


def _read_news(places: Sequence[str]) -> list[News]:
    """An item from each feed in turn, oldest first."""
    feeds = []
    for place in places:
        try:
            items, name = read_source(place)
        except Refusal as refusal:
            raise CommandError(f"{place}: {refusal.message}") from refusal
        feeds.append([News(item, name) for item in reversed(items)])
    return [news for news in chain.from_iterable(zip_longest(*feeds)) if news]


def run_with_progress(plan: Plan, virtual: clock.VirtualClock) -> None:
    start = virtual.now
    with progress.bar() as show:

        def tell(done: float, posts: int) -> None:
            show(done, f"{(virtual.now - start).total_seconds() / 3600:.1f} hours, {posts:,} posts")

        run(plan, virtual, tell, scheduler.tick)
