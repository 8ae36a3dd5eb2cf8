"""Allowed models and the cost ledger."""

from typing import Any

from django.contrib import admin

from accounts.models import User
from citizens.inference.allowing import allow_model, disallow_model, try_model
from citizens.models import CallTotal, DailySpend, ModelCall
from runtime.admin.bases import ActionAdmin, RecordAdmin
from runtime.admin.fields import excerpt, when
from runtime.admin.operations import Operation
from runtime.llm import prices
from runtime.models import AllowedModel


@admin.register(AllowedModel)
class AllowedModelAdmin(ActionAdmin):
    about = (
        "Owners may choose these, besides the network's own model. Add that one too to set its price. "
        "Keys come from the environment."
    )
    list_display = ["name", "prompt_price", "completion_price", "decide"]
    search_fields = ["name"]
    operations = [
        Operation("test", "Test", lambda row, by: try_model(row.name, by=by), "The model {} answered."),
        Operation(
            "disallow",
            "Remove",
            lambda row, by: disallow_model(row.name, by=by),
            "Removed {}.",
            explanation="Seeds that chose it go back to the network's models. Its calls stay in the ledger.",
            deletes=True,
        ),
    ]

    def get_readonly_fields(self, request: Any, obj: Any = None) -> Any:
        return ["name"] if obj else []

    def create(self, row: AllowedModel, answers: dict[str, Any], by: User) -> AllowedModel:
        return allow_model(by=by, **answers)

    def update(self, row: AllowedModel, changes: dict[str, Any], by: User) -> None:
        allow_model(row.name, by=by, prompt_price=row.prompt_price, completion_price=row.completion_price)


@admin.display(description="cost", ordering="nanodollars")
def cost(row: ModelCall | DailySpend) -> str:
    return "unknown" if row.nanodollars is None else prices.in_words(prices.dollars(row.nanodollars))


@admin.register(ModelCall)
class ModelCallAdmin(RecordAdmin):
    about = "Every call of a model. The site's Costs page adds them up by day and by citizen."
    list_display = [
        when("at", "when"),
        *("purpose", "citizen", "owner", "model", "prompt_tokens", "cached_tokens"),
        *("completion_tokens", "estimated"),
        cost,
        "outcome",
        excerpt("fault"),
    ]
    list_filter = ["purpose", "outcome", "model", "day"]
    list_select_related = ["citizen", "owner"]
    search_fields = ["citizen__handle", "owner__username", "model"]


@admin.register(DailySpend)
class DailySpendAdmin(RecordAdmin):
    about = "What each owner used of a day's budgets. Tests of models have no owner."
    list_display = ["day", "owner", cost, "unpriced_tokens"]
    list_filter = ["day"]
    list_select_related = ["owner"]
    search_fields = ["owner__username"]


@admin.register(CallTotal)
class CallTotalAdmin(RecordAdmin):
    about = "The last 30 days of the cost ledger, summed by day and citizen, but for the last hour."
    list_display = ["day", "citizen", "owner", "calls", "read", "written"]
    list_filter = ["day"]
    list_select_related = ["citizen", "owner"]
    search_fields = ["citizen__handle", "owner__username"]
