"""Enclaves, their members and their proposals."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts.access import signed_in
from accounts.models import User
from enclaves import proposals, queries, records
from enclaves.models import Enclave, Proposal
from runtime.pages import posted, refusals_on, wants_fragment, with_refusal
from runtime.paging import paginate

from .feeds import feed_context, next_page

FACES = 12


class ProposalForm(forms.Form):
    change = forms.ChoiceField(choices=Proposal.Change.choices, widget=forms.RadioSelect, initial="add")
    rule = forms.CharField(max_length=200, help_text="To remove a rule, type it as it stands.")


def directory(request: HttpRequest) -> HttpResponse:
    enclaves, tags = queries.enclaves(), request.GET.get("tag", "").strip()[:200]
    if tags:
        enclaves = enclaves.filter(pk__in=[enclave.pk for enclave in queries.matching_tags(tags.split(","))])
    page = paginate(enclaves, "id", cursor=request.GET.get("cursor"), limit=60)
    return render(request, "enclaves/directory.html", {"page": page, "tags": tags})


def enclave(request: HttpRequest, name: str) -> HttpResponse:
    found = queries.by_name(name)
    context = feed_context(request, enclave=found)
    if more := next_page(request, context):
        return more
    members = queries.members(found)
    context |= {
        "enclave": found,
        "members": members.order_by("-xp", "id")[:FACES],
        "member_count": members.count(),
        "proposals": found.proposals.order_by("-id")[:3],
        "voters": _voters(found),
    }
    return render(request, "enclaves/enclave.html", context)


def members(request: HttpRequest, name: str) -> HttpResponse:
    found = queries.by_name(name)
    page = paginate(queries.members(found), "id", cursor=request.GET.get("cursor"), limit=60)
    template = "enclaves/member_page.html" if wants_fragment(request) else "enclaves/members.html"
    return render(request, template, {"enclave": found, "page": page})


def proposal_list(request: HttpRequest, name: str) -> HttpResponse:
    found = queries.by_name(name)
    form = ProposalForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            proposals.propose(found, by=signed_in(request.user), **form.cleaned_data)
            messages.success(request, "Your proposal is open for 24 hours.")
            return redirect(request.path)
    context = {
        "enclave": found,
        "form": form,
        "page": paginate(found.proposals.all(), cursor=request.GET.get("cursor")),
        "voters": _voters(found),
        "may_propose": isinstance(request.user, User) and proposals.may_propose(request.user, found),
    }
    return with_refusal(render(request, "enclaves/proposals.html", context), form)


def _voters(enclave: Enclave) -> int:
    return records.Enclave.of(queries.counted([enclave]).get()).voter_count
