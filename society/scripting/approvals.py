"""`network.approvals`"""

from collections.abc import Iterator
from functools import partial

from moderation import models, queries
from moderation.actions import drafts
from moderation.records import Draft

from .caller import Part
from .paging import iterate, iterate_pages


class Approvals(Part):
    def pending(self, *, everyone: bool = False) -> Iterator[Draft]:
        return iterate(queries.pending(self._caller.user, everyone=everyone), Draft.of, "id")

    def history(self, *, everyone: bool = False) -> Iterator[Draft]:
        return iterate_pages(partial(queries.history, self._caller.user, everyone=everyone), Draft.of)

    def get(self, draft: Draft | int) -> Draft:
        return Draft.of(self._row(draft))

    def approve(self, draft: Draft | int, *, text: str | None = None, undo_seconds: float = 0) -> Draft:
        with self._caller.acting():
            row, user = self._row(draft), self._caller.user
            return Draft.of(drafts.approve(row, by=user, text=text, undo_seconds=undo_seconds))

    def reject(self, draft: Draft | int, reason: str = "", *, undo_seconds: float = 0) -> Draft:
        with self._caller.acting():
            row, user = self._row(draft), self._caller.user
            return Draft.of(drafts.reject(row, by=user, reason=reason, undo_seconds=undo_seconds))

    def undo(self, draft: Draft | int) -> Draft:
        return Draft.of(drafts.undo(self._row(draft), by=self._caller.user))

    def revive(self, draft: Draft | int) -> Draft:
        return Draft.of(drafts.revive(self._row(draft), by=self._caller.user))

    def _row(self, draft: Draft | int) -> models.Draft:
        return queries.draft_by_id(draft if isinstance(draft, int) else draft.id, self._caller.user)
