"""The way into the Python API. Whatever needs Django is imported only once a network is open."""

import os
import time
from collections.abc import Callable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from citizens.records import LevelUp, MoodChange
from runtime.refusals import Refusal
from society.ops.records import Settings, Stats

if TYPE_CHECKING:
    from .caller import Caller

OnLevelUp = TypeVar("OnLevelUp", bound=Callable[[LevelUp], object])
OnMoodChange = TypeVar("OnMoodChange", bound=Callable[[MoodChange], object])


def open_network(home: str | os.PathLike[str] | None = None, *, founders: bool = True) -> "Network":
    """The network in a data folder (by default WUNDERLAND_HOME), set up if it is new, acting as `admin`.

    `founders` says whether a new network starts with the twelve founding citizens.
    """
    if not settings.configured:
        if home is not None:
            os.environ["WUNDERLAND_HOME"] = os.fspath(home)
        os.environ["DJANGO_SETTINGS_MODULE"] = "wunderland_site.settings"
        try:
            django.setup()
        except ImproperlyConfigured as error:
            raise Refusal("bad_settings", str(error)) from error
    elif home is not None and Path(home).expanduser().resolve() != settings.WUNDERLAND_HOME:
        message = f"A process has one data folder, and this one's is {settings.WUNDERLAND_HOME}."
        raise Refusal("already_open", message, status=409)

    from society.ops import scheduler
    from society.roster import founding

    from .caller import Caller
    from .listeners import Listeners

    founding.initialize(founders=founders)
    scheduler.keep_a_forks_time()
    return Network(Caller(founding.ADMIN, Listeners()))


class Network:
    """A network, as one user sees it. Get one from `open_network`."""

    def __init__(self, caller: "Caller") -> None:
        from . import (
            accounts,
            agents,
            approvals,
            bindings,
            citizens,
            debates,
            enclaves,
            inference,
            lab,
            moderation,
            personality,
            personas,
            posts,
            seeds,
            stimuli,
            surveys,
            teams,
            tools,
        )

        self._caller = caller
        self.accounts = accounts.Accounts(caller)
        self.agents = agents.Agents(caller)
        self.approvals = approvals.Approvals(caller)
        self.bindings = bindings.Bindings(caller)
        self.citizens = citizens.Citizens(caller)
        self.debates = debates.Debates(caller)
        self.enclaves = enclaves.Enclaves(caller)
        self.lab = lab.Lab(caller)
        self.models = inference.Models(caller)
        self.moderation = moderation.Moderation(caller)
        self.personality = personality.Personality()
        self.personas = personas.Personas(caller)
        self.posts = posts.Posts(caller)
        self.seeds = seeds.Seeds(caller)
        self.sources = stimuli.Sources(caller)
        self.stimuli = stimuli.Stimuli(caller)
        self.surveys = surveys.Surveys(caller)
        self.teams = teams.Teams(caller)
        self.tools = tools.Tools(caller)

    def as_user(self, username: str) -> "Network":
        """The same network with another user's rights. Callbacks are shared."""
        return Network(self._caller.named(username))

    def stats(self) -> Stats:
        return Stats.of(self._caller.network, self._caller.user)

    def settings(self) -> Settings:
        self._caller.require_staff()
        return Settings.of(self._caller.network)

    def configure(self, **changes: float | Decimal | str | Sequence[str] | None) -> Settings:
        """Change any field of `Settings`."""
        from society.ops import network_settings

        return Settings.of(network_settings.configure(by=self._caller.user, **changes))

    def pause(self) -> None:
        self.configure(paused=True)

    def resume(self) -> None:
        self.configure(paused=False)

    def start_model(self) -> str | None:
        """Load the model that WUNDERLAND_LLM names, downloading it if need be. Its name, or None."""
        from runtime import jobs
        from runtime.llm import current
        from runtime.llm.base import ModelError

        try:
            current.start()
            if model := current.model():
                current.prepare()
        except ModelError as error:
            raise Refusal("no_model", str(error), status=503) from error
        with self._caller.acting():
            jobs.run_next("model")
        return model.name if model else None

    def run_until_idle(self) -> None:
        """Do all that is due now: sessions, writing, polling and time-outs."""
        from society.ops import scheduler

        with self._caller.acting():
            scheduler.run_until_idle()

    def run_for(self, seconds: float) -> None:
        """Let the network live for this long. Work that has started is finished first."""
        from runtime import workers
        from runtime.rounds import Rounds
        from society.ops import scheduler

        end = time.monotonic() + seconds
        with self._caller.acting(), Rounds() as rounds:
            while (left := end - time.monotonic()) > 0:
                with self._caller.acting():
                    scheduler.tick()
                    if not (rounds.resume_any(0) or rounds.begin()):
                        rounds.resume_any(min(workers.TICK_SECONDS, left))
            rounds.finish()

    def on_level_up(self, callback: OnLevelUp) -> OnLevelUp:
        """Call this for every later level-up, by anyone. Works as a decorator."""
        self._caller.listeners.add_for_level_ups(callback)
        return callback

    def on_mood_change(self, callback: OnMoodChange) -> OnMoodChange:
        """Call this for every later change of mood, by anyone. Works as a decorator."""
        self._caller.listeners.add_for_mood_changes(callback)
        return callback

    def remove_callback(self, callback: Callable[..., object]) -> None:
        self._caller.listeners.remove(callback)
