"""How refusals, forms and live events meet the pages of every app."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.db import OperationalError
from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.cache import patch_vary_headers
from django_htmx.http import HttpResponseClientRedirect

from .live.events import latest_id
from .refusals import Refusal, database_unavailable
from .validation import InvalidField

logger = logging.getLogger(__name__)

_HEADINGS = {403: "Not allowed", 404: "Not found", 429: "Not so fast"}


def posted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None


def site_url(request: HttpRequest) -> str:
    return str(settings.WUNDERLAND_URL or request.build_absolute_uri("/")[:-1])


def wants_fragment(request: HttpRequest) -> bool:
    return request.headers.get("HX-Request") == "true"


@contextmanager
def refusals_on(form: BaseForm) -> Iterator[None]:
    """Show a refusal from the enclosed action on the form, beside its field if it has one."""
    try:
        yield
    except Refusal as refusal:
        if isinstance(refusal, InvalidField) and refusal.field in form.fields:
            form.add_error(refusal.field, refusal.problem[:1].upper() + refusal.problem[1:])
        else:
            form.add_error(None, refusal.message)
        form.refusal = refusal  # type: ignore[attr-defined]


def with_refusal(response: HttpResponse, form: BaseForm) -> HttpResponse:
    """Name the code of what `refusals_on` caught, as the API would."""
    if refusal := getattr(form, "refusal", None):
        response["X-Refusal"] = refusal.code
    return response


class FormRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


class PageMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path.startswith(("/api/", "/admin/", "/healthz", "/metrics", "/mcp", "/hooks/")):
            return self.get_response(request)
        # Noted before the view reads anything, so that the page's socket misses nothing.
        try:
            request.last_event = None if wants_fragment(request) else latest_id()  # type: ignore[attr-defined]
        except OperationalError as error:
            return without_database(error)
        response = self.get_response(request)
        patch_vary_headers(response, ["HX-Request"])
        location = response.get("Location") if wants_fragment(request) else None
        if location and location.startswith(sign_in := f"{reverse(settings.LOGIN_URL)}?"):
            page = urlsplit(request.headers.get("HX-Current-URL", "")).path
            return HttpResponseClientRedirect(sign_in + urlencode({"next": page}))
        return response

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, OperationalError):
            return without_database(exception)
        return refusal_page(request, exception) if isinstance(exception, Refusal) else None


def refusal_page(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    if wants_fragment(request):
        response = HttpResponse(refusal.message, content_type="text/plain; charset=utf-8")
    else:
        heading = _HEADINGS.get(refusal.status, "That cannot be done")
        context = {"heading": heading, "message": refusal.message, "code": refusal.code}
        response = render(request, "refused.html", context)
    response.status_code, response["X-Refusal"] = refusal.status, refusal.code
    if refusal.retry_after:
        response["Retry-After"] = str(refusal.retry_after)
    return response


def without_database(error: OperationalError) -> HttpResponse:
    """In plain text, since a page's frame reads the database too."""
    logger.error("A page could not use the database", exc_info=error)
    refusal = database_unavailable()
    return HttpResponse(
        refusal.message, "text/plain", status=refusal.status, headers={"X-Refusal": refusal.code}
    )
