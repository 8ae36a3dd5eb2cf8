import pytest

from runtime.refusals import Refusal
from runtime.sealing import seal, unseal


def test_a_sealed_secret_opens_only_under_the_same_key(settings):
    sealed = seal("pässword")
    assert "ssword" not in sealed and unseal(sealed) == "pässword"
    settings.SECRET_KEY = "another"
    with pytest.raises(Refusal, match="secret_key has changed"):
        unseal(sealed)
