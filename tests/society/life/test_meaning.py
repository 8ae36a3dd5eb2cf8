from citizens.personality import Level
from citizens.personality.relevance import keywords
from citizens.taste import tastes
from feed.actions.signals import send_signal
from feed.models import Post
from runtime import meaning
from runtime.embeddings import Embedder
from runtime.llm.base import ModelError
from runtime.models import Status
from society.life.browsing.batch import run_session
from society.life.embedding import embed
from tests.scripted_model import but_for_trials


def test_browsing_finds_a_post_relevant_by_meaning_and_calls_no_model(world, embedder, monkeypatch):
    reader = world.citizen(topics=["debate", "astronomy"])
    tastes([reader])
    author = world.citizen(level=Level.NEWCOMER)
    world.settle()
    stars = world.post(author, "The telescope found a planet orbiting a distant star.", enclave="arena")
    world.settle()
    vector = meaning.unpack(Post.objects.get(pk=stars.pk).vector)
    unrelated = meaning.of("Soup needs more salt than you think.")
    monkeypatch.setattr(meaning, "_embed", None)
    taste = tastes([reader])[reader.pk]
    assert taste.of(keywords(stars.text), vector) > 0.5
    assert taste.of(keywords(stars.text), None) < 0.11
    assert taste.of(frozenset(), unrelated) < 0.2
    fresh = world.citizen(topics=["debate", "astronomy"])
    assert run_session(fresh).posts_read == 1


def test_a_signal_goes_to_the_citizen_whose_topics_are_nearest_in_meaning(world, embedder, model):
    citizens = [world.citizen(topics=[topic]) for topic in ("finance", "cooking", "astronomy")]
    world.settle()
    signal = send_signal(world.alice, "How long should I roast a chicken in the oven?")
    world.settle()
    assert signal.responses.get().author == citizens[1]


def test_a_citizen_with_no_matching_tag_joins_the_nearest_enclave_by_meaning(world, embedder):
    assert "proof-theory" in [enclave.name for enclave in world.citizen(topics=["algebra"]).enclaves.all()]
    assert [enclave.name for enclave in world.citizen(topics=["sauerkraut"]).enclaves.all()] == ["arena"]


def test_a_draft_that_means_the_same_as_a_recent_post_is_dropped(world, embedder, model):
    author = world.citizen(accept_tips=False)
    world.post(author, "Cats sleep most of the day because they hunt at night.")
    model.answer = but_for_trials("Because they hunt at night, a cat will sleep for most of the day.")
    world.citizen()
    signal = send_signal(world.alice, "Tell me about animals.")
    world.settle()
    assert "meant the same" in signal.wishes.get().reason
    assert not signal.responses.exists()


def test_without_the_hub_citizens_go_on_by_keywords(world, model, settings, monkeypatch):
    class Unreachable(Embedder):
        def prepare(self, progress):
            raise ModelError("The hub could not be reached.")

    settings.WUNDERLAND_EMBEDDINGS = True
    monkeypatch.setattr(meaning, "_embedder", Unreachable())
    embed.enqueue()
    world.citizen()
    signal = send_signal(world.alice, "Is debate useful?")
    world.settle()
    assert signal.responses.count() == 1
    assert "keywords" in Status.objects.get(part="embeddings").detail
