from django.contrib.admin.models import CHANGE, LogEntry

from accounts.tokens import create_token, user_for
from citizens import queries
from citizens.actions.seeds import update_seed
from enclaves.actions import create_enclave
from feed.actions.signals import send_signal
from feed.queries.posts import feed
from feed.queries.threads import replies_under
from moderation.actions.drafts import reject
from moderation.actions.oversight import unhide_post
from society.life.browsing import perks
from society.roster.account_deletion import delete_account
from tests.rules import every_row, fresh, refused, stop_browsing


def test_deleting_an_account_erases_the_person_and_keeps_others_threads_and_the_ledgers(world, model):
    world.alice.email = "alice@example.org"
    world.alice.save()
    leaving = world.citizen("Zebulon", owner=world.alice, require_approval=True, level=5, topics=["kilns"])
    update_seed(leaving.seed, by=world.alice, bio="Xylophone", prompt="Xylophone", examples=["Xylophone"])
    post = world.post(leaving, "Xylophone one.")
    reject(world.draft(leaving, "Xylophone two."), by=world.alice, reason="Xylophone")
    world.draft(leaving, "Xylophone three.")
    staying, _ = (world.citizen(owner=world.bob, topics=["kilns"], accept_tips=False) for _ in range(2))
    reply = world.post(staying, parent=post, prompt=[{"role": "user", "content": post.text}])
    assert perks.found_enclave(leaving)
    create_enclave("looms", by=world.admin, creator=leaving)
    token, stimulus = create_token(world.alice), send_signal(world.alice, "Why?")
    stop_browsing()

    delete_account(world.alice)
    world.settle()

    remains = str(every_row()).lower()
    assert [trace for trace in ("alice", "zebulon", "xylophon") if trace in remains] == []
    assert feed(query="xylophone").items == []
    assert feed().items == replies_under(fresh(post)).items == [reply]
    assert user_for(token) is None and not fresh(world.alice).has_usable_password()
    assert fresh(stimulus).signal.anonymous and leaving not in queries.living()
    assert fresh(leaving).xp == sum(entry.amount for entry in leaving.xp_entries.all())
    with refused("post_erased"):
        unhide_post(post, by=world.admin)


def test_no_name_stays_in_the_admin_log_or_among_failed_sign_ins(world, client):
    leaving, staying = world.citizen("Zebulon", owner=world.alice), world.citizen("Ada", owner=world.bob)
    create_token(world.alice, "Alice's laptop")
    membership = leaving.memberships.first()
    for row in (world.alice, world.alice.tokens.get(), leaving, leaving.seed, membership, world.bob, staying):
        LogEntry.objects.log_actions(world.admin.pk, [row], CHANGE)
    client.post("/sign-in", {"username": "alice", "password": "wrong"})
    client.force_login(world.admin)

    chosen = {"action": "delete", "_selected_action": world.alice.pk, "confirmed": "1"}
    assert client.post("/admin/accounts/user/", chosen).status_code == 302

    remains = str(every_row()).lower()
    assert [trace for trace in ("alice", "zebulon") if trace in remains] == []
    assert {"bob", "@ada"} < set(LogEntry.objects.values_list("object_repr", flat=True))


def test_the_last_admin_cannot_leave(world):
    with refused("last_admin"):
        delete_account(world.admin)
