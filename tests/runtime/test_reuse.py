"""A kept statement gives what Django gives, whatever values it is run with."""

import copy
import pickle
from datetime import timedelta
from decimal import Decimal

import pytest
from django.apps import apps
from django.core.exceptions import FieldError
from django.db import IntegrityError, transaction
from django.db.models import Count, F, Q, QuerySet
from django.db.models.sql.compiler import SQLCompiler

from citizens.actions.life import unsaved_citizen
from citizens.actions.seeds import create_seed
from runtime import clock
from runtime.models import Event, Job, Network, Status
from runtime.reuse.rows import Row

pytestmark = pytest.mark.django_db
NOW = clock.now()
NAMES = ["a", "A", "a%", "a_b", " a", "", "it's", "日本"]


@pytest.fixture(autouse=True)
def jobs():
    for n, name in enumerate(NAMES):
        state = Job.State.values[n % 4]
        due_at = NOW + timedelta(minutes=n)
        Job.objects.create(name=name, key=name, state=state, attempt=n % 3, arguments={"n": n}, due_at=due_at)


def plain(found):
    if isinstance(found, Job):
        return {name: value for name, value in vars(found).items() if name != "_state"}
    return [plain(each) for each in found] if isinstance(found, QuerySet | list) else found


def at(n):
    return NOW + timedelta(minutes=n)


KEPT = {
    "text": lambda jobs, n: jobs.filter(name=NAMES[n]),
    "choice": lambda jobs, n: jobs.filter(state=list(Job.State)[n % 4], attempt__lte=n).order_by("-id"),
    "time": lambda jobs, n: jobs.exclude(due_at__gt=at(n)).order_by("id").values_list("due_at", "arguments"),
    "list": lambda jobs, n: jobs.filter(attempt__in=[n, n, 1]).order_by("id").values_list("name", flat=True),
    "either": lambda jobs, n: jobs.filter(Q(attempt=n) | ~Q(due_at__gte=at(n), key=F("name"))).order_by("id"),
    "negative": lambda jobs, n: jobs.filter(attempt__gt=-n).count(),
    "range": lambda jobs, n: jobs.filter(due_at__range=(at(1), at(n))).exists(),
    "within": lambda jobs, n: jobs.filter(pk__in=jobs.filter(attempt=n).values("pk"), attempt__lt=2).first(),
    "slice": lambda jobs, n: jobs.filter(due_at__gte=at(n)).order_by("-id").only("name")[1:3],
    "slice's size": lambda jobs, n: jobs.filter(due_at__gte=at(n))[:3].count(),
    "one": lambda jobs, n: jobs.defer("arguments").get(due_at=at(n)),
}
LEFT_TO_DJANGO = {
    "pattern": lambda jobs, n: jobs.filter(name__startswith=NAMES[n]).order_by("id"),
    "any case": lambda jobs, n: jobs.filter(name__iexact=NAMES[n]).order_by("id"),
    "number as text": lambda jobs, n: jobs.filter(attempt=str(n)).order_by("id"),
    "rounded": lambda jobs, n: jobs.filter(attempt__gte=n / 2).order_by("id"),
    "huge": lambda jobs, n: jobs.filter(attempt__lt=10 ** (5 * n)).count(),
    "empty list": lambda jobs, n: jobs.filter(attempt__in=list(range(n))).count(),
    "JSON": lambda jobs, n: jobs.filter(arguments__n=n),
    "day": lambda jobs, n: jobs.filter(due_at__date=(NOW + timedelta(days=n)).date()).count(),
    "groups": lambda jobs, n: (
        jobs.filter(attempt=n).values("state").annotate(n=Count("id")).order_by("state")
    ),
    "distinct": lambda jobs, n: jobs.filter(attempt__lt=n).values_list("attempt").distinct().count(),
    "joined": lambda jobs, n: (jobs.filter(attempt=n) | jobs.filter(name="a")).order_by("id"),
    "index": lambda jobs, n: jobs.order_by("id")[n],
    "copied": lambda jobs, n: copy.deepcopy(jobs.filter(name=NAMES[n])),
    "pickled": lambda jobs, n: pickle.loads(pickle.dumps(jobs.filter(name=NAMES[n]))).all(),
}


def test_every_query_gives_what_django_gives():
    for name, query in (KEPT | LEFT_TO_DJANGO).items():
        for n in range(len(NAMES)):
            assert plain(query(Job.objects.all(), n)) == plain(query(QuerySet(Job), n)), (name, n)


def test_other_values_need_no_compiling(monkeypatch):
    expected = [plain(query(QuerySet(Job), 4)) for query in KEPT.values()]
    for query in KEPT.values():
        plain(query(Job.objects.all(), 1))
    monkeypatch.delattr(SQLCompiler, "as_sql")
    assert [plain(query(Job.objects.all(), 4)) for query in KEPT.values()] == expected


def test_updates_change_their_own_rows():
    for n in (1, 2):
        changed = Job.objects.filter(due_at=at(n)).update(attempt=F("attempt") + 10 * n, error=NAMES[n])
        assert changed == 1
    assert list(QuerySet(Job).exclude(error="").order_by("id").values_list("attempt", "error")) == [
        (11, "A"),
        (22, "a%"),
    ]


def test_a_list_is_read_when_it_is_given():
    names = ["a"]
    found = Job.objects.filter(name__in=names)
    names.append("A")
    assert (found.count(), found.distinct().count()) == (1, 1)


def test_mistakes_are_raised_where_django_raises_them():
    with pytest.raises(ValueError, match="expected a number"):
        Job.objects.filter(attempt="many")
    with pytest.raises(FieldError):
        Job.objects.order_by("nothing")
    with pytest.raises(TypeError, match="slice"):
        Job.objects.all()[:1].update(attempt=1)
    with pytest.raises(Job.DoesNotExist):
        Job.objects.get(name="nobody")
    with pytest.raises(Job.MultipleObjectsReturned, match="3"):
        Job.objects.get(attempt=0)
    with pytest.raises(IntegrityError), transaction.atomic():
        Network.objects.create(id=2)


def test_saved_rows_read_back_whole():
    event = Event.objects.create(kind="a", data={"b": [None, "%s"]})
    event.user_id = 7
    event.save()
    assert list(QuerySet(Event).values_list()) == [(event.pk, "a", {"b": [None, "%s"]}, 7, event.at)]
    for detail in ("new", "changed"):
        Status(part="a", detail=detail).save()
    assert QuerySet(Status).get(part="a").detail == "changed"
    network = Network.current()
    network.daily_budget, network.pace_seconds = Decimal("0.1234"), F("pace_seconds") + 1
    network.save(update_fields=["daily_budget", "pace_seconds"])
    assert (Network.current().daily_budget, Network.current().pace_seconds) == (Decimal("0.1234"), 241)


def test_a_row_with_a_default_in_the_database_is_inserted_too(world):
    citizen = unsaved_citizen(create_seed(world.alice, name="Ada"))
    citizen.handle = "ada"
    citizen.save()
    assert type(citizen).objects.get().outside is citizen.outside is False


def test_every_row_is_of_the_plain_kind_that_is_assumed():
    for model in (each for each in apps.get_models() if issubclass(each, Row)):
        assert not model._meta.concrete_model._meta.parents
    for model in apps.get_models():
        assert all(each.target_field.primary_key for each in model._meta.fields if each.is_relation)
