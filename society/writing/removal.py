"""What account deletion removes from stored prompts."""

import json
from collections.abc import Iterator

from django.db.models import Q, QuerySet

from accounts.models import User
from moderation import packing
from moderation.models import Draft, PromptStem
from runtime import clock
from runtime.models import Job
from society.tools.quotations import Quotations

from .newsroom import write_draft

BATCH = 500


def without(quotations: Quotations, drafts: QuerySet[Draft]) -> Iterator[Draft]:
    """Those whose prompts hold any of the quotations, with these taken out. Nothing is saved."""
    if quotations.since is None:
        return
    for draft in _read(drafts.filter(created_at__gte=quotations.since)):
        if (kept := _unquoted(quotations, prompt := draft.prompt)) != prompt:
            draft.prompt = kept
            yield draft


def erase(user: User, quotations: Quotations, suspects: QuerySet[Draft]) -> None:
    """The user's prompts, and those to answer their words, go whole. Others lose quotations."""
    signals = user.signals.values("pk")
    whole = Draft.objects.filter(
        Q(citizen__seed__owner=user)
        | Q(parent__author__seed__owner=user)
        | Q(debate__opened_by=user)
        | Q(stimulus__in=signals)
        | Q(parent__stimulus__in=signals)
        | Q(parent__root__stimulus__in=signals)
    )
    for draft in _read(whole):
        draft.prompt = []
        _store(draft, None)
    for draft in without(quotations, suspects):
        _store(draft, draft.stem)
    PromptStem.objects.exclude(pk__in=Draft.objects.exclude(stem=None).values("stem")).delete()
    for stem in PromptStem.objects.all():
        _clear_stem(stem, quotations)
    # A draft that is being written was briefed before this, so its job starts again.
    write_draft.unfinished().update(state=Job.State.QUEUED, due_at=clock.now())


def _clear_stem(stem: PromptStem, quotations: Quotations) -> None:
    """An owner's edit is shown as an example, with the post that it answered."""
    messages = json.loads(stem.text)
    if (kept := _unquoted(quotations, messages)) != messages:
        clean = PromptStem.objects.create(citizen_id=stem.citizen_id, text=packing.stem_of([*kept, {}]))
        for draft in _read(Draft.objects.filter(citizen_id=stem.citizen_id, stem=stem)):
            _store(draft, clean)
        stem.delete()


def _unquoted(quotations: Quotations, prompt: packing.Prompt) -> packing.Prompt:
    return [{**each, "content": quotations.out_of_prompt(each["content"])} for each in prompt]


def _read(drafts: QuerySet[Draft]) -> Iterator[Draft]:
    """In whole batches, so that each may be changed meanwhile."""
    ids = list(drafts.values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        batch = Draft.objects.filter(pk__in=ids[start : start + BATCH])
        yield from batch.select_related("stem").only("packed", "stem__text")


def _store(draft: Draft, stem: PromptStem | None) -> None:
    draft.pack(stem)
    Draft.objects.filter(pk=draft.pk).update(packed=draft.packed, stem=stem)
