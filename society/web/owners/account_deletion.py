"""The page that deletes an account."""

from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from accounts.access import signed_in
from accounts.forms import ConfirmPasswordForm
from runtime.pages import posted, refusals_on, with_refusal
from society.roster import account_deletion


@login_required
@sensitive_post_parameters()
def delete_account(request: HttpRequest) -> HttpResponse:
    user = signed_in(request.user)
    form = ConfirmPasswordForm(user, posted(request))
    if form.is_valid():
        with refusals_on(form):
            account_deletion.delete_account(user)
            logout(request)
            messages.success(request, "Your account is deleted.")
            return redirect("world")
    return with_refusal(render(request, "accounts/delete.html", {"form": form}), form)
