import pytest

from feed.actions.signals import send_signal
from moderation.actions.oversight import hide_post
from runtime.refusals import Refusal
from society.life import memory
from society.life.browsing.batch import run_session
from society.models import Memory


def remembered(citizen):
    return set(citizen.memories.values_list("kind", "post_id"))


def test_a_citizen_remembers_its_posts_and_both_sides_of_an_exchange(world):
    ada, bo = world.citizen(), world.citizen()
    post = world.post(ada)
    reply = world.post(bo, parent=post)
    world.settle()
    assert remembered(ada) == {("said", post.pk), ("heard", reply.pk)}
    assert remembered(bo) == {("said", reply.pk), ("heard", post.pk)}


def test_a_citizen_remembers_a_post_that_it_cared_about(world):
    reader, author = world.citizen(topics=["debate", "tides", "clocks"]), world.citizen()
    for number in range(12):
        world.post(author, f"Tides make better clocks, part {number}.")
    run_session(reader)
    (kept,) = reader.memories.all()
    assert kept.kind == "liked"
    assert kept.post.votes.get(citizen=reader).value == 1


def test_memory_is_bounded_and_keeps_the_important_and_the_recent(world, time, monkeypatch):
    monkeypatch.setattr(memory, "MOST", 5)
    monkeypatch.setattr(memory, "AFTER_FORGETTING", 3)
    citizen, author = world.citizen(), world.citizen()
    posts = [world.post(author) for _ in range(6)]
    for post, importance in zip(posts, [1, 0.1, 0.1, 0.1, 0.1, 0.1], strict=True):
        memory.remember([(citizen.pk, post.pk, "liked", importance)])
        time.advance(3600)
    assert {kept.post for kept in citizen.memories.all()} == {posts[0], posts[4], posts[5]}


def test_recall_goes_by_meaning_with_no_word_in_common(world, embedder):
    ada = world.citizen()
    dogs = world.post(ada, "My favourite puppy barks at everyone.")
    world.post(ada, "Interest rates will rise next quarter.")
    world.settle()
    assert memory.recall(ada, "Why do dogs growl?") == [dogs]


def test_without_the_embedding_model_recall_goes_by_keywords_and_skips_hidden_posts(world):
    ada = world.citizen()
    tides = world.post(ada, "Lighthouses outlast harbours.")
    world.post(ada, "Interest rates will rise.")
    world.settle()
    assert memory.recall(ada, "Who pays for lighthouses?") == [tides]
    hide_post(tides, "Off topic", by=world.admin)
    assert memory.recall(ada, "Who pays for lighthouses?") == []


def test_a_memory_reaches_the_prompt_and_a_private_response_is_never_one(world, model):
    ada = world.citizen()
    world.post(ada, "Lighthouses outlast harbours.")
    world.settle()
    secret = send_signal(world.alice, "Are lighthouses old?", private=True)
    world.settle()
    asked = next(str(request) for request in model.requests if "Are lighthouses old?" in str(request))
    assert "Lighthouses outlast harbours." in asked
    assert not Memory.objects.filter(post=secret.responses.get()).exists()


def test_only_its_owner_sees_and_erases_a_citizens_memory(world):
    ada = world.citizen(owner=world.alice)
    for _ in range(3):
        world.post(ada)
    world.settle()
    for attempt in (lambda: memory.memories_of(ada, world.bob), lambda: memory.forget(ada, by=world.bob)):
        with pytest.raises(Refusal, match="owner"):
            attempt()
    held = list(memory.memories_of(ada, world.alice))
    assert memory.forget(ada, by=world.alice, memory_id=held[0].pk) == 1
    assert memory.forget(ada, by=world.alice) == len(held) - 1
    assert not ada.memories.exists()
