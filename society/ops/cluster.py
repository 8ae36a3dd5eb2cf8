"""What Celery's beat and workers do in cluster mode, besides running jobs."""

import sys
import threading
from contextlib import suppress
from functools import cache
from os import getpid
from typing import Any

from celery import shared_task, signals
from django.core.management.base import CommandError
from django.db import DatabaseError, close_old_connections, connection

from runtime import broker, commands, crew, jobs, leases, meaning, sealing
from runtime.llm import current
from runtime.llm.base import ModelError

from . import scheduler


@shared_task(name="wunderland.tick")
def tick() -> None:
    scheduler.tick()


def join() -> None:
    """Called in every process of a cluster."""
    jobs.wakers.append(broker.wake)
    signals.celeryd_after_setup.connect(_before_a_worker_starts)
    signals.task_prerun.connect(_before_a_task)
    signals.worker_process_shutdown.connect(_finish_the_jobs)
    signals.worker_shutdown.connect(_finish_the_jobs)  # for a pool without processes


def _finish_the_jobs(**_: object) -> None:
    crew.model.stop()


def _before_a_worker_starts(instance: Any, **_: object) -> None:
    if set(instance.app.amqp.queues.consume_from) == {"lab"}:  # each run makes a world of its own
        return
    try:
        commands.require_world()
        if not sealing.key_fits():
            sys.exit(sealing.WRONG_KEY)
        if "model" in instance.app.amqp.queues.consume_from:
            current.start(ask=True)
    except (CommandError, ModelError, DatabaseError) as error:
        sys.exit(str(error).strip())
    finally:
        connection.close()


def _before_a_task(task: Any, **_: object) -> None:
    if not task.request.is_eager:
        close_old_connections()
        _prepare_process(getpid())


@cache
def _prepare_process(pid: int) -> None:
    """Routing and writing use the embedding model if their own process has it."""
    leases.keep()
    if meaning.is_wanted():
        threading.Thread(target=_load_embeddings, name="embeddings", daemon=True).start()


def _load_embeddings() -> None:
    with suppress(ModelError, DatabaseError):
        meaning.load()
    connection.close()
