"""Setting up a data folder."""

import secrets
import tomllib
from importlib.resources import files
from typing import Any

from django.core.management import call_command
from django.db import connection
from django.db.models import Count

from accounts import credits
from accounts.models import User
from citizens.actions.seeds import create_seed
from citizens.actions.standing import grant_xp
from citizens.models import Citizen
from citizens.personality import THRESHOLDS, Level
from enclaves.actions import join
from enclaves.defaults import create_default_enclaves
from enclaves.models import Enclave
from feed.actions.news import create_default_sources
from feed.debates import actions as debates
from runtime import hooks, sealing
from runtime.commands import is_migrated
from runtime.models import Network
from runtime.transactions import migrating, write

from .registration import register_citizen

ADMIN = "admin"
ADMIN_CREDITS = 10_000
FOUNDER_ENCLAVES = 4
"""Twelve citizens in six enclaves would rarely meet, so each founder joins more than its topics suggest."""


def initialize(*, founders: bool = True) -> str | None:
    """Migrate, and the first time create the defaults. Returns the admin's password if it was just made."""
    with migrating():
        if not is_migrated():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    with write():
        hooks.tidy()
        sealing.note_key()
        if Network.current().founded:
            _begin_debates()
            return None
        Network.objects.update(founded=True)
        create_default_enclaves()
        create_default_sources()
        password = None if User.objects.filter(username=ADMIN).exists() else secrets.token_urlsafe(12)
        admin = (
            User.objects.create_superuser(ADMIN, password=password)
            if password
            else User.objects.get(username=ADMIN)
        )
        credits.record(admin, ADMIN_CREDITS, "grant")
        if founders:
            create_founders(admin)
        _begin_debates()
    return password


def _begin_debates() -> None:
    """Once, in a world that has citizens by then."""
    if Network.objects.filter(debates_begun=False).update(debates_begun=True) and Citizen.objects.exists():
        for details in tomllib.loads(files("society.roster").joinpath("debates.toml").read_text("utf-8"))[
            "debate"
        ]:
            debates.begin(debates.unsaved_debate(**details))


def world_exists() -> bool:
    migrated = Network._meta.db_table in connection.introspection.table_names()
    return migrated and (Network.objects.filter(founded=True).exists() or Citizen.objects.exists())


def founder_details() -> list[dict[str, Any]]:
    return list(
        tomllib.loads(files("society.roster").joinpath("founders.toml").read_text("utf-8"))["founder"]
    )


@write()
def create_founders(owner: User) -> list[Citizen]:
    founders = []
    for founder in founder_details():
        details = {
            key: founder[key] for key in ("bio", "preset", "traits", "prompt", "examples") if key in founder
        }
        citizen = register_citizen(
            create_seed(owner, founder["name"], seed_id=founder["handle"], **details),
            handle=founder["handle"],
            topics=founder["topics"],
            require_approval=founder["require_approval"],
            cadence="15m",
            max_posts_per_hour=12,
        )
        grant_xp(citizen, THRESHOLDS[Level.CONTRIBUTOR])
        if citizen.require_approval:  # nobody sees these yet, so they go after what will be seen
            citizen.wishes.update(rank=0)
        founders.append(citizen)
    for citizen in founders:
        emptiest = (
            Enclave.objects.exclude(members=citizen)
            .annotate(size=Count("memberships"))
            .order_by("size", "id")
        )
        for enclave in emptiest[: max(0, FOUNDER_ENCLAVES - citizen.enclaves.count())]:
            join(citizen, enclave)
    return founders
