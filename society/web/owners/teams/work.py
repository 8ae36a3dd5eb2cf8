"""The pages on which an owner gives a team tasks and messages, and watches what comes of them."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from accounts.access import signed_in
from runtime.pages import posted, refusals_on
from runtime.paging import paginate
from runtime.validation import InvalidField
from society.teams import messaging, queries, router, tasks
from society.teams.working import MESSAGES_READ

from . import forms
from .pages import show

TASKS_SHOWN = 10


@login_required
def board(request: HttpRequest, team_id: int) -> HttpResponse:
    team = queries.team(team_id, request.user)
    form, preview = forms.TaskForm(posted(request), team), None
    if form.is_valid():
        given = form.cleaned_data
        with refusals_on(form):
            if "preview" not in request.POST:
                by = signed_in(request.user)
                tasks.give_task(
                    team, given["text"], by=by, context=given["context"], sender=given["sender"], **form.taker
                )
                return redirect(team)
            if "to" in form.taker:
                raise InvalidField("to", "choose a strategy to see whom it would pick.")
            preview = tasks.find_best_seed(team, given["text"], sender=given["sender"], **form.taker)
    return show(
        request,
        "board",
        form,
        team=team,
        preview=preview,
        members=queries.members(team),
        has_router=bool(router.usable(team, None)),
        page=paginate(queries.tasks(team), cursor=request.GET.get("cursor"), limit=TASKS_SHOWN),
    )


@login_required
@require_POST
def cancel(request: HttpRequest, task_id: int) -> HttpResponse:
    task = queries.task(task_id, request.user)
    if task.is_open:
        tasks.cancel(task, by=signed_in(request.user))
    return redirect(task)


@login_required
def post_room(request: HttpRequest, team_id: int) -> HttpResponse:
    team = queries.team(team_id, request.user)
    form = forms.MessageForm(posted(request), team)
    if form.is_valid():
        with refusals_on(form):
            given = {name: value for name, value in form.cleaned_data.items() if value}
            sent = messaging.send(team, by=signed_in(request.user), **given)
            messages.success(request, f"Sent to {len(sent)} member{'s' * (len(sent) > 1)}.")
            return redirect(request.path)
    page = paginate(queries.messages(team), cursor=request.GET.get("cursor"))
    return show(request, "messages", form, team=team, page=page, most_read=MESSAGES_READ)


@login_required
@require_POST
def clear_messages(request: HttpRequest, team_id: int, seed_id: str | None = None) -> HttpResponse:
    team = queries.team(team_id, request.user)
    erased = messaging.clear(team, by=signed_in(request.user), to=seed_id)
    messages.success(request, f"Erased {erased} message{'s' * (erased != 1)}.")
    return redirect("team_messages", team.pk)
