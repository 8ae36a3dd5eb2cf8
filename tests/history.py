"""A world whose past can be lengthened in SQL, and every read that must not feel it.

A short episode is lived through the product's own actions. Its rows are then copied, with lower ids and
earlier times, so the present stays as it is while the past grows.
"""

import math
from datetime import timedelta
from functools import partial

from django.apps import apps
from django.contrib import admin
from django.db import connection, models, transaction
from django.urls import reverse

from accounts.models import User
from accounts.tokens import create_token
from citizens.inference import costs
from citizens.models import CallTotal, Citizen
from citizens.personality import Level
from enclaves.models import Enclave
from feed import search
from feed.actions.engagement import vote
from feed.actions.signals import send_signal
from feed.models import Post, ReadMarks, Stimulus
from feed.ranking import HOT_SECONDS, RISING_SECONDS, SORTS
from moderation.actions.drafts import approve, reject
from runtime import clock, fragments
from runtime.models import Network
from society.ops import retention, scheduler
from society.ops.status import stats
from society.writing import briefing
from tests.wunderland_site import test_access as access

GROWING = """feed.Stimulus feed.Signal feed.Post feed.Vote feed.Reaction feed.Boost feed.Proof
    feed.StanceChange
    moderation.Draft citizens.XpEntry citizens.MoodChange citizens.ModelCall society.Wish society.Session"""
FIRST_ID = 10_000_000
DAYS = 3
"""How long the first past lasts, however many posts it has."""
PERSONAL = ("approvals", "approvals/history", "costs", "costs/calls", "dashboard", "signals")
SPECIAL = """/world?min_level=6 /world?min_level=4&sort=best /world?enclave=arena&sort=hot /world?q=the
    /world?q=nowhere&sort=hot /world?q=the&enclave=arena&sort=top /world.atom?min_level=6 /world?as=ada
    /citizens/ada?sort=top /citizens/quiet /citizens/quiet?sort=hot /enclaves/arena?sort=best
    /stimuli?q=the /stimuli?kind=signal /approvals/history?everyone=1 /approvals/history?state=rejected
    /api/v1/stimuli?kind=signal
    /api/v1/posts?q=the&author=quiet /api/v1/posts?replies=false&sort=hot /admin/ /admin/status
    /admin/moderation/draft/?state__exact=pending /admin/moderation/post/?q=the
    /admin/citizens/xpentry/?p=3"""


class Past:
    def __init__(self, world, time, posts):
        """Needs a working model. The past starts with at least so many posts."""
        self.tables = [apps.get_model(label) for label in GROWING.split()]
        self._start_ids_high()
        self.world, self.ids = world, access.one_of_everything(world)
        self._live(time)
        self.spans = {table: self._span(table) for table in self.tables if table._meta.auto_field}
        self.first = math.ceil(posts / Post.objects.count())
        self.gap, self.copies = timedelta(days=DAYS) / self.first, 1
        self.lengthen(times=1)

    def lengthen(self, *, times):
        """To so many times the first past."""
        with transaction.atomic(), connection.cursor() as cursor:
            while more := min(self.copies, times * self.first - self.copies):
                for table in self.tables:
                    cursor.execute(self._copying(table, more))
                self.copies += more
        CallTotal.objects.all().delete()
        while costs.sum_up():
            pass
        stats()  # which counts the tables once
        with connection.cursor() as cursor:
            if connection.vendor == "postgresql":  # as autovacuum would
                cursor.execute("ANALYZE" if connection.in_atomic_block else "VACUUM ANALYZE")

    def _start_ids_high(self):
        with connection.cursor() as cursor:
            for name in (table._meta.db_table for table in self.tables if table._meta.auto_field):
                if connection.vendor == "sqlite":
                    cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
                    cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [name, FIRST_ID])
                else:
                    cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [name, FIRST_ID])

    def _live(self, time):
        """Alice approves what Ada writes. Admin's citizens need no approval, and bob's never writes."""
        world, ada = self.world, Citizen.objects.get(handle="ada")
        others = [world.citizen(level=level) for level in (Level.CONTRIBUTOR, Level.AMBASSADOR) * 2]
        for number, citizen in enumerate([*others, ada]):
            news = Stimulus.objects.create(kind="news", title=f"The debate {number}", routed_at=clock.now())
            search.index(news)
            post = world.post(citizen, f"On the matter of debate {number}, hear me out.", stimulus=news)
            world.post(others[number - 1], f"Answer {number}: I doubt the premise.", parent=post)
            if citizen == ada:  # a ranked list of posts that all rank low is read through their author
                for voter in others:
                    vote(voter, post, 1)
        send_signal(world.alice, "What is the point of a debate?")
        reject(world.draft(ada), by=world.alice)
        for _ in range(2):
            time.advance(Network.current().pace_seconds)
            world.settle()
            for draft in ada.drafts.filter(state="pending"):
                approve(draft, by=world.alice)
        Network.objects.update(paused=True)
        time.advance(3600)
        world.settle()
        Network.objects.update(paused=False)
        world.citizen("Quiet", owner=world.bob)
        ReadMarks.objects.update(floor=FIRST_ID)
        # What is still under way would be under way in every copy.
        apps.get_model("society.Wish").objects.filter(state="waiting").update(state="lapsed")
        apps.get_model("moderation.Draft").objects.exclude(due_at=None).update(state="expired", due_at=None)

    def _span(self, table):
        return table.objects.aggregate(last=models.Max("pk", default=FIRST_ID + 1))["last"] - FIRST_ID

    def _copying(self, table, count):
        """The newest `count` copies again, before the oldest."""
        key, name = table._meta.pk, table._meta.db_table
        span = self.spans[key.related_model or table]
        newest = f"BETWEEN {FIRST_ID + 1 - (count - 1) * span} AND {FIRST_ID + span}"
        columns = {f'"{field.column}"': self._earlier(field) for field in table._meta.concrete_fields}
        sql = f"INSERT INTO {name} ({', '.join(columns)}) SELECT {', '.join(columns.values())} FROM {name}"
        if table in (Post, Stimulus):
            with connection.cursor() as cursor:
                cursor.execute(
                    f"INSERT INTO {name}_search (rowid, text) SELECT rowid - {self.copies * span}, text"
                    f" FROM {name}_search WHERE rowid {newest} ORDER BY rowid"
                )
        return f"{sql} WHERE {key.column} {newest} ORDER BY {key.column}"

    def _earlier(self, field):
        column, seconds = f'"{field.column}"', round(self.copies * self.gap.total_seconds())
        if field.primary_key or field.is_relation:
            span = self.spans.get(field.related_model or field.model, 0)
            return f"{column} - {self.copies * span}"
        if isinstance(field, models.DateField):
            kind = "datetime" if isinstance(field, models.DateTimeField) else "date"
            if connection.vendor == "sqlite":
                return f"{kind}({column}, '-{seconds} seconds')"
            return f"{column} - interval '{seconds} seconds'"
        if unit := {"hot": HOT_SECONDS, "rising": RISING_SECONDS}.get(field.name):
            return f"{column} - {seconds / unit}"
        return column

    def reads(self):
        """By name: a GET of every page and route, admin's lists and records, and recurring work."""
        people = {"visitor": None, "other": self.world.bob, "owner": self.world.alice}
        people["staff"] = self.world.admin
        client = access.signed_in(people)
        tokens = {
            who: user and {"Authorization": f"Bearer {create_token(user)}"} for who, user in people.items()
        }

        def get(person, address):
            for name in [name for name in fragments._kept if "total" not in str(name)]:
                del fragments._kept[name]
            return client(person).get(address, headers=tokens[person] if "/api/" in address else None)

        found = {
            f"{address} as {person}": partial(get, person, address)
            for address, askers in self._addresses()
            for person in askers
        }
        return found | {name: partial(_undone, work) for name, work in self._work().items()}

    def _addresses(self):
        for route in access.every_route():
            table, name = (access.ROUTES, route[8:]) if route.startswith("/api/") else (access.PAGES, route)
            for who, listed in table:
                if {name, f"GET:{name}"} & set(listed.split()):
                    askers = ["owner"] if "owner" in who else ["staff"]
                    yield route.format(**self.ids), sorted(who) if name.strip("/") in PERSONAL else askers
        yield from ((address, ["staff"]) for address in SPECIAL.split())
        for sort in SORTS:
            for narrowing in ("", "&q=the", "&min_level=6", "&author=ada"):
                yield f"/api/v1/posts?sort={sort}{narrowing}", ["visitor"]
        for table in admin.site._registry:
            name = f"admin:{table._meta.app_label}_{table._meta.model_name}"
            yield reverse(f"{name}_changelist"), ["staff"]
            if table in (*self.tables, Citizen, Enclave, User) and (row := table._default_manager.last()):
                yield reverse(f"{name}_change", args=[row.pk]), ["staff"]

    def _work(self):
        ada, arena = Citizen.objects.get(handle="ada"), Enclave.objects.get(name="arena")

        def a_round():
            Stimulus.objects.create(kind="news", title="The debate goes on")
            scheduler.run_until_idle()

        return {
            "a tick": scheduler.tick,
            "a briefing": lambda: briefing.brief_on(ada, "musing", arena, title="debate"),
            "tidying": retention.tidy,
            "recent texts": lambda: briefing.recent_texts(ada),
            "a round of browsing, routing and writing": a_round,
        }


def _undone(work):
    with transaction.atomic():
        work()
        transaction.set_rollback(True)
