"""The public record of what staff have done."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from moderation import queries
from runtime.paging import paginate


@require_safe
def log(request: HttpRequest) -> HttpResponse:
    page = paginate(queries.log().select_related("post"), cursor=request.GET.get("cursor"), limit=50)
    return render(request, "moderation_log.html", {"page": page})
