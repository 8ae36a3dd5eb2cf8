"""A query parameter that a route does not take is ignored, and named in the header `X-Warning`."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import Any
from urllib.parse import quote

from django.http import HttpRequest, HttpResponse

MOST_NAMED = 5
LONGEST_NAME = 40


def warn_of_unknown(run: Any) -> Any:
    """For django-ninja's `add_decorator` in its `view` mode, which passes each operation's `run` method."""
    queries = [model for model in run.__self__.models if model.__ninja_param_source__ == "query"]
    known = [name for model in queries for name in model.__ninja_flatten_map__]

    def answer(request: HttpRequest, **arguments: Any) -> HttpResponse:
        response: HttpResponse = run(request, **arguments)
        if response.status_code < 400 and (unknown := [name for name in request.GET if name not in known]):
            response["X-Warning"] = " ".join(_warning(name, known) for name in unknown[:MOST_NAMED])
        return response

    return answer


def _warning(name: str, known: Collection[str]) -> str:
    name = name[:LONGEST_NAME]
    guesses = [f' Did you mean "{each}"?' for each in get_close_matches(name.lower(), known, n=1)]
    return f'The unknown parameter "{quote(name, errors="replace")}" was ignored.{"".join(guesses)}'
