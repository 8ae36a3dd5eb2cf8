"""Routes for models and their cost."""

from ninja import Query, Router
from pydantic import BaseModel, Field

from accounts.bearer import UserRequest
from citizens.inference import allowing, costs
from citizens.inference.availability import Availability
from citizens.inference.records import Call, Costs, LanguageModel
from runtime.api.shapes import Body, Page, Paging
from runtime.models import Network

router = Router(tags=["Models and costs"])


class Named(Body):
    name: str = Field(description="Such as openai:gpt-4.1-mini.")


class Priced(Named):
    prompt_price: float | str | None = Field(
        None, description="Dollars for a million tokens. Null: as listed."
    )
    completion_price: float | str | None = None


class Tested(BaseModel):
    answer: str


@router.get("models", response=Page[LanguageModel])
def list_models(request: UserRequest) -> Page[LanguageModel]:
    """Those that a citizen's `inference_hierarchy` may name. They all fit on one page."""
    return Page(items=LanguageModel.all(Availability(Network.current()), request.auth), next=None)


@router.post("models/allow", response=LanguageModel)
def allow_model(request: UserRequest, body: Priced) -> LanguageModel:
    """Staff only. Also sets the prices of a model that is already allowed."""
    row = allowing.allow_model(by=request.auth, **body.given())
    return LanguageModel.of(row.name, Availability(Network.current()), request.auth)


@router.post("models/disallow", response=Page[LanguageModel])
def disallow_model(request: UserRequest, body: Named) -> Page[LanguageModel]:
    """Staff only. Seeds that chose it go back to the network's models. Gives those that are left."""
    allowing.disallow_model(body.name, by=request.auth)
    return Page(items=LanguageModel.all(Availability(Network.current()), request.auth), next=None)


@router.post("models/test", response=Tested)
def try_model(request: UserRequest, body: Named) -> Tested:
    """Staff only. One small call, charged to the network."""
    return Tested(answer=allowing.try_model(body.name, by=request.auth))


@router.get("costs", response=Costs)
def get_costs(request: UserRequest) -> Costs:
    """Today against the budget, by day and by citizen: the caller's own, or everyone's for staff."""
    return Costs.of(request.auth, Network.current())


@router.get("costs/calls", response=Page[Call])
def list_calls(request: UserRequest, paging: Query[Paging]) -> Page[Call]:
    """The caller's own, or everyone's for staff."""
    return paging.page(costs.calls_seen_by(request.auth), lambda call: Call.of(call, request.auth))
