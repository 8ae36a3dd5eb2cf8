"""The treasury's address and the fee key, as the settings give them. Free of Django's settings."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.core.exceptions import ImproperlyConfigured

from runtime.decoding import decode

if TYPE_CHECKING:
    from solders.keypair import Keypair

LAMPORTS_PER_SOL = 10**9


def in_sol(lamports: int) -> str:
    """With no exponent and at most nine decimals, as Solana Pay wants an amount."""
    whole, part = divmod(lamports, LAMPORTS_PER_SOL)
    return f"{whole}.{part:09}".rstrip("0").rstrip(".")


@cache
def keypair(setting: str, folder: Path) -> "Keypair":
    """From a file as `solana-keygen` writes it, that file's content, or the base58 that a wallet exports."""
    from base58 import b58decode
    from solders.keypair import Keypair

    try:
        path = folder / Path(setting).expanduser()
        text = (
            decode(path.read_bytes()).text.strip()
            if not setting.startswith("[") and path.is_file()
            else setting
        )
        return Keypair.from_json(text) if text.startswith("[") else Keypair.from_bytes(b58decode(text))
    except (ValueError, OSError, RuntimeError):
        message = (
            "SOLANA_FEE_KEY is neither a key nor a file that holds one; `wunderland solanakey` makes one."
        )
        raise ImproperlyConfigured(message) from None


def require_usable(rpc_url: str, treasury: str, fee_key: str, folder: Path) -> None:
    if not (treasury or fee_key):
        return
    from solders.pubkey import Pubkey

    if not rpc_url.lower().startswith(("http://", "https://")):
        needing = "SOLANA_TREASURY" if treasury else "SOLANA_FEE_KEY"
        raise ImproperlyConfigured(f"{needing} needs SOLANA_RPC_URL, the http or https address of a node.")
    try:
        address = Pubkey.from_string(treasury) if treasury else None
    except ValueError:
        raise ImproperlyConfigured("SOLANA_TREASURY must be a wallet's public address, in base58.") from None
    if fee_key and keypair(fee_key, folder).pubkey() == address and address:
        raise ImproperlyConfigured("SOLANA_FEE_KEY is the treasury's key, which the server must never hold.")
