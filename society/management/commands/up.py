import textwrap
from functools import partial
from typing import Any

from django.conf import settings
from django.db import connection
from django.urls import reverse

from citizens.inference import budgets, ledger
from feed.models import Post
from runtime import commands, jobs, sealing, workers
from runtime.llm import current
from runtime.llm.choice import why_chosen
from runtime.models import Network
from society.life.browsing.batch import due, spread_sessions, wake_gently
from society.ops import scheduler
from society.roster import founding

from . import serve
from .init import how_to_sign_in


class Command(serve.Command):
    help = "Run the site, the scheduler and the workers in one process."
    needs_world = False

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        place, model = serve.free_place(options["host"], options["port"]), current.model()
        with commands.folder_to_itself("Wunderland is already running on {}."):
            password = founding.initialize()
            scheduler.keep_a_forks_time()
            if not sealing.key_fits():
                self.stderr.write(sealing.WRONG_KEY)
            if connection.vendor == "sqlite" and not settings.REDIS_URL:
                jobs.release_leases()
            if (
                model and not model.url and not Post.objects.exists()
            ):  # it writes slowly, so nothing is there yet
                spread_sessions(due(), Network.current().pace_seconds)
            wake_gently(Network.current())
            current.start(ask=True)
            lines = [f"Wunderland   {place.url}{reverse('world')}", *how_to_sign_in(password)]
            lines.append(
                f"Model        {model.name if model else 'none: citizens read and vote, but nobody writes'}"
            )
            if why := why_chosen(settings.WUNDERLAND_LLM):
                lines.append(textwrap.fill(why, 100, initial_indent=" " * 13, subsequent_indent=" " * 13))
            if model:
                lines.append(
                    f"Budget       {budgets.in_a_line(model, ledger.tariff_of(model), Network.current())}"
                )
            lines.append(f"Data folder  {settings.WUNDERLAND_HOME}")
            if place.is_everywhere and not settings.WUNDERLAND_URL:
                lines.append(
                    "Set WUNDERLAND_URL to the address that other machines will use, or they are refused."
                )
            serve.serve(place, on_ready=partial(self._begin, lines), on_stop=workers.stop)

    def _begin(self, lines: list[str]) -> None:
        self.say("\n".join([*lines, "Stop with Ctrl-C; nothing is lost."]))
        workers.start(scheduler.tick)
