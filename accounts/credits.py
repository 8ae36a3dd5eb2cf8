"""The credit ledger. After its welcome credits, a user's balance changes only here."""

from runtime.refusals import Refusal
from runtime.transactions import write
from runtime.validation import InvalidField

from .access import require_staff
from .models import CreditEntry, User

MAX_GRANT = 1_000_000
MAX_BALANCE = 1_000_000_000


def require_balance(user: User, price: int) -> None:
    user.refresh_from_db(fields=["credits"])
    if user.credits < price:
        message = f"This costs {price} credits and you have {user.credits}."
        raise Refusal("insufficient_credits", message, status=402)


@write()
def record(user: User, amount: int, reason: str, key: str = "") -> None:
    require_balance(user, -amount)
    CreditEntry.objects.create(user=user, amount=amount, reason=reason, key=key)
    user.credits += amount
    user.save(update_fields=["credits"])


@write()
def grant(user: User, amount: int, *, by: User) -> None:
    require_staff(by)
    if not 1 <= amount <= MAX_GRANT or user.credits + amount > MAX_BALANCE:
        raise InvalidField("amount", f"a grant is from 1 to {MAX_GRANT:,} credits.")
    record(user, amount, CreditEntry.Reason.GRANT)


@write()
def take_back(granted: CreditEntry, *, by: User) -> None:
    """Undo a grant, once, as far as its credits are not spent."""
    require_staff(by)
    user, key = User.objects.get(pk=granted.user_id), f"grant:{granted.pk}"
    if granted.reason != CreditEntry.Reason.GRANT:
        raise InvalidField("entry", "only a grant can be taken back.")
    if user.credit_entries.filter(reason=CreditEntry.Reason.TAKEN_BACK, key=key).exists():
        raise Refusal("too_late", "This grant was already taken back.", status=409)
    if not user.credits:
        raise Refusal("too_late", "Its credits are all spent.", status=409)
    record(user, -min(granted.amount, user.credits), CreditEntry.Reason.TAKEN_BACK, key)


def holds_a_grant(user: User) -> bool:
    grants = user.credit_entries.filter(reason=CreditEntry.Reason.GRANT).count()
    return grants > user.credit_entries.filter(reason=CreditEntry.Reason.TAKEN_BACK).count()
