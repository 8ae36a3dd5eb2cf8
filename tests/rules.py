"""Ways to put a rule to the test."""

from contextlib import contextmanager

import pytest
from django.db import connection

from citizens.models import Citizen
from runtime import clock
from runtime.refusals import Refusal

KEEN = {"extraversion": 1.0, "emotionality": 1.0}
"""Traits whose urge meets the threshold of any signal or direct reply."""
RESERVED = {"extraversion": 0.0, "emotionality": 0.0, "honesty_humility": 0.0, "agreeableness": 0.5}


def every_row():
    with connection.cursor() as cursor:
        tables = connection.introspection.django_table_names(only_existing=True)
        return {table: cursor.execute(f'SELECT * FROM "{table}"').fetchall() for table in tables}


@contextmanager
def refused(code):
    """The block is refused with this code, and leaves every table as it was, but for counting an attempt."""
    before = every_row() | {"accounts_attempt": []}
    with pytest.raises(Refusal) as raised:
        yield raised
    assert raised.value.code == code, raised.value.message
    assert every_row() | {"accounts_attempt": []} == before


def fresh(row):
    return type(row).objects.get(pk=row.pk)


def stop_browsing():
    """No session comes by itself, so that a test sees only what it causes."""
    Citizen.objects.update(next_session_at=clock.after(days=3650))


def earned(citizen):
    """Its XP by reason, without the grant that set its level."""
    totals = {}
    for entry in citizen.xp_entries.exclude(reason="grant"):
        totals[entry.reason] = totals.get(entry.reason, 0) + entry.amount
    return totals
