"""The page on which an owner sees and erases what a citizen was taught and what it remembers."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from accounts.access import signed_in
from citizens import queries
from moderation import lessons
from moderation.lessons import Kind
from runtime.paging import paginate
from society.life import memory


@login_required
@require_safe
def page(request: HttpRequest, handle: str) -> HttpResponse:
    citizen = queries.by_handle(handle)
    learned = lessons.lessons_of(citizen, request.user)
    memories = memory.memories_of(citizen, request.user)
    context = {
        "citizen": citizen,
        "examples": [lesson for lesson in learned if lesson.kind == Kind.EXAMPLE],
        "guidance": [lesson for lesson in learned if lesson.kind == Kind.GUIDANCE],
        "most_examples": lessons.MOST[Kind.EXAMPLE],
        "most_guidance": lessons.MOST[Kind.GUIDANCE],
        "most_memories": memory.MOST,
        "count": memories.count(),
        "page": paginate(memories, cursor=request.GET.get("cursor")),
    }
    return render(request, "studio/memory.html", context)


@login_required
@require_POST
def remove_lesson(request: HttpRequest, handle: str, lesson_id: int) -> HttpResponse:
    citizen = queries.by_handle(handle)
    lessons.unlearn(citizen, by=signed_in(request.user), lesson_id=lesson_id)
    messages.success(request, "Removed. It is left out of the next prompt.")
    return redirect("memories", citizen.handle)


@login_required
@require_POST
def erase(request: HttpRequest, handle: str, memory_id: int | None = None) -> HttpResponse:
    """Returns to the page of memories that the query string names."""
    citizen = queries.by_handle(handle)
    erased = memory.forget(citizen, by=signed_in(request.user), memory_id=memory_id)
    messages.success(request, f"Erased {erased} {'memory' if erased == 1 else 'memories'}.")
    return redirect(reverse("memories", args=[citizen.handle], query=request.GET, fragment="memories"))
