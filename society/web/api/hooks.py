"""`/hooks/<binding>`: where another platform sends what a person said to a seed."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_POST
from pydantic import ValidationError

from runtime.api import errors
from runtime.api.shapes import Body
from society.bindings import listening
from society.bindings.records import ChatTurn

from .gate import require_small


class Heard(Body):
    sender: str
    text: str


@errors.json_only
@require_POST
def message(request: HttpRequest, binding_id: int) -> HttpResponse:
    try:
        require_small(request)
        binding, key = listening.signed_for(binding_id, request.headers, request.body)
        try:
            heard = Heard.model_validate_json(request.body)
        except ValidationError as error:
            raise errors.invalid(error.errors()[0]["loc"], dict(error.errors()[0])) from None
        turn = listening.hear(binding, key, heard.sender, heard.text)
    except Exception as error:
        return errors.respond(request, error)
    return JsonResponse(ChatTurn.of(turn).model_dump(mode="json"), status=202)
