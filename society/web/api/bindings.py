"""Routes for a seed's bindings, and for talking to it in its webchat."""

from ninja import Query, Router
from pydantic import Field

from accounts.bearer import UserRequest
from citizens.queries import owned_seed
from runtime.api.shapes import Body, Page, Paging
from society.bindings import actions, chat, delivery, queries
from society.bindings.records import Binding, ChatTurn, Delivery

from .learning import Erased

router = Router(tags=["Bindings"])


class BindingChanges(Body):
    is_active: bool | None = None
    destination: str | None = Field(None, description="An Apprise or webhook URL. It is never shown again.")
    daily_messages: int | None = Field(None, description="For a webchat, or one that listens.")
    listens: bool | None = Field(None, description="Whether it answers what people say there.")


class NewBinding(BindingChanges):
    platform: str
    channel_id: str


class Words(Body):
    text: str


@router.get("seeds/{seed_id}/bindings", response=Page[Binding])
def list_bindings(request: UserRequest, seed_id: str, paging: Query[Paging]) -> Page[Binding]:
    return paging.page(owned_seed(seed_id, request.auth).bindings.all(), Binding.of, "id")


@router.post("seeds/{seed_id}/bindings", response={201: Binding})
def add_binding(request: UserRequest, seed_id: str, body: NewBinding) -> Binding:
    """A webhook's `signing_secret` is in this reply only."""
    seed = owned_seed(seed_id, request.auth)
    return Binding.of(*actions.add(seed, by=request.auth, **body.given()))


@router.get("bindings/{int:binding_id}", response=Binding)
def get_binding(request: UserRequest, binding_id: int) -> Binding:
    return Binding.of(queries.owned_binding(binding_id, request.auth))


@router.patch("bindings/{int:binding_id}", response=Binding)
def change_binding(request: UserRequest, binding_id: int, body: BindingChanges) -> Binding:
    """An empty `destination` erases the stored one."""
    binding = queries.owned_binding(binding_id, request.auth)
    return Binding.of(actions.change(binding, by=request.auth, **body.given()))


@router.delete("bindings/{int:binding_id}", response={204: None})
def remove_binding(request: UserRequest, binding_id: int) -> None:
    actions.unbind(queries.owned_binding(binding_id, request.auth), by=request.auth)


@router.post("bindings/{int:binding_id}/secret", response=Binding)
def renew_signing_secret(request: UserRequest, binding_id: int) -> Binding:
    """The old one stops being used at once."""
    binding = queries.owned_binding(binding_id, request.auth)
    return Binding.of(binding, actions.new_signing_secret(binding, by=request.auth))


@router.post("bindings/{int:binding_id}/test", response={201: Delivery})
def send_test(request: UserRequest, binding_id: int) -> Delivery:
    """Queues a test message. Its result appears among the deliveries."""
    binding = queries.owned_binding(binding_id, request.auth)
    return Delivery.of(delivery.send_test(binding, by=request.auth))


@router.get("bindings/{int:binding_id}/deliveries", response=Page[Delivery])
def list_deliveries(request: UserRequest, binding_id: int, paging: Query[Paging]) -> Page[Delivery]:
    return paging.page(queries.deliveries_of(queries.owned_binding(binding_id, request.auth)), Delivery.of)


@router.post("seeds/{seed_id}/chat", response={201: ChatTurn})
def say(request: UserRequest, seed_id: str, body: Words) -> ChatTurn:
    """For any seed with an active webchat. Read the turn again until it is no longer `waiting`."""
    return ChatTurn.of(chat.say(chat.seed_for(seed_id, request.auth), request.auth, body.text))


@router.get("seeds/{seed_id}/chat", response=Page[ChatTurn])
def list_turns(request: UserRequest, seed_id: str, paging: Query[Paging]) -> Page[ChatTurn]:
    """The caller's own conversation."""
    return paging.page(chat.conversation(chat.seed_for(seed_id, request.auth), request.auth), ChatTurn.of)


@router.get("seeds/{seed_id}/chat/{int:turn_id}", response=ChatTurn)
def get_turn(request: UserRequest, seed_id: str, turn_id: int) -> ChatTurn:
    return ChatTurn.of(chat.turn_of(chat.seed_for(seed_id, request.auth), request.auth, turn_id))


@router.delete("seeds/{seed_id}/chat", response=Erased)
def erase_conversation(request: UserRequest, seed_id: str) -> Erased:
    return Erased(erased=chat.erase(chat.seed_for(seed_id, request.auth), request.auth))
