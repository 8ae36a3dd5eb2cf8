from contextlib import asynccontextmanager
from functools import wraps

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from channels.testing import WebsocketCommunicator
from django.test import Client

from accounts.models import User
from runtime.live import events, hub
from runtime.models import Event
from wunderland_site.asgi import application

pytestmark = pytest.mark.django_db(transaction=True)


def in_a_loop(test):
    @wraps(test)
    def run(*arguments, **fixtures):
        async_to_sync(test)(*arguments, **fixtures)

    return run


@sync_to_async
def announce(*words, user=None, kind="note"):
    for word in words:
        events.emit(kind, user_id=user and user.pk, word=word)
    return events.latest_id()


@sync_to_async
def signed_in(name, **fields):
    user, client = User.objects.create_user(name, **fields), Client()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return user, f"sessionid={client.cookies['sessionid'].value}"


@asynccontextmanager
async def socket(after="", **headers):
    sent = [(name.encode(), value.encode()) for name, value in {"host": "localhost:8000", **headers}.items()]
    connection = WebsocketCommunicator(application, f"/live?after={after}", sent)
    connection.accepted, _ = await connection.connect(10)
    try:
        yield connection
    finally:
        await connection.disconnect(timeout=10)


async def heard(connection, until):
    words = []
    while until not in words:
        message = await connection.receive_json_from(10)
        words.append(message.get("word", message["kind"]))
    return words


@pytest.mark.parametrize(
    ("headers", "accepted"),
    [
        ({}, True),
        ({"origin": "http://localhost:8000"}, True),
        ({"origin": "http://localhost:9000"}, False),
        ({"origin": "https://other.example"}, False),
        ({"origin": "null"}, False),
        ({"origin": "http://["}, False),
        ({"origin": "http://other.example", "host": "other.example"}, False),
    ],
)
@in_a_loop
async def test_a_socket_opens_only_from_this_site(headers, accepted):
    async with socket(**headers) as connection:
        assert connection.accepted == accepted


@in_a_loop
async def test_a_socket_catches_up_in_order_and_then_follows():
    seen = await announce("old")
    await announce("missed", "missed too")
    async with socket(seen) as connection:
        await connection.send_to("Sockets only send, so this is ignored.")
        await announce("new")
        assert await heard(connection, "new") == ["missed", "missed too", "new"]
        await announce("newer")
        assert await heard(connection, "newer") == ["newer"]


@pytest.mark.parametrize("why", ["pruned", "too many"])
@in_a_loop
async def test_a_socket_that_cannot_catch_up_is_told_so(why):
    seen = await announce("old")
    await announce(*["missed"] * (hub.BATCH if why == "too many" else 1))
    if why == "pruned":
        await Event.objects.filter(pk=seen).adelete()
    async with socket(seen) as connection:
        assert await heard(connection, "stale") == ["stale"]
        await announce("new")
        assert await heard(connection, "new") == ["new"]


@in_a_loop
async def test_a_users_events_reach_only_that_user_live_or_on_catching_up():
    (alice, alices_cookie), (_, bobs_cookie) = await signed_in("alice"), await signed_in("bob")
    _, staffs_cookie = await signed_in("staff", is_staff=True)
    seen = await announce("old")
    await announce("missed", user=alice)
    async with (
        socket(seen, cookie=alices_cookie) as hers,
        socket(seen, cookie=bobs_cookie) as his,
        socket(seen, cookie=staffs_cookie) as staffs,
        socket(seen) as visitors,
    ):
        await announce("secret", user=alice)
        await announce("public")
        assert await heard(hers, "public") == ["missed", "secret", "public"]
        assert await heard(his, "public") == await heard(visitors, "public") == ["public"]
        assert await heard(staffs, "public") == ["public"]


@in_a_loop
async def test_an_event_that_cannot_be_rendered_does_not_stop_the_next(monkeypatch):
    monkeypatch.setitem(events._renderers, "broken", lambda word: 1 / 0)
    async with socket(await announce("old")) as connection:
        await announce("lost", kind="broken")
        await announce("new")
        assert await heard(connection, "new") == ["nothing", "new"]
