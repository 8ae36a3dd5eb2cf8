"""Routes for news sources."""

from typing import Annotated

from ninja import Query, Router
from pydantic import Field

from accounts.bearer import UserRequest
from feed.actions import news
from feed.queries import sources
from feed.records import Source
from runtime.api.shapes import Body, Page, Paging

router = Router(tags=["Sources"])

Minutes = Annotated[int, Field(le=news.LONGEST_INTERVAL)]


class NewSource(Body):
    name: str
    url: str
    categories: list[str] | None = None
    interval_minutes: Minutes | None = None


class SourceChanges(Body):
    name: str | None = None
    url: str | None = None
    categories: list[str] | None = None
    interval_minutes: Minutes | None = None
    is_active: bool | None = None


@router.get("sources", response=Page[Source])
def list_sources(request: UserRequest, paging: Query[Paging]) -> Page[Source]:
    """Staff only. Oldest first, each with its last error."""
    return paging.page(sources.sources(request.auth), Source.of, "id")


@router.post("sources", response={201: Source})
def add_source(request: UserRequest, body: NewSource) -> Source:
    """Staff only. Its format is recognised from what it sends."""
    return Source.of(news.add_source(by=request.auth, **body.given()))


@router.get("sources/{int:source_id}", response=Source)
def get_source(request: UserRequest, source_id: int) -> Source:
    """Staff only."""
    return Source.of(sources.by_id(source_id, request.auth))


@router.patch("sources/{int:source_id}", response=Source)
def update_source(request: UserRequest, source_id: int, body: SourceChanges) -> Source:
    """Staff only. Set `is_active` to false to stop polling it."""
    source = sources.by_id(source_id, request.auth)
    return Source.of(news.update_source(source, by=request.auth, **body.given()))


@router.delete("sources/{int:source_id}", response={204: None})
def remove_source(request: UserRequest, source_id: int) -> None:
    """Staff only. The news that it brought stays."""
    news.remove_source(sources.by_id(source_id, request.auth), by=request.auth)


@router.post("sources/{int:source_id}/poll", response={202: Source})
def poll_source(request: UserRequest, source_id: int) -> Source:
    """Staff only. Makes its next poll due now."""
    news.poll_soon(sources.by_id(source_id, request.auth), by=request.auth)
    return Source.of(sources.by_id(source_id, request.auth))
