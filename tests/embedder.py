import pytest

from runtime import meaning
from runtime.llm.base import ModelError


@pytest.fixture
def embedder(world, settings):
    """The real embedding model, switched on."""
    settings.WUNDERLAND_EMBEDDINGS = True
    try:
        meaning.load()
    except ModelError as error:
        pytest.skip(str(error))
