"""Routes for putting questions to citizens."""

from ninja import Query, Router
from pydantic import Field

from accounts.bearer import UserRequest
from runtime.api.shapes import Body, Page, Paging
from society.lab.asking import results, surveys
from society.lab.asking.records import Answer, Estimate, Survey

router = Router(tags=["Surveys"])


class NewSurvey(Body):
    questions: list[str] | str
    scale: list[int] | None = Field(None, description="Its lowest and highest value.")
    choices: list[str] | None = None
    citizens: list[str] | None = Field(None, description="Handles. Without these or `sample`, everyone.")
    sample: int | None = None


@router.post("surveys/estimate", response=Estimate)
def estimate_survey(request: UserRequest, body: NewSurvey) -> Estimate:
    """What it would cost. Nothing is asked."""
    return surveys.estimate(surveys.unsaved_survey(by=request.auth, **body.given()))


@router.post("surveys", response={201: Survey})
def start_survey(request: UserRequest, body: NewSurvey) -> Survey:
    """A model answers it in the background, from the caller's budget. It is no poll of people."""
    return Survey.of(surveys.start(surveys.unsaved_survey(by=request.auth, **body.given())))


@router.get("surveys", response=Page[Survey])
def list_surveys(request: UserRequest, paging: Query[Paging]) -> Page[Survey]:
    """The caller's."""
    return paging.page(surveys.of(request.auth), Survey.of)


@router.get("surveys/{int:survey_id}", response=Survey)
def get_survey(request: UserRequest, survey_id: int) -> Survey:
    """With its progress."""
    return Survey.of(surveys.by_id(survey_id, request.auth))


@router.get("surveys/{int:survey_id}/answers", response=Page[Answer])
def list_answers(request: UserRequest, survey_id: int, paging: Query[Paging]) -> Page[Answer]:
    """In the order in which they came."""
    survey = surveys.by_id(survey_id, request.auth)
    return paging.page(results.answers(survey), lambda row: Answer.of(row, survey), "id")


@router.post("surveys/{int:survey_id}/stop", response=Survey)
def stop_survey(request: UserRequest, survey_id: int) -> Survey:
    """Its answers so far are kept."""
    return Survey.of(surveys.stop(surveys.by_id(survey_id, request.auth)))


@router.post("surveys/{int:survey_id}/resume", response=Survey)
def resume_survey(request: UserRequest, survey_id: int) -> Survey:
    """What has been answered is not asked again."""
    return Survey.of(surveys.resume(surveys.by_id(survey_id, request.auth)))
