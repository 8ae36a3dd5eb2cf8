"""Callbacks. They follow the stored rows, so they hear only what was committed, by whichever process."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import Max, QuerySet

from citizens import models
from citizens.records import LevelUp, MoodChange


@dataclass
class _Listener:
    callback: Callable[[Any], object]
    rows: QuerySet[Any]
    record: Callable[[Any], object]
    heard: int


class Listeners:
    def __init__(self) -> None:
        self._listeners: list[_Listener] = []
        self._telling = False

    def add_for_level_ups(self, callback: Callable[[LevelUp], object]) -> None:
        self._add(callback, models.LevelUp.objects.all(), LevelUp.of)

    def add_for_mood_changes(self, callback: Callable[[MoodChange], object]) -> None:
        self._add(callback, models.MoodChange.objects.all(), MoodChange.of)

    def remove(self, callback: Callable[..., object]) -> None:
        self._listeners = [listener for listener in self._listeners if listener.callback != callback]

    def tell(self) -> None:
        """What a callback itself causes is told next time, so that callbacks can neither nest nor loop."""
        if self._telling:
            return
        self._telling = True
        try:
            unheard = [(each, list(each.rows.filter(pk__gt=each.heard))) for each in self._listeners]
            for listener, rows in unheard:
                for row in rows:
                    if any(listener is each for each in self._listeners):
                        listener.heard = row.pk
                        listener.callback(listener.record(row))
        finally:
            self._telling = False

    def _add(
        self, callback: Callable[[Any], object], rows: QuerySet[Any], record: Callable[[Any], object]
    ) -> None:
        latest = rows.aggregate(latest=Max("pk"))["latest"] or 0
        self._listeners.append(
            _Listener(callback, rows.select_related("citizen").order_by("pk"), record, latest)
        )
