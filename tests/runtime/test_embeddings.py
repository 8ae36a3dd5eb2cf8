import numpy as np
import pytest

from runtime import embeddings
from runtime.embeddings import DIMENSIONS, Embedder
from runtime.llm.base import ModelError


@pytest.fixture(scope="module")
def embedder():
    embedder = Embedder()
    try:
        embedder.prepare(lambda sentence: None)
    except ModelError as error:
        if "Hugging Face hub" not in str(error):
            raise
        pytest.skip(str(error))
    return embedder


def test_any_text_becomes_a_unit_vector(embedder):
    vectors = embedder.embed(["Proofs age well.", "", "灯台 🌊", "half \ud83d", "word " * 5000])
    assert (vectors.shape, vectors.dtype) == ((5, DIMENSIONS), np.float32)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)


def test_no_texts_give_no_rows(embedder):
    assert embedder.embed([]).shape == (0, DIMENSIONS)


def test_a_paraphrase_is_near_and_another_subject_is_far(embedder):
    text, paraphrase, other = embedder.embed(
        ["A man is playing a guitar.", "Someone strums a guitar.", "Interest rates rose again."]
    )
    assert text @ paraphrase > 0.5
    assert text @ other < 0.2


def test_words_past_the_limit_are_ignored(embedder):
    start = "word " * embeddings.MAX_TOKENS
    assert np.array_equal(*embedder.embed([start + "cats", start + "taxes"]))


def test_a_cached_model_is_prepared_without_the_hub(embedder, monkeypatch):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: pytest.fail("called the hub"))
    second = Embedder()
    second.prepare(pytest.fail)
    assert np.array_equal(second.embed(["Hello."]), embedder.embed(["Hello.", "Another text."])[:1])


def test_an_unprepared_embedder_asks_to_be_tried_later():
    with pytest.raises(ModelError) as raised:
        Embedder().embed(["Hello."])
    assert raised.value.retry
