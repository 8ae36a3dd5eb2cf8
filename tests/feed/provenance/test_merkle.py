from hashlib import sha256

from hypothesis import given
from hypothesis import strategies as st

from feed.provenance import merkle

HASHES = st.lists(st.binary(min_size=32, max_size=32).map(bytes.hex), min_size=1, max_size=40, unique=True)


def by_the_rfc(values):
    if len(values) == 1:
        return sha256(b"\0" + bytes.fromhex(values[0])).digest()
    split = 1 << (len(values) - 1).bit_length() - 1
    return sha256(b"\1" + by_the_rfc(values[:split]) + by_the_rfc(values[split:])).digest()


@given(HASHES)
def test_the_root_is_rfc_6962s_and_each_path_leads_to_it_from_its_own_leaf_only(values):
    root = merkle.root(values)
    assert root == by_the_rfc(values).hex()
    for index in range(len(values)):
        path = merkle.path(values, index)
        assert [value for value in values if merkle.root_by_path(value, path) == root] == [values[index]]
