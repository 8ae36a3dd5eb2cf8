"""Uploading a persona file, its preview, and downloading a seed."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from accounts.access import signed_in
from citizens import queries
from citizens.personas.persona import FORMAT_NAMES
from citizens.personas.refusals import MAX_MEGABYTES, MAX_PERSONAS
from citizens.personas.scales import SCALES
from runtime.pages import posted, refusals_on, with_refusal
from society.roster.personas import uploads
from society.roster.personas.exporting import export_seed
from society.roster.personas.importing import import_personas, read_stream
from society.roster.personas.records import ImportedPersona, PersonaImport

SHOWN = 100


class FileForm(forms.Form):
    file = forms.FileField(
        label="Persona file",
        allow_empty_file=True,
        help_text=f"JSON, a table, PNG or .charx: up to {MAX_PERSONAS:,} personas in {MAX_MEGABYTES} MB.",
        error_messages={"required": "Choose a file."},
    )


class ChoicesForm(forms.Form):
    make = forms.ChoiceField(
        label="Import as",
        required=False,
        choices=[
            ("", "Citizens, with approval"),
            ("free", "Citizens that publish freely"),
            ("seeds", "Seeds only"),
        ],
    )
    scale = forms.ChoiceField(
        label="Scale of its traits",
        required=False,
        choices=[("", "Work it out"), *((scale, scale.replace("-", " to ")) for scale in SCALES)],
    )
    namesakes = forms.BooleanField(
        label="Import a namesake as a second seed",
        required=False,
        help_text="You have a different seed of the same name. Tick this, and update the preview.",
    )


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def choose(request: HttpRequest) -> HttpResponse:
    form = FileForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusals_on(form):
            upload = uploads.admit(signed_in(request.user), form.cleaned_data["file"].name)
            uploads.hold(upload, read_stream(form.cleaned_data["file"]))
            return redirect(upload)
    return with_refusal(render(request, "personas/choose.html", {"form": form}), form)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def preview(request: HttpRequest, upload_id: int) -> HttpResponse:
    owner, dry_run = signed_in(request.user), request.method != "POST" or "again" in request.POST
    upload = uploads.own(upload_id, owner)
    if (file := uploads.held(upload)) is None:
        messages.info(request, "That preview is closed: its file was imported, discarded or left too long.")
        return redirect("seed_import")
    form, outcome = ChoicesForm(request.POST), None
    if form.is_valid():
        make = form.cleaned_data["make"]
        with refusals_on(form):
            outcome = import_personas(
                file,
                owner,
                scale=form.cleaned_data["scale"],
                citizens=make != "seeds",
                require_approval=make != "free",
                namesakes=form.cleaned_data["namesakes"],
                dry_run=dry_run,
            )
    if outcome and not dry_run:
        uploads.close(upload)
        return _finish(request, outcome)
    context = {
        "upload": upload,
        "form": form,
        "format": FORMAT_NAMES[file.format],
        "count": len(file.personas),
        "has_scores": any(persona.scores for persona in file.personas),
        "outcome": outcome,
        "has_namesakes": any(each.differs for each in outcome.personas)
        if outcome
        else form["namesakes"].value(),
        "shown": outcome and _cards(outcome.personas),
        "estimated": outcome and sum(bool(persona.estimated) for persona in outcome.personas),
    }
    return with_refusal(render(request, "personas/preview.html", context), form)


def _cards(personas: list[ImportedPersona]) -> list[tuple[ImportedPersona, list[tuple[str, float, bool]]]]:
    """Of a long file, those with notes come first, so that no warning is out of sight."""
    if len(personas) > SHOWN:
        personas = sorted(personas, key=lambda persona: not persona.notes)[:SHOWN]
    return [
        (each, [(t.replace("_", "-").capitalize(), v, t in each.estimated) for t, v in each.traits.items()])
        for each in personas
    ]


def _finish(request: HttpRequest, outcome: PersonaImport) -> HttpResponse:
    new = [persona for persona in outcome.personas if persona.is_new]
    known = f" {outcome.existing:,} that you already had stayed unchanged." if outcome.existing else ""
    messages.success(request, f"Imported {len(new):,} persona{pluralize(len(new))}.{known}")
    if len(new) == 1:
        return redirect("citizen", new[0].handle) if new[0].handle else redirect("seed", new[0].seed_id)
    return redirect("dashboard" if new and all(persona.handle for persona in new) else "seeds")


@login_required
@require_POST
def discard(request: HttpRequest, upload_id: int) -> HttpResponse:
    uploads.close(uploads.own(upload_id, signed_in(request.user)))
    return redirect("seed_import")


@login_required
@require_safe
@never_cache
def export(request: HttpRequest, seed_id: str) -> HttpResponse:
    seed = queries.owned_seed(seed_id, request.user)
    response = JsonResponse(export_seed(seed), json_dumps_params={"indent": 2, "ensure_ascii": False})
    response["Content-Disposition"] = content_disposition_header(True, f"{seed.seed_id}.config.json") or ""
    return response
