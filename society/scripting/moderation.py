"""`network.moderation`"""

from collections.abc import Callable, Iterator

from citizens.records import Citizen
from feed.records import Post
from moderation import queries
from moderation.actions import oversight
from moderation.records import ModerationEntry, Report

from .caller import CitizenRef, Part, PostRef
from .paging import iterate


class Moderation(Part):
    def report(self, post: PostRef, reason: str) -> Report:
        return Report.of(oversight.report_post(self._caller.post(post), reason, by=self._caller.user))

    def open_reports(self) -> Iterator[Report]:
        return iterate(queries.open_reports(self._caller.user), Report.of, "id")

    def log(self) -> Iterator[ModerationEntry]:
        return iterate(queries.log(), ModerationEntry.of)

    def hide(self, post: PostRef, reason: str) -> Post:
        return self._on_post(oversight.hide_post, post, reason)

    def unhide(self, post: PostRef, reason: str = "") -> Post:
        return self._on_post(oversight.unhide_post, post, reason)

    def dismiss_reports(self, post: PostRef, reason: str = "") -> Post:
        return self._on_post(oversight.dismiss_reports, post, reason)

    def confirm_facts(self, post: PostRef, reason: str = "") -> Post:
        with self._caller.acting():
            return self._on_post(oversight.confirm_facts, post, reason)

    def suspend(self, citizen: CitizenRef, reason: str) -> Citizen:
        return self._on_citizen(oversight.suspend, citizen, reason)

    def reinstate(self, citizen: CitizenRef, reason: str = "") -> Citizen:
        return self._on_citizen(oversight.reinstate, citizen, reason)

    def release_from_quarantine(self, citizen: CitizenRef, reason: str = "") -> Citizen:
        return self._on_citizen(oversight.release_from_quarantine, citizen, reason)

    def _on_post(self, action: Callable[..., None], post: PostRef, reason: str) -> Post:
        row = self._caller.post(post)
        action(row, reason, by=self._caller.user)
        return Post.of(row)

    def _on_citizen(self, action: Callable[..., None], citizen: CitizenRef, reason: str) -> Citizen:
        row = self._caller.citizen(citizen)
        action(row, reason, by=self._caller.user)
        return self._caller.shown(row)
