"""Deleting an account. Ledgers and others' threads must stay whole, so rows are emptied, not removed."""

import re

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import CharField, Max, Q, QuerySet
from django.db.models.functions import Cast

from accounts import removal as accounts
from accounts.models import ApiToken, User
from citizens.actions.life import change_state
from citizens.models import Citizen, Evolution, ModelCall, Picture, Seed, Topic, fresh_seed_id
from feed import search
from feed.actions.posts import set_hidden
from feed.models import Post, Stimulus
from feed.provenance import signing
from moderation.actions.drafts import withdraw_all
from moderation.models import Draft, ModerationEntry, Report
from runtime import scrubbing
from runtime.refusals import Refusal
from runtime.transactions import write
from society.bindings import removal as bindings
from society.life import removal as signals
from society.models import Agent, Binding, DraftKey, Study, Team
from society.teams import removal as teams
from society.tools import removal as tools
from society.tools.quotations import Quotations
from society.writing import removal as prompts

from .personas import removal as personas
from .seeds import removal as seeds


def delete_account(user: User) -> None:
    """Erase the person, what they and their citizens wrote, and the copies of it in others' records."""
    _require_another_admin(user)
    # Reading every prompt is slow, so it is done before other writers are kept waiting.
    read_up_to = Draft.objects.aggregate(id=Max("id", default=0))["id"]
    quoting = [draft.pk for draft in prompts.without(_quotations(user), Draft.objects.all())]
    _erase(user, Draft.objects.filter(Q(pk__in=quoting) | Q(pk__gt=read_up_to)))


def _require_another_admin(user: User) -> None:
    if user.is_superuser and not User.objects.filter(is_superuser=True, is_active=True).exclude(pk=user.pk):
        raise Refusal("last_admin", "The last admin's account cannot be deleted.", status=409)


def _quotations(user: User) -> Quotations:
    posts = Post.objects.filter(author__seed__owner=user, private=False).select_related("author__seed")
    return Quotations(posts.iterator(), Stimulus.objects.filter(signal__sender=user))


@write()
def _erase(user: User, quoting: QuerySet[Draft]) -> None:
    _require_another_admin(user)
    quotations = _quotations(user)
    prompts.erase(user, quotations, quoting)
    tools.erase(user, quotations)
    _erase_from_admin_log(user)
    for citizen in Citizen.objects.filter(seed__owner=user).select_related("seed"):
        _erase_citizen(citizen)
    for part in (signals, teams, bindings, personas, seeds, accounts):
        part.erase(user)
    user.reports.update(reason="Erased with its reporter's account.")
    user.samples.all().delete()
    user.surveys.all().delete()
    _erase_studies(user)
    ModelCall.objects.filter(owner=user).exclude(fault="").update(fault="")
    _forget_unused_topics()
    search.purge()
    scrubbing.schedule()


def _erase_from_admin_log(user: User) -> None:
    """Django's log of what staff did keeps the name that each row had at the time."""
    owners = {
        User: "pk",
        ApiToken: "user",
        Seed: "owner",
        Team: "owner",
        Citizen: "seed__owner",
        Binding: "seed__owner",
        Stimulus: "signal__sender",
    }
    for model, owner in owners.items():
        # Chosen by whose it is not, since a row that is gone may have been the user's too.
        others = model._default_manager.exclude(**{owner: user.pk}).values(key=Cast("pk", CharField()))
        entries = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(model))
        entries.exclude(object_id__in=others).update(object_repr="Erased")
    # Pictures and memberships are named after their citizen's handle, which is its alone.
    for handle in Citizen.objects.filter(seed__owner=user).values_list("handle", flat=True):
        naming = LogEntry.objects.filter(object_repr__regex=f"(^| )@{re.escape(handle)}([ :]|$)")
        naming.update(object_repr="Erased")


def _erase_citizen(citizen: Citizen) -> None:
    change_state(citizen, Citizen.State.RETIRED, allowed_from=Citizen.State.values)
    withdraw_all(citizen, "Its owner's account was deleted.")
    citizen.drafts.update(text="", original_text="", reason="", flags=[])
    for post in citizen.posts.all():
        set_hidden(post, True, erase=True)
    signing.destroy(citizen.signing_keys.all())
    Report.objects.filter(post__author=citizen).update(reason="Erased with the post.")
    ModerationEntry.objects.filter(citizen=citizen).update(reason="")
    Seed.objects.filter(pk=citizen.seed_id).update(seed_id=fresh_seed_id())
    citizen.wishes.update(reason="")
    opinions = citizen.stances, citizen.stance_changes, citizen.following, citizen.followers, citizen.answers
    Agent.objects.filter(citizen=citizen).delete()
    DraftKey.objects.filter(draft__citizen=citizen).delete()
    for rows in (citizen.inbox, citizen.memories, citizen.lessons, citizen.mood_changes, *opinions):
        rows.all().delete()
    Evolution.objects.filter(seed=citizen.seed).delete()
    Picture.objects.filter(citizen=citizen).delete()
    Citizen.objects.filter(pk=citizen.pk).update(handle=f"_former-{citizen.pk}", topics=[], picture_tag="")


def _erase_studies(user: User) -> None:
    """The user's own, and reactions that quote the user's citizens."""
    theirs = set(Citizen.objects.filter(seed__owner=user).values_list("pk", flat=True))
    for study in Study.objects.filter(kind=Study.Kind.REACTION):
        texts = study.results.get("texts", ())
        if any(each["citizen"] in theirs for text in texts for each in (*text["reactions"], *text["later"])):
            study.delete()
    user.studies.all().delete()


def _forget_unused_topics() -> None:
    used = {topic for topics in Citizen.objects.values_list("topics", flat=True) for topic in topics}
    Topic.objects.filter(name__in=set(Topic.objects.values_list("name", flat=True)) - used).delete()
