from contextlib import suppress

import pytest

from runtime import clock, jobs
from runtime.models import Event, Job
from runtime.transactions import write

LEASE = 60


class Killed(BaseException):
    pass


upcoming = []


@jobs.slow("test.note", queue="model", lease_seconds=LEASE)
def note(*, word):
    if upcoming:
        upcoming.pop(0)()
    return lambda: Event.objects.create(kind=word)


del jobs.handlers[note.name]


@pytest.fixture
def steps(db, time, monkeypatch):
    """The job `note` stores an event. Each attempt first calls the next function of this list."""
    monkeypatch.setattr(jobs, "handlers", {note.name: note})
    upcoming.clear()
    return upcoming


def die():
    raise Killed


def stumble():
    raise ValueError("Not today")


def notes():
    return list(Event.objects.order_by("id").values_list("kind", flat=True))


def test_a_job_runs_once_on_its_own_queue_when_it_is_due(steps, time):
    note.enqueue_at(clock.after(seconds=5), word="a")
    assert not jobs.run_next()
    time.advance(5)
    assert [jobs.run_next(queue) for queue in ("default", "model", "model")] == [False, True, False]
    assert notes() == ["a"]


def test_equal_jobs_are_queued_once_at_the_earlier_time(steps):
    for word, seconds in [("a", 9), ("a", 2), ("a", 5), ("b", 5)]:
        note.enqueue_at(clock.after(seconds=seconds), word=word)
    assert [(job.due_at - clock.now()).seconds for job in Job.objects.order_by("id")] == [2, 5]


def test_a_job_is_undone_with_the_transaction_that_queued_it(steps):
    with pytest.raises(ValueError), write():
        note.enqueue(word="a")
        stumble()
    assert not Job.objects.exists()


def test_a_dead_workers_job_runs_again_when_its_lease_lapses(steps, time):
    steps.append(die)
    note.enqueue(word="a")
    with pytest.raises(Killed):
        jobs.run_next()
    time.advance(LEASE - 1)
    assert not jobs.run_next()
    time.advance(1)
    assert jobs.run_next() and notes() == ["a"]


@pytest.mark.parametrize("then", [lambda: None, stumble])
def test_a_stale_attempt_can_neither_commit_nor_requeue(steps, time, then):
    def be_overtaken():
        time.advance(LEASE)
        assert jobs.run_next()
        then()

    steps.append(be_overtaken)
    note.enqueue(word="a")
    jobs.run_next()
    assert (notes(), *Job.objects.values_list("state", "attempt", "error")) == (["a"], ("done", 2, ""))


def test_a_job_that_fails_while_storing_leaves_nothing_behind(steps):
    jobs.quick("test.half")(lambda: (Event.objects.create(kind="half"), stumble())).enqueue()
    jobs.run_next()
    assert (notes(), *Job.objects.values_list("state", "error")) == ([], ("queued", "ValueError: Not today"))
    assert not jobs.run_next()


@pytest.mark.parametrize("fault", [stumble, die])
def test_attempts_are_capped_and_a_failed_job_can_be_retried(steps, time, fault):
    steps += [fault] * (jobs.MAX_ATTEMPTS + 1)
    note.enqueue(word="a")
    for _ in range(jobs.MAX_ATTEMPTS + 2):
        with suppress(Killed):
            jobs.run_next()
        time.advance(3600)
    assert (Job.objects.get().state, len(steps)) == ("failed", 1)
    steps.clear()
    jobs.retry(Job.objects.get())
    assert jobs.run_next() and notes() == ["a"]


def test_a_job_that_nothing_handles_fails_without_blocking_its_queue(steps):
    Job.objects.create(name="gone", queue="model", due_at=clock.now())
    note.enqueue(word="a")
    while jobs.run_next("model"):
        pass
    assert (Job.objects.get(name="gone").state, notes()) == ("failed", ["a"])
