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
