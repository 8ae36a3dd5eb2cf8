"""An owner's seeds: the list, the designer, and each seed's overview."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.access import signed_in
from citizens import queries
from citizens.actions.seeds import create_seed, delete_seed, update_seed
from citizens.models import Seed
from citizens.personality import Traits
from runtime.edits import saves_alone
from runtime.models import Network
from runtime.pages import posted, refusals_on, with_refusal
from runtime.paging import paginate
from society.roster.registration import register_citizen
from society.roster.seeds import records
from society.web.owners.citizens.forms import with_shortcuts
from society.web.owners.citizens.pages import is_saving, respond, say_welcome
from society.web.visitors.charts import TRAIT_LABELS, radar

from .forms import RegistrationForm, SeedForm, SwitchesForm, UnfinishedSeedForm


@login_required
def directory(request: HttpRequest) -> HttpResponse:
    page = paginate(queries.seeds_of(signed_in(request.user)), cursor=request.GET.get("cursor"), limit=60)
    return render(request, "seeds/directory.html", {"page": page})


@login_required
def new(request: HttpRequest) -> HttpResponse:
    owner, form = signed_in(request.user), _form(request)
    if is_saving(request) and form.is_valid():
        made_up = form.seed_id(owner.pk)
        with refusals_on(form):
            sent_before = owner.seeds.filter(seed_id=made_up).first()
            seed_id = form.cleaned_data["seed_id"] or made_up
            return redirect(sent_before or create_seed(owner, seed_id=seed_id, **form.details()))
    return respond(request, "seeds/design.html", form, {"seed_only": True})


@never_cache
@login_required
@saves_alone
def edit(request: HttpRequest, seed_id: str) -> HttpResponse:
    seed = queries.owned_seed(seed_id, request.user)
    if hasattr(seed, "citizen"):
        return redirect("citizen_edit", seed.citizen.handle)
    form = _form(request, seed)
    if is_saving(request) and form.is_valid():
        with refusals_on(form):
            update_seed(seed, by=signed_in(request.user), **form.details())
            messages.success(request, f"Saved your changes to {seed.name}.")
            return redirect(seed)
    return respond(request, "seeds/design.html", form, {"seed_only": True, "seed": seed})


def _form(request: HttpRequest, seed: Seed | None = None) -> SeedForm:
    if request.method != "POST":
        return SeedForm(None, Network.current(), seed)
    kind = SeedForm if is_saving(request) else UnfinishedSeedForm
    return kind(with_shortcuts(request.POST), Network.current(), seed)


@never_cache
@login_required
@saves_alone
def overview(request: HttpRequest, seed_id: str) -> HttpResponse:
    seed = queries.owned_seed(seed_id, request.user)
    switches = SwitchesForm(posted(request), seed, Network.current())
    if switches.is_valid():
        update_seed(seed, by=signed_in(request.user), **switches.changes())
        messages.success(request, "Saved.")
        return redirect(seed)
    return _overview(request, seed, RegistrationForm.of(seed))


@login_required
@require_POST
def register(request: HttpRequest, seed_id: str) -> HttpResponse:
    seed, form = queries.owned_seed(seed_id, request.user), RegistrationForm(request.POST)
    if hasattr(seed, "citizen"):  # the form was sent twice
        return redirect(seed)
    if form.is_valid():
        with refusals_on(form):
            say_welcome(request, register_citizen(seed, **form.cleaned_data), Network.current())
            return redirect("dashboard")
    # A refusal undid the citizen's row, but the seed still holds the object.
    return with_refusal(_overview(request, queries.owned_seed(seed_id, request.user), form), form)


@login_required
@require_POST
def delete(request: HttpRequest, seed_id: str) -> HttpResponse:
    seed = queries.owned_seed(seed_id, request.user)
    delete_seed(seed, by=signed_in(request.user))
    messages.success(request, f"Deleted {seed.name}.")
    return redirect("seeds")


def _overview(request: HttpRequest, seed: Seed, registration: RegistrationForm) -> HttpResponse:
    network = Network.current()
    shown = records.Seed.of(seed, network)
    versions = paginate(seed.old_versions.all(), cursor=request.GET.get("cursor"))
    context = {
        "seed": seed,
        "shown": shown,
        "radar": radar(seed.traits),
        "derived": [(name.removesuffix("_level").replace("_", " "), v) for name, v in shown.derived.items()],
        "labels": TRAIT_LABELS,
        "versions": [(row, Traits(**row.traits)) for row in versions.items],
        "older": versions.next,
        "switches": SwitchesForm(None, seed, network),
        "registration": registration,
    }
    return render(request, "seeds/overview.html", context)
