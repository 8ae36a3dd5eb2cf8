"""No page, route or recurring work reads more because the world is older. See `benchmarks/history.py`."""

from collections import Counter

import pytest
from django.db import connection

from tests.history import Past

pytestmark = pytest.mark.sqlite_only
STEP = 100
SLACK = 15
"""Steps that do not count: a human's own signals, and all signals for `/metrics`, are read in full."""
SMALL_BOUNDS = {
    "runtime.sieve.SORTED_FOR_ONE_READ": 1,
    "runtime.sieve.REACHES": (50, 200, 800),
    "runtime.admin.lists.COUNTED": 100,
    "runtime.admin.bases.RecordAdmin.list_per_page": 20,
    "feed.debates.queries.POSTS_RANKED": 20,
    "society.web.visitors.pulse.POSTS": 200,
    "society.web.visitors.talk_graph.RECENT_POSTS": 200,
}


def queries_of(reads):
    """Each SELECT that they make, with the first to make it."""
    found, statuses = {}, Counter()

    def note(execute, sql, values, many, context):
        if sql.startswith("SELECT"):
            found.setdefault((sql, tuple(values or ())), name)
        return execute(sql, values, many, context)

    with connection.execute_wrapper(note):
        for name in reads:
            statuses[getattr(reads[name](), "status_code", None)] += 1
    assert statuses[200] > 200, statuses
    return found


def steps_of(query):
    """Of SQLite's virtual machine, in hundreds. Unlike time, they are the same in every run."""
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), STEP)
    with connection.cursor() as cursor:
        cursor.execute(*query).fetchall()
    connection.connection.set_progress_handler(None, 0)
    return len(steps)


def test_no_query_grows_with_history(world, model, time, monkeypatch):
    for name, value in SMALL_BOUNDS.items():
        monkeypatch.setattr(name, value)
    past = Past(world, time, posts=1200)
    queries = queries_of(past.reads())
    before = {query: steps_of(query) for query in queries}
    past.lengthen(times=2)
    grown = [
        f"{name}: {before[query]} to {after} for {query[0][:40]} … {query[0][-400:]}"
        for query, name in queries.items()
        if (after := steps_of(query)) > 1.2 * before[query] + SLACK
    ]
    assert not grown, "\n".join(grown)
