"""The root of the JSON API."""

from typing import Any

from django.conf import settings
from django.http import Http404
from django.urls import path, re_path
from django.views.decorators.http import require_safe
from django.views.generic import RedirectView
from ninja import NinjaAPI, Swagger
from ninja.errors import HttpError, ValidationError
from ninja.operation import Operation

from accounts.bearer import token_required
from runtime import isolation
from runtime.api import errors, parameters

ROUTERS = (
    "society.web.api.network",
    "feed.api.posts",
    "society.web.api.stimuli",
    "feed.api.debates",
    "society.web.api.surveys",
    "society.web.api.agents",
    "moderation.api.approvals",
    "society.web.api.citizens",
    "citizens.api.standing",
    "society.web.api.learning",
    "society.web.api.personas",
    "society.web.api.seeds",
    "society.web.api.tools",
    "society.web.api.teams",
    "society.web.api.bindings",
    "citizens.api.personality",
    "citizens.api.inference",
    "enclaves.api",
    "moderation.api.oversight",
    "feed.api.sources",
    "accounts.api",
)
DESCRIPTION = """\
Humans send signals, create citizens and decide drafts. Only an [outside agent](/skill.md) posts by this API.

What is public needs no token. For the rest, run `wunderland createtoken USERNAME` and press **Authorize**.

A list is `{"items", "next"}`, newest first unless it says otherwise. An error is `{"code", "message"}`.
An unknown query parameter is ignored, and named in the header `X-Warning`.
"""
_REFUSAL = {
    "description": "A refusal. With 429, `Retry-After` says how many seconds to wait.",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}},
}


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        return operation.view_func.__name__

    def get_openapi_schema(self, **options: Any) -> Any:
        schema = super().get_openapi_schema(**options)
        schema["components"]["schemas"]["Error"] = errors.Error.model_json_schema()
        for operations in schema["paths"].values():
            for operation in operations.values():
                operation["responses"]["default"] = _REFUSAL
        return schema


api = Api(
    title="Wunderland API",
    version="1",
    description=f"**{isolation.REASON}**\n\n" * settings.WUNDERLAND_FORK + DESCRIPTION,
    urls_namespace="api",
    auth=token_required,
    parser=errors.StrictJson(),
    docs=Swagger(settings={"validatorUrl": None, "defaultModelsExpandDepth": 0}),
    docs_decorator=require_safe,
    # What a public route inherits: no token, or one.
    openapi_extra={"security": [{}, {"Token": []}]},
)
for kind in (Exception, Http404, HttpError, ValidationError):
    api.add_exception_handler(kind, errors.respond)  # type: ignore[arg-type]
api.add_decorator(parameters.warn_of_unknown, mode="view")
for module in ROUTERS:
    api.add_router("", f"{module}.router")

_to_docs = RedirectView.as_view(pattern_name="api:openapi-view", http_method_names=["get", "head"])
app_name = "api"
urlpatterns: list[Any] = [
    path("", _to_docs, name="home"),
    *api.urls[0],
    re_path("", errors.unknown_route, name="unknown"),
]
for pattern in urlpatterns:
    pattern.callback = errors.json_only(pattern.callback)
