import numpy as np
import pytest

from runtime import meaning


@pytest.mark.parametrize("length", [3, 384, 385])
def test_a_stored_vector_keeps_its_direction_in_half_a_byte_for_each_number(length):
    vectors = np.random.default_rng(1).normal(size=(50, length)).astype(np.float32)
    for vector in vectors / np.linalg.norm(vectors, axis=1, keepdims=True):
        back = meaning.unpack(memoryview(packed := meaning.pack(vector)))
        assert len(packed) <= length / 2 + 9 and back.dtype == np.float32
        assert back @ vector > 0.98 and back @ back == pytest.approx(1, abs=1e-5)
        assert meaning.unpack(vector.astype("<f2").tobytes()) == pytest.approx(vector, abs=1e-3)
