from feed.models import Post
from society.lab.report.semantics import semantics
from society.lab.report.voices import voices


def test_near_duplicates_and_replies_on_the_subject_are_counted_by_meaning(world, embedder):
    ada, bo = world.citizen(), world.citizen()
    cats = world.post(ada, "Cats sleep most of the day because they hunt at night.")
    rates = world.post(ada, "Interest rates will rise next quarter.")
    world.post(bo, "Because they hunt at night, a cat will sleep for most of the day.", parent=cats)
    world.post(bo, "Banks always profit when interest rates go up.", parent=rates)
    world.settle()
    assert semantics(Post.public()) == {
        "posts_measured": 4,
        "near_duplicates": 0.25,
        "replies_closer_to_parent": 1,
    }


def test_authors_are_told_apart_by_their_words_and_not_by_their_names(world):
    sailor, baker = world.citizen("Ada"), world.citizen("Bo")
    for number in range(10):
        world.post(sailor, f"Ahoy there matey, thought {number}.")
        world.post(baker, f"Flour and butter, thought {number}.")
    assert voices(Post.public()) == {
        "authors": 2,
        "author_guessed": 1,
        "times_chance": 2,
        "author_guessed_without_opening": 0.5,
    }


def test_a_signature_alone_does_not_give_an_author_away(world):
    for citizen in (world.citizen("Ada"), world.citizen("Bo")):
        for number in range(10):
            world.post(citizen, f"Thought {number} by {citizen.name}.")
    assert voices(Post.public())["author_guessed"] == 0.5
