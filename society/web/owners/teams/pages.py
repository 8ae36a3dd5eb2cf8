"""The pages on which an owner makes teams and decides who is in them."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from accounts.access import signed_in
from citizens import queries as seed_queries
from runtime.edits import saves_alone
from runtime.pages import posted, refusals_on, with_refusal
from society.teams import membership, queries

from . import forms


def show(request: HttpRequest, name: str, form: Form, **context: Any) -> HttpResponse:
    return with_refusal(render(request, f"teams/{name}.html", {"form": form, "tab": name, **context}), form)


@login_required
def directory(request: HttpRequest) -> HttpResponse:
    user, form = signed_in(request.user), forms.NewTeamForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            return redirect("team_members", membership.create_team(user, **form.cleaned_data).pk)
    return show(request, "directory", form, teams=queries.teams_of(user).order_by("id"))


@login_required
@saves_alone
def settings(request: HttpRequest, team_id: int) -> HttpResponse:
    team = queries.team(team_id, request.user)
    form = forms.SettingsForm(
        posted(request), initial={name: getattr(team, name) for name in membership.SETTINGS}
    )
    if form.is_valid():
        with refusals_on(form):
            membership.update_team(team, by=signed_in(request.user), **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect(request.path)
    return show(request, "settings", form, team=team)


@login_required
@require_POST
def delete(request: HttpRequest, team_id: int) -> HttpResponse:
    team = queries.team(team_id, request.user)
    membership.delete_team(team, by=signed_in(request.user))
    messages.success(request, f"Deleted {team.name}. Its seeds are unchanged.")
    return redirect("teams")


@login_required
def members(request: HttpRequest, team_id: int) -> HttpResponse:
    team = queries.team(team_id, request.user)
    outsiders = list(
        team.owner.seeds.exclude(team_places__team=team).only("owner", "seed_id", "name").order_by("name")
    )
    form = forms.JoinForm(posted(request), outsiders)
    if form.is_valid():
        with refusals_on(form):
            seed = seed_queries.owned_seed(form.cleaned_data.pop("seed"), request.user)
            membership.add_member(team, seed, by=signed_in(request.user), **form.cleaned_data)
            messages.success(request, f"{seed.name} joined the team.")
            return redirect(request.path)
    return show(request, "members", form, team=team, members=queries.members(team), can_add=bool(outsiders))


@login_required
@saves_alone
def member(request: HttpRequest, team_id: int, seed_id: str) -> HttpResponse:
    team = queries.team(team_id, request.user)
    found = queries.member(team, seed_id)
    initial = {name: getattr(found, name) for name in forms.MemberForm.base_fields}
    form = forms.MemberForm(posted(request), initial=initial)
    if form.is_valid():
        with refusals_on(form):
            membership.update_member(found, by=signed_in(request.user), **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("team_members", team.pk)
    return show(request, "member", form, team=team, member=found)


@login_required
@require_POST
def remove_member(request: HttpRequest, team_id: int, seed_id: str) -> HttpResponse:
    team = queries.team(team_id, request.user)
    found = queries.member(team, seed_id)
    membership.remove_member(found, by=signed_in(request.user))
    messages.success(request, f"{found.seed.name} left the team.")
    return redirect("team_members", team.pk)
