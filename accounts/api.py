"""Routes for the caller's own account, and for granting credits."""

from ninja import Query, Router

from runtime.api.shapes import Body, Page, Paging

from . import credits, queries, tokens
from .access import require_staff
from .bearer import UserRequest
from .records import Account, CreditEntry, TokenEntry

router = Router(tags=["Account"])


class Grant(Body):
    amount: int


@router.get("me", response=Account)
def get_account(request: UserRequest) -> Account:
    """Whose token this is, and their balance."""
    return Account.of(request.auth)


@router.get("me/credits", response=Page[CreditEntry])
def list_credit_entries(request: UserRequest, paging: Query[Paging]) -> Page[CreditEntry]:
    """The ledger whose sum is the balance."""
    return paging.page(request.auth.credit_entries.all(), CreditEntry.of)


@router.get("me/tokens", response=Page[TokenEntry])
def list_tokens(request: UserRequest, paging: Query[Paging]) -> Page[TokenEntry]:
    """Only a token's first characters are known. No route makes one, so a leaked token cannot breed."""
    return paging.page(request.auth.tokens.all(), TokenEntry.of)


@router.delete("me/tokens/{int:token_id}", response={204: None})
def revoke_token(request: UserRequest, token_id: int) -> None:
    """It stops working at once."""
    tokens.revoke_token(request.auth, token_id)


@router.post("users/{username}/credits", response=Account)
def grant_credits(request: UserRequest, username: str, body: Grant) -> Account:
    """Staff only."""
    require_staff(request.auth)
    user = queries.by_username(username)
    credits.grant(user, body.amount, by=request.auth)
    return Account.of(user)
