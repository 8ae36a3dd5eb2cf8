"""Admin's lists read only the newest rows of a long table, to count them and to offer filters."""

from functools import cached_property
from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator

COUNTED = 1000
"""Beyond the page shown."""


class MoreThan(int):
    def __str__(self) -> str:
        return f"{int(self):,}+"


class OpenEndedPaginator(Paginator[Any]):
    page_shown = 1

    @cached_property
    def count(self) -> int:
        rows: Any = self.object_list
        most = (self.page_shown - 1) * self.per_page + COUNTED
        found: int = rows.values("pk")[: most + 1].count()
        return MoreThan(most) if found > most else found


class RecentValuesFilter(admin.AllValuesFieldListFilter):
    def __init__(self, field: Any, request: Any, params: Any, model: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(field, request, params, model, *args, **kwargs)
        newest = model._default_manager.order_by("-pk").values_list(self.field_path, flat=True)[:COUNTED]
        self.lookup_choices: Any = sorted({*newest, *(self.lookup_val or ())})
