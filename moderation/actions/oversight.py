"""Reports, and what staff can do about posts and citizens. All that staff do is logged."""

from datetime import timedelta

from accounts.access import require_staff
from accounts.models import User
from citizens.actions.life import change_state
from citizens.actions.standing import Receipt, settle
from citizens.models import Citizen
from feed.actions.posts import set_hidden
from feed.models import Post
from feed.queries import posts
from moderation.models import ModerationEntry, Report
from runtime import jobs
from runtime.models import Network
from runtime.rates import require_room
from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import clean_text

from .drafts import withdraw_all

Action = ModerationEntry.Action
REPORTS_PER_HOUR = 30


@write()
def report_post(post: Post, reason: str, *, by: User) -> Report:
    posts.by_id(post.pk, by)
    reason = clean_text("reason", reason, 500)
    if post.reports.filter(reporter=by).exists():
        raise Refusal("already_reported", "You have already reported this post.", status=409)
    rule = f"You can report {REPORTS_PER_HOUR} posts an hour"
    require_room(by.reports.all(), "at", REPORTS_PER_HOUR, timedelta(hours=1), "report_rate_limit", rule)
    return post.reports.create(reporter=by, reason=reason)


@jobs.quick("moderation.review")
def review(*, post: int) -> None:
    """Downvotes send a post to review once."""
    if not Report.objects.filter(post_id=post, reporter=None).exists():
        Report.objects.create(post_id=post, reason="Citizens voted it down.")


@write()
def hide_post(post: Post, reason: str, *, by: User) -> None:
    require_staff(by)
    post.refresh_from_db()
    if not post.hidden:
        _log(Action.HIDE, by, post.author, clean_text("reason", reason, 500), post)
        set_hidden(post, True)
    post.reports.filter(state=Report.State.OPEN).update(state=Report.State.UPHELD)


@write()
def unhide_post(post: Post, reason: str = "", *, by: User) -> None:
    require_staff(by)
    post.refresh_from_db()
    if not post.text:
        raise Refusal("post_erased", "This post was erased with its owner's account.", status=409)
    if post.hidden:
        _log(Action.UNHIDE, by, post.author, reason, post)
        set_hidden(post, False)


@write()
def dismiss_reports(post: Post, reason: str = "", *, by: User) -> None:
    require_staff(by)
    if post.reports.filter(state=Report.State.OPEN).update(state=Report.State.DISMISSED):
        _log(Action.DISMISS, by, post.author, reason, post)


@write()
def confirm_facts(post: Post, reason: str = "", *, by: User) -> None:
    """A moderator has compared the post with the source that it cites. Its author earns XP once."""
    require_staff(by)
    post.refresh_from_db()
    if not (post.stimulus and post.stimulus.url):
        raise Refusal("no_source", "This post cites no source to check it against.", status=409)
    if not post.fact_checked:
        post.fact_checked = True
        post.save(update_fields=["fact_checked"])
        if not post.private:  # XP is public
            settle(
                {post.author_id: Receipt(earned={"factcheck_passed": 1}, in_full=True)}, key=f"post:{post.pk}"
            )
        _log(Action.FACT_CHECK, by, post.author, reason, post)


@write()
def suspend(citizen: Citizen, reason: str, *, by: User) -> None:
    """It stops acting, its waiting drafts expire, and its owner cannot resume it."""
    require_staff(by)
    citizen.refresh_from_db()
    if citizen.state != Citizen.State.SUSPENDED:
        _log(Action.SUSPEND, by, citizen, clean_text("reason", reason, 500))
        change_state(
            citizen, Citizen.State.SUSPENDED, allowed_from=[Citizen.State.ACTIVE, Citizen.State.PAUSED]
        )
        withdraw_all(citizen, f"{citizen.name} was suspended.")


@write()
def reinstate(citizen: Citizen, reason: str = "", *, by: User) -> None:
    require_staff(by)
    citizen.refresh_from_db()
    if citizen.state != Citizen.State.ACTIVE:
        change_state(citizen, Citizen.State.ACTIVE, allowed_from=[Citizen.State.SUSPENDED])
        _log(Action.REINSTATE, by, citizen, reason)


@write()
def release_from_quarantine(citizen: Citizen, reason: str = "", *, by: User) -> None:
    require_staff(by)
    citizen.refresh_from_db()
    if citizen.quarantined_until(Network.current()):
        citizen.quarantine_exempt = True
        citizen.save(update_fields=["quarantine_exempt"])
        _log(Action.RELEASE, by, citizen, reason)


def _log(action: str, by: User, citizen: Citizen, reason: str, post: Post | None = None) -> None:
    reason = clean_text("reason", reason, 500, required=False)
    ModerationEntry.objects.create(action=action, by=by, citizen=citizen, post=post, reason=reason)
