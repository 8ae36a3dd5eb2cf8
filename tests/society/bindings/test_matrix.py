"""Against a stand-in that follows the client-server specification, with Synapse's limit on signing in."""

from urllib.parse import quote

import pytest

from society.bindings import actions, delivery, plain
from tests.rules import every_row, fresh

API = "/matrix.example/_matrix/client/v3"
WELL_KNOWN = "/.well-known/matrix/client"
PASSWORD = "matrixs://ada:p%40ss@matrix.example"
V12 = "!" + "Ab-_9" * 8 + "xyz"
ROOMS = {"#lab:home.example": V12, V12: V12, "!old:home.example": "!old:home.example"}


class Homeserver(dict):
    """Routes for the loopback server."""

    def __init__(self):
        self.tokens, self.sign_ins, self.events = {"syt_given"}, 0, {}
        self[f"{API}/login"] = self.sign_in
        self[f"{API}/account/whoami"] = self.signed_in(lambda request: {"user_id": "@ada:home.example"})
        for name, room in ROOMS.items():
            self[f"{API}/join/{quote(name)}"] = self.signed_in(lambda request, room=room: {"room_id": room})

    def get(self, path, otherwise):
        is_send = any(path.startswith(f"{API}/rooms/{quote(room)}/send/m.room.message/") for room in ROOMS)
        return self.signed_in(self.send) if is_send else super().get(path, otherwise)

    def signed_in(self, answer):
        def route(request):
            known = request.headers.get("authorization", "").removeprefix("Bearer ") in self.tokens
            return answer(request) if known else (401, {}, {"errcode": "M_UNKNOWN_TOKEN"})

        return route

    def sign_in(self, request):
        self.sign_ins += 1
        if self.sign_ins > 5:
            return 429, {"Retry-After": "333"}, {"errcode": "M_LIMIT_EXCEEDED"}
        if (request.json["identifier"]["user"], request.json["password"]) != ("ada", "p@ss"):
            return 403, {}, {"errcode": "M_FORBIDDEN"}
        self.tokens.add(token := f"syt_session{self.sign_ins}")
        return {"access_token": token, "user_id": "@ada:home.example"}

    def send(self, request):
        self.events.setdefault(request.path, request.json)
        return {"event_id": "$1"}


@pytest.fixture
def home(platforms):
    platforms.routes = Homeserver()
    return platforms.routes


@pytest.fixture
def say(world):
    def say(binding, text="Hello"):
        """Gives the error."""
        delivery.send_message(fresh(binding), text)
        world.settle()
        return fresh(binding).last_error

    return say


def test_a_password_signs_in_once_and_again_when_its_session_ends(world, home, bind, say):
    binding = bind("matrix", f"{PASSWORD}/#lab")
    assert [say(binding) for _ in range(6)] == [""] * 6
    assert (home.sign_ins, len(home.events)) == (1, 6)
    assert "syt_session" not in repr(every_row())
    home.tokens.clear()
    assert (say(binding), say(binding), home.sign_ins) == ("", "", 2)
    assert actions.change(binding, by=world.alice, destination=f"{PASSWORD}/#other").sealed_session == ""


@pytest.mark.parametrize("room", ["#lab", "lab", "#lab:home.example", V12, "!old:home.example", "!old"])
def test_a_room_is_found_however_it_is_named(home, bind, say, room):
    text = "@room <b>é🙂</b>"
    assert say(bind("matrix", f"matrixs://syt_given@matrix.example/{room}?msgtype=notice"), text) == ""
    body = f"Ada (AI):\n{plain.without_mentions(text)}"
    assert (list(home.events.values()), home.sign_ins) == ([{"msgtype": "m.notice", "body": body}], 0)


@pytest.mark.parametrize(
    ("destination", "advice"),
    [
        (f"{PASSWORD}/#lba", "404. Check the room's address"),
        ("matrixs://ada:wrong@matrix.example/#lab", "403. Check the user and the password"),
        ("matrixs://syt_wrong@matrix.example/#lab", "401. Check the token"),
    ],
)
def test_a_mistake_is_named_and_creates_nothing(home, platforms, bind, say, destination, advice):
    binding = bind("matrix", destination)
    assert advice in say(binding) and binding.deliveries.get().state == "failed"
    assert not [each for each in platforms.requests if each.path.endswith(("/createRoom", "/register"))]


def test_a_session_outlasts_a_failed_message(home, bind, say):
    binding = bind("matrix", f"{PASSWORD}/#lba")
    assert say(binding) and say(binding) and home.sign_ins == 1


@pytest.mark.parametrize(
    ("location", "base", "works"),
    [
        (f"https://www.home.example{WELL_KNOWN}", "https://matrix.example/", True),
        (f"http://www.home.example{WELL_KNOWN}", "https://matrix.example", False),
        (f"https://www.home.example{WELL_KNOWN}", "http://matrix.example", False),
        (WELL_KNOWN, "https://matrix.example", False),
    ],
)
def test_discovery_follows_redirects_but_only_with_tls(home, bind, say, location, base, works):
    home[f"/home.example{WELL_KNOWN}"] = (301, {"Location": location}, b"")
    home[f"/www.home.example{WELL_KNOWN}"] = {"m.homeserver": {"base_url": base}}
    error = say(bind("matrix", "matrixs://ada:p%40ss@home.example/#lab"))
    assert ("?discovery=no" in error, home.sign_ins, len(home.events)) == (not works, works, works)


def test_a_password_never_follows_a_redirect(home, platforms, bind, say):
    home[f"{API}/login"] = (307, {"Location": f"{platforms.url}/hook"}, b"")
    assert "Redirects are not followed" in say(bind("matrix", f"{PASSWORD}/#lab?discovery=no"))
    assert len(platforms.requests) == 1
