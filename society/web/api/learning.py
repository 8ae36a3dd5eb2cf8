"""Routes for what a citizen remembers, was taught, has become and thinks of others."""

from ninja import Query, Router
from pydantic import BaseModel

from accounts.bearer import PublicRequest, UserRequest, public
from citizens import circles, queries
from citizens.actions.evolution import reset_traits
from citizens.records import Evolution, Relation
from moderation import lessons
from moderation.records import Lesson
from runtime.api.shapes import Page, Paging
from society.life import memory
from society.life.records import Memory

router = Router(tags=["Memory and evolution"])


class Erased(BaseModel):
    erased: int


@router.get("citizens/{handle}/evolution", response=Evolution, auth=public)
def get_evolution(request: PublicRequest, handle: str) -> Evolution:
    """Its baseline, and how far each trait has drifted from it. The switch is the citizen's `evolves`."""
    return Evolution.of(queries.by_handle(handle))


@router.post("citizens/{handle}/evolution/reset", response=Evolution)
def reset_evolution(request: UserRequest, handle: str) -> Evolution:
    """For its owner and staff. Its traits return to their baseline."""
    citizen = queries.by_handle(handle)
    reset_traits(citizen, by=request.auth)
    return Evolution.of(citizen)


@router.get("citizens/{handle}/relations", response=Page[Relation], auth=public)
def list_relations(request: PublicRequest, handle: str) -> Page[Relation]:
    """Its friends, rivals and acquaintances, the best known first. They all fit on one page."""
    return Page(items=[Relation.of(each) for each in circles.relations(queries.by_handle(handle))], next=None)


@router.get("citizens/{handle}/lessons", response=Page[Lesson])
def list_lessons(request: UserRequest, handle: str) -> Page[Lesson]:
    """For its owner and staff: the edits and reasons that go into its prompts. They all fit on one page."""
    held = lessons.lessons_of(queries.by_handle(handle), request.auth)
    return Page(items=[Lesson.of(lesson) for lesson in held], next=None)


@router.delete("citizens/{handle}/lessons", response=Erased)
def remove_lessons(request: UserRequest, handle: str) -> Erased:
    """For its owner and staff. The drafts and posts stay."""
    return Erased(erased=lessons.unlearn(queries.by_handle(handle), by=request.auth))


@router.delete("citizens/{handle}/lessons/{int:lesson_id}", response=Erased)
def remove_lesson(request: UserRequest, handle: str, lesson_id: int) -> Erased:
    """For its owner and staff."""
    return Erased(erased=lessons.unlearn(queries.by_handle(handle), by=request.auth, lesson_id=lesson_id))


@router.get("citizens/{handle}/memories", response=Page[Memory])
def list_memories(request: UserRequest, handle: str, paging: Query[Paging]) -> Page[Memory]:
    """For its owner and staff."""
    return paging.page(memory.memories_of(queries.by_handle(handle), request.auth), Memory.of)


@router.delete("citizens/{handle}/memories", response=Erased)
def erase_memories(request: UserRequest, handle: str) -> Erased:
    """For its owner and staff. The posts stay."""
    return Erased(erased=memory.forget(queries.by_handle(handle), by=request.auth))


@router.delete("citizens/{handle}/memories/{int:memory_id}", response=Erased)
def erase_memory(request: UserRequest, handle: str, memory_id: int) -> Erased:
    """For its owner and staff."""
    return Erased(erased=memory.forget(queries.by_handle(handle), by=request.auth, memory_id=memory_id))
