"""`network.accounts`"""

from collections.abc import Iterator

from accounts import credits, tokens
from accounts.membership import require_free_name
from accounts.models import User, welcome
from accounts.queries import by_username
from accounts.records import Account, CreditEntry
from runtime.transactions import write
from runtime.validation import save_valid

from .caller import Part
from .paging import iterate


class Accounts(Part):
    def me(self) -> Account:
        return Account.of(self._caller.user)

    def ledger(self) -> Iterator[CreditEntry]:
        return iterate(self._caller.user.credit_entries.all(), CreditEntry.of)

    def create(self, username: str) -> Account:
        """It has no password until `wunderland changepassword` gives it one."""
        self._caller.require_staff()
        user = User(username=username)
        user.set_unusable_password()
        with write():
            require_free_name(username)
            save_valid(user)
            welcome(user)
        return Account.of(user)

    def create_token(self, name: str = "") -> str:
        return tokens.create_token(self._caller.user, name)

    def grant_credits(self, username: str, amount: int) -> Account:
        self._caller.require_staff()
        user = by_username(username)
        credits.grant(user, amount, by=self._caller.user)
        return Account.of(user)
