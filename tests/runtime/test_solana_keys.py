import json
from decimal import Decimal

import pytest
from django.core.exceptions import ImproperlyConfigured
from hypothesis import given
from hypothesis import strategies as st
from solders.keypair import Keypair

from runtime.solana.keys import in_sol, keypair, require_usable
from tests.server import command

KEY, NODE = Keypair(), "http://127.0.0.1:1"


@given(st.integers(0, 2**64))
def test_an_amount_is_exact_with_no_exponent(lamports):
    assert Decimal(in_sol(lamports)) * 10**9 == lamports
    assert set(in_sol(lamports)) <= set("0123456789.") and not in_sol(lamports).endswith(".")


def test_a_fee_key_is_base58_json_or_a_file_of_either(tmp_path):
    (tmp_path / "a.json").write_text(f"{KEY.to_json()}\r\n", "utf-8-sig")
    (tmp_path / "b.txt").write_text(f"{KEY}\n")
    for setting in (str(KEY), KEY.to_json(), "a.json", str(tmp_path / "b.txt")):
        assert keypair(setting, tmp_path) == KEY


@pytest.mark.parametrize(
    ("url", "treasury", "fee_key", "words"),
    [
        ("", str(KEY.pubkey()), "", "SOLANA_TREASURY needs SOLANA_RPC_URL"),
        ("devnet", "", str(KEY), "SOLANA_FEE_KEY needs SOLANA_RPC_URL"),
        (NODE, str(KEY), "", "public address"),
        (NODE, "", str(KEY.pubkey()), "neither a key nor a file"),
        (NODE, "", "[1, 2]", "neither a key nor a file"),
        (NODE, "", "missing.json", "neither a key nor a file"),
        (NODE, str(KEY.pubkey()), str(KEY), "must never hold"),
    ],
    ids=range(7),
)
def test_a_bad_setting_is_named_without_quoting_a_key(tmp_path, url, treasury, fee_key, words):
    with pytest.raises(ImproperlyConfigured, match=words) as raised:
        require_usable(url, treasury, fee_key, tmp_path)
    assert str(KEY) not in str(raised.value)


def test_solanakey_makes_a_private_file_once_even_if_the_settings_already_name_it(tmp_path):
    named = {"SOLANA_RPC_URL": NODE, "SOLANA_FEE_KEY": "fee_key.json"}
    first, again = (json.loads(command(tmp_path, "solanakey", "--json", **named).stdout) for _ in range(2))
    assert first == again
    assert str(keypair("fee_key.json", tmp_path).pubkey()) == first["address"]
    assert (tmp_path / "fee_key.json").stat().st_mode & 0o077 == 0
