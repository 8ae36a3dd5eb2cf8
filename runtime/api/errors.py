"""Whatever goes wrong in a request leaves as `{"code", "message"}`."""

import json
import logging
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NoReturn

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.vary import vary_on_headers
from ninja.errors import HttpError, ValidationError
from ninja.parser import Parser
from pydantic import BaseModel, Field

from runtime.refusals import Refusal, database_unavailable
from runtime.validation import InvalidField

logger = logging.getLogger(__name__)

_PROBLEMS = {
    "missing": "this is required.",
    "extra_forbidden": "there is no such field.",
    "int_parsing": "give a whole number.",
    "bool_parsing": "give true or false.",
    "model_type": "give a JSON object.",
    "model_attributes_type": "give a JSON object.",
}


class Error(BaseModel):
    code: str = Field(description="Stable, for programs.")
    message: str = Field(description="A sentence for people.")


class StrictJson(Parser):
    """Python's own parser also accepts NaN and Infinity."""

    def parse_body(self, request: HttpRequest) -> Any:
        return json.loads(request.body, parse_constant=_refuse_constant)


def _refuse_constant(name: str) -> NoReturn:
    raise json.JSONDecodeError(f"{name} is not a number", name, 0)


def respond(request: HttpRequest, error: Exception) -> HttpResponse:
    refusal = as_refusal(error)
    response = JsonResponse({"code": refusal.code, "message": refusal.message}, status=refusal.status)
    if refusal.retry_after is not None:
        response["Retry-After"] = str(refusal.retry_after)
    if refusal.status == 401:
        response["WWW-Authenticate"] = "Bearer"
    return response


def as_refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case ValidationError():
            source, *path = error.errors[0]["loc"]
            # A body's path begins with the name of the route's own argument.
            return invalid(path[1:] if source == "body" else path, error.errors[0])
        case HttpError(__cause__=json.JSONDecodeError(msg=fault)):
            return Refusal("bad_json", f"The body is not valid JSON: {fault}.")
        case HttpError(__cause__=ValueError() | RecursionError()):
            return Refusal("bad_json", "The body is not JSON that can be read: check its encoding and size.")
        case RequestDataTooBig():
            most = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
            return Refusal("body_too_large", f"A body is at most {most:,} bytes.", status=413)
        case TooManyFieldsSent():
            return Refusal("invalid", "The address has too many parameters.")
    logger.error("An API request failed", exc_info=error)
    if isinstance(error, OperationalError):
        return database_unavailable()
    return Refusal("server_error", "Something went wrong on the server; its log has the details.", status=500)


def invalid(path: Sequence[str | int], fault: dict[str, Any]) -> Refusal:
    """From one of pydantic's errors."""
    if not path:
        return Refusal("invalid", "Send a JSON object as the body.")
    words = fault["msg"].removeprefix("Input ").replace(" after validation", "")
    problem = _PROBLEMS.get(fault["type"], f"{words[0].lower()}{words[1:]}.")
    if fault["type"] == "string_type" and path[-1] == "str":
        path = path[:-1]  # pydantic names the member of a union that it tried
    return InvalidField(".".join(map(str, path))[:100], problem)


def json_only(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """django-ninja answers a wrong method in plain text, and has no hook for it."""

    @csrf_exempt
    @vary_on_headers("Authorization")
    @wraps(view)
    def answer(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response = view(request, **arguments)
        if isinstance(response, HttpResponseNotAllowed):
            allowed = ", ".join(sorted(response["Allow"].split(", ")))
            message = f"This route takes {allowed}, not {request.method}."
            response = respond(request, Refusal("method_not_allowed", message, status=405))
            response["Allow"] = allowed
        return response

    return answer


def unknown_route(request: HttpRequest) -> HttpResponse:
    hint = "none ends in a slash" if request.path.endswith("/") else "/api/v1/docs lists them"
    return respond(request, Refusal("not_found", f"There is no such route; {hint}.", status=404))
