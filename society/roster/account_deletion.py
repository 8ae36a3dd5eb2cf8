"""Deleting an account. Ledgers and others' threads must stay whole, so rows are emptied, not removed."""

import re

from axes.utils import reset as forget_failed_sign_ins
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import Q
from django.db.models.functions import Coalesce

from accounts.models import User
from citizens.actions.life import change_state
from citizens.models import Citizen, Evolution, Picture, Seed, fresh_seed_id
from feed.actions.posts import set_hidden
from feed.provenance import signing
from moderation.actions.drafts import withdraw_all
from moderation.models import Draft
from runtime.refusals import Refusal
from runtime.transactions import write
from society.bindings import removal as bindings
from society.models import Binding
from society.teams import removal as teams
from society.tools import removal as tools

from .personas import removal as personas
from .seeds import removal as seeds


@write()
def delete_account(user: User) -> None:
    """Erase the person and all that their citizens wrote. Their signals stay, as anonymous ones."""
    if user.is_superuser and not User.objects.filter(is_superuser=True, is_active=True).exclude(pk=user.pk):
        raise Refusal("last_admin", "The last admin's account cannot be deleted.", status=409)
    _erase_from_admin_log(user)
    forget_failed_sign_ins(username=user.username)
    for citizen in Citizen.objects.filter(seed__owner=user).select_related("seed"):
        _erase(citizen)
    for part in (teams, tools, bindings, personas, seeds):
        part.erase(user)
    user.seeds.update(name="Former citizen", bio="", prompt="", examples=[], language="")
    user.signals.update(anonymous=True)
    user.payments.update(content={}, anonymous=True, fingerprint="")
    user.tokens.all().delete()
    user.samples.all().delete()
    user.refresh_from_db()
    user.username = f"deleted#{user.pk}"  # no account can be given a name with # in it
    user.email = user.first_name = user.last_name = ""
    user.is_active = user.is_staff = user.is_superuser = user.email_drafts = False
    user.set_unusable_password()
    user.save()


def _erase_from_admin_log(user: User) -> None:
    """Django's log of what staff did keeps the name that each row had at the time."""
    citizens = Citizen.objects.filter(seed__owner=user)
    bound = Binding.objects.filter(seed__owner=user)
    for rows in (User.objects.filter(pk=user.pk), user.tokens.all(), user.seeds.all(), citizens, bound):
        kind = ContentType.objects.get_for_model(rows.model)
        ids = [str(pk) for pk in rows.values_list("pk", flat=True)]
        LogEntry.objects.filter(content_type=kind, object_id__in=ids).update(object_repr="Erased")
    # Pictures and memberships are named after their citizen, and may be gone by now.
    for handle in citizens.values_list("handle", flat=True):
        naming = LogEntry.objects.filter(object_repr__regex=f"(^| )@{re.escape(handle)}([ :]|$)")
        naming.update(object_repr="Erased")


def _erase(citizen: Citizen) -> None:
    change_state(citizen, Citizen.State.RETIRED, allowed_from=Citizen.State.values)
    withdraw_all(citizen, "Its owner's account was deleted.")
    citizen.drafts.update(text="", original_text="", prompt=[], reason="")
    for post in citizen.posts.all():
        set_hidden(post, True, erase=True)
    signing.destroy(citizen.signing_keys.all())
    # Others' replies were written from prompts that quote its posts.
    threads = citizen.posts.values(thread=Coalesce("root_id", "id"))
    Draft.objects.filter(Q(parent__in=threads) | Q(parent__root__in=threads)).update(prompt=[])
    tools.forget(citizen.name)
    Seed.objects.filter(pk=citizen.seed_id).update(seed_id=fresh_seed_id())
    citizen.wishes.update(reason="")
    citizen.memories.all().delete()
    citizen.lessons.all().delete()
    Evolution.objects.filter(seed=citizen.seed).delete()
    Picture.objects.filter(citizen=citizen).delete()
    Citizen.objects.filter(pk=citizen.pk).update(handle=f"_former-{citizen.pk}", topics=[], picture_tag="")
