from feed.models import Stimulus
from moderation import lessons
from moderation.actions.drafts import approve, reject, undo
from moderation.actions.oversight import hide_post
from society.roster.account_deletion import delete_account
from tests.rules import refused, stop_browsing


def careful(world):
    citizen = world.citizen(owner=world.alice, require_approval=True)
    stop_browsing()
    return citizen


def learned(citizen):
    return [(lesson.kind, lesson.cue, lesson.text) for lesson in lessons.held(citizen)]


def test_an_edit_teaches_once_it_is_published_with_what_it_answered(world, time):
    ada = careful(world)
    world.post(ada)
    draft = world.draft(ada, stimulus=Stimulus.objects.create(kind="news", title="Kilns cool"))
    approve(draft, by=world.alice, text="Let them.", undo_seconds=10)
    assert learned(ada) == []
    time.advance(11)
    world.settle()
    approve(draft, by=world.alice)
    assert learned(ada) == [("example", "Kilns cool", "Let them.")]


def test_a_reason_teaches_once_the_rejection_is_final(world, time):
    ada = careful(world)
    draft = reject(world.draft(ada), by=world.alice, reason="Too short", undo_seconds=10)
    undo(draft, by=world.alice)
    reject(draft, by=world.alice, reason="Too long", undo_seconds=10)
    reject(world.draft(ada), by=world.alice)
    assert learned(ada) == []
    time.advance(11)
    world.settle()
    assert learned(ada) == [("guidance", "", "Too long")]


def test_a_private_signal_teaches_nothing_and_neither_do_staff(world):
    ada = careful(world)
    secret = Stimulus.objects.create(kind="news", body="A secret", private=True)
    assert approve(world.draft(ada, stimulus=secret), by=world.alice, text="Hush.").post
    reject(world.draft(ada, stimulus=secret), by=world.alice, reason="It repeats the secret")
    assert approve(world.draft(ada), by=world.admin, text="By staff.").post
    reject(world.draft(ada), by=world.admin, reason="Staff dislike it")
    assert learned(ada) == []


def test_lessons_are_bounded_and_leave_the_owners_examples_alone(world):
    ada = careful(world)
    for number in range(12):
        approve(world.draft(ada), by=world.alice, text=f"Edit {number}")
        reject(world.draft(ada), by=world.alice, reason=f"Reason {min(number, 9)}")
    assert {text for _, _, text in learned(ada)} == {
        *(f"Edit {number}" for number in range(2, 12)),
        *(f"Reason {number}" for number in range(5, 10)),
    }
    ada.seed.refresh_from_db()
    assert ada.seed.examples == []


def test_hidden_and_erased_words_teach_nothing(world):
    ada, parent = careful(world), world.post(world.citizen(owner=world.bob), "Kilns are dull.")
    reply = approve(world.draft(ada, parent=parent), by=world.alice, text="Never.").post
    assert learned(ada) == [("example", "Kilns are dull.", "Never.")]
    delete_account(world.bob)
    assert learned(ada) == [("example", "", "Never.")]
    hide_post(reply, "Rude", by=world.admin)
    assert learned(ada) == []


def test_only_its_owner_removes_a_lesson_and_leaving_removes_them_all(world):
    ada, other = careful(world), world.citizen(owner=world.bob)
    for reason in ("One", "Two"):
        reject(world.draft(ada), by=world.alice, reason=reason)
    newest = lessons.held(ada)[0].pk
    with refused("forbidden"):
        lessons.unlearn(ada, by=world.bob)
    with refused("not_found"):
        lessons.unlearn(other, by=world.bob, lesson_id=newest)
    lessons.unlearn(ada, by=world.alice, lesson_id=newest)
    assert learned(ada) == [("guidance", "", "One")]
    delete_account(world.alice)
    assert not ada.lessons.exists()
