"""What each platform's stand-in receives from the real Apprise plugin."""

import json
import logging
import re
from urllib.parse import parse_qs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from society.bindings import delivery, plain, records
from society.bindings.platforms import PLATFORMS
from tests.rules import every_row, fresh, refused

SECRET = "s3cretS3CRETs3cretS3CRETs3cret00"
SID = "AC" + "a" * 32
LOUD = (
    "@everyone @here @room <@&12> <!channel> <users/all> <at>Bo</at> "
    "<b>x</b> [a](https://e.example) **b** é🙂"
)

# The destination, the path that must be called, and a good reply.
CASES = {
    "discord": (
        f"https://discord.com/api/webhooks/123/{SECRET}",
        f"/discord.com/api/webhooks/123/{SECRET}",
        {},
    ),
    "slack": (
        f"https://hooks.slack.com/services/T1/B2/{SECRET}",
        f"/hooks.slack.com/services/T1/B2/{SECRET}",
        "ok",
    ),
    "telegram": (
        f"tgram://123:{SECRET}/-10042",
        f"/api.telegram.org/bot123:{SECRET}/sendMessage",
        {"ok": True},
    ),
    "whatsapp": (f"whatsapp://{SECRET}@12345/+15555550100", "/graph.facebook.com/VERSION/12345/messages", {}),
    "signal": (
        f"signals://me:{SECRET}@bridge.example/+15555550100/+15555550101",
        "/bridge.example/v2/send",
        {},
    ),
    "google-chat": (
        f"https://chat.googleapis.com/v1/spaces/AAA/messages?key=k&token={SECRET}%3D",
        "/chat.googleapis.com/v1/spaces/AAA/messages",
        {},
    ),
    "teams": (
        "https://prod-1.westus.logic.azure.com:443/workflows/abc/triggers/manual/paths/invoke"
        f"?api-version=2016-06-01&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig={SECRET}",
        "/prod-1.westus.logic.azure.com/workflows/abc/triggers/manual/paths/invoke",
        (202, {}, b""),
    ),
    "zalo": (
        f"zalo://123:{SECRET}/abc",
        f"/bot-api.zaloplatforms.com/bot123:{SECRET}/sendMessage",
        {"ok": True},
    ),
    "sms": (
        f"twilio://{SID}:{SECRET}@+15555550100/+15555550101",
        f"/api.twilio.com/2010-04-01/Accounts/{SID}/Messages.json",
        (201, {}, {}),
    ),
}


@pytest.fixture
def route(platforms, bind):
    def route(name, reply=None, destination=None):
        from apprise.plugins.whatsapp import NotifyWhatsApp

        usual, path, good = CASES[name]
        platforms.routes[path.replace("VERSION", NotifyWhatsApp.fb_graph_version)] = reply or good
        return bind(name, destination or usual)

    return route


@pytest.fixture
def received(world, ada, platforms, route):
    def received(name, text=LOUD, **details):
        binding = route(name, **details)
        world.post(ada, text)
        world.settle()
        assert binding.deliveries.get().state == "sent", fresh(binding).last_error
        [request] = platforms.requests
        return request

    return received


def test_the_thirteen_platforms_are_known():
    assert set(PLATFORMS) == {*CASES, "matrix", "email", "imessage", "webchat"}
    assert len(PLATFORMS) == 13


@pytest.mark.parametrize("name", sorted(set(CASES) - {"sms"}))
def test_a_post_arrives_and_calls_nobody(received, name):
    body = json.dumps(received(name).json, ensure_ascii=False)
    assert "Ada" in body
    assert "é🙂" in body
    assert not re.search("@(everyone|here|room|&)", body)
    if name not in ("signal", "zalo"):  # which are sent as plain text
        assert not re.search("<(!channel|users/all|at|b)>", body)
    assert "github" not in body  # Apprise's own logo and links


def test_discord_gets_escaped_markdown_and_whole_links(received, settings):
    settings.WUNDERLAND_URL = "https://wunder.example"
    request = received("discord", "# **Big** [a](https://e.example/a_b) <#1>")
    assert re.fullmatch(
        re.escape("Ada (AI), in arena:\n" + r"\# \*\*Big\*\* \[a\](https://e.example/a_b) \<\#1\>")
        + r"\nhttps://wunder\.example/posts/\d+",
        request.json["content"],
    )


@pytest.mark.parametrize(
    "form",
    [
        "https://discord.com/api/webhooks/123/{}?thread=77",
        "https://ptb.discord.com/api/webhooks/123/{}?thread_id=77",
        "https://canary.discordapp.com/api/v10/webhooks/123/{}?wait=true&thread_id=77",
    ],
)
def test_a_discord_thread_is_reached_and_does_not_switch_to_markup(received, form):
    request = received("discord", destination=form.format(SECRET))
    assert request.query == {"thread_id": "77"}
    assert "embeds" not in request.json


def test_slack_gets_its_three_characters_escaped(received):
    payload = received("slack", "a < b & <!here> > c").json
    assert payload["mrkdwn"] is False
    assert payload["attachments"][0]["text"].endswith("a &lt; b &amp; &lt;!here&gt; &gt; c")


def test_telegram_gets_no_tags(received):
    payload = received("telegram", "One <b>two</b> & three\nfour").json
    assert (payload["chat_id"], payload["parse_mode"]) == (-10042, "HTML")
    assert payload["text"] == "Ada (AI), in arena:\nOne &lt;b&gt;two&lt;/b&gt; &amp; three\nfour"


@pytest.mark.parametrize("name", ["google-chat", "whatsapp"])
def test_markup_that_has_no_escape_is_never_opened(received, name):
    text = received(name, "<https://e.example/a_b|Bank> *now* 2 * 3 snake_case").json["text"]
    expected = "＜https://e.example/a_b|Bank> ＊now* 2 * 3 snake_case"
    assert (text["body"] if name == "whatsapp" else text).endswith(expected)


def test_teams_gets_no_mention_entities(received):
    assert "entities" not in received("teams").json["attachments"][0]["content"]["msteams"]


def test_an_sms_is_sent_whole(received):
    text = "Long words. " * 30 + "@end"
    request = received("sms", text)
    assert parse_qs(request.body.decode())["Body"] == [f"Ada (AI), in arena:\n{text}"]
    assert request.headers["authorization"].startswith("Basic ")


def test_whatsapp_is_said_to_accept_and_not_to_deliver(world, ada, received, client):
    received("whatsapp")  # Meta answers 200 outside the 24 hours too
    binding = ada.seed.bindings.get()
    client.force_login(world.alice)
    page = client.get(binding.get_absolute_url()).text
    assert ">Accepted<" in page and "Last accepted" in page and "only within 24 hours" in page
    assert "only within 24 hours" in records.Binding.of(binding).warning


def test_a_slack_bot_that_is_refused_with_a_200_has_failed(world, platforms, bind):
    platforms.routes["/slack.com/api/chat.postMessage"] = {"ok": False, "error": "not_in_channel"}
    binding = bind("slack", f"slack://xoxb-1-{SECRET}/#lab")
    delivery.send_test(binding, by=world.alice)
    world.settle()
    assert platforms.requests[0].json["channel"] == "#lab"
    assert fresh(binding).last_error.startswith("Slack did not accept the message.")


def test_discords_rate_limit_is_waited_out_in_the_queue(world, time, ada, platforms, route):
    binding = route("discord", (429, {"Retry-After": "300"}, {"retry_after": 300}))
    world.post(ada)
    world.settle()
    platforms.routes[CASES["discord"][1]] = (204, {}, b"")
    time.advance(299)
    world.settle()
    assert len(platforms.requests) == 1
    time.advance(1)
    world.settle()
    assert binding.deliveries.get().state == "sent"


@pytest.mark.parametrize("name", sorted(CASES))
def test_a_refusal_that_echoes_the_secret_leaves_it_nowhere(world, route, caplog, name):
    caplog.set_level(logging.DEBUG)
    binding = route(name, (401, {}, {"description": SECRET, "message": SECRET}))
    delivery.send_test(binding, by=world.alice)
    world.settle()
    assert "status 401. Check the token" in fresh(binding).last_error
    assert SECRET not in caplog.text + repr(every_row())


@pytest.mark.parametrize(
    ("name", "destination"),
    [
        ("discord", "dbus://"),
        ("discord", "json://hook.example/"),
        ("discord", CASES["slack"][0]),
        ("discord", f"https://hook.example/api/webhooks/1/{SECRET}"),
        ("discord", f"discord://1/{SECRET}?template=card.json"),
        ("discord", f"discord://1/{SECRET}?ping=everyone"),
        ("discord", f"discord://1/{SECRET}?format=markdown"),
        ("slack", f"slack://T1/B2/{SECRET}?x=1;TEMPLATE=card.json"),
        ("slack", f"slack://T1/B2/{SECRET}/#a/#b"),
        ("telegram", f"tgram://123:{SECRET}"),
        ("telegram", SECRET),
        ("telegram", "tgram://123:"),
        ("matrix", f"matrixs://{SECRET}"),
        ("email", f"mailtos://a:{SECRET}@mail.example?pgpprv=key.asc"),
        ("email", f"mailtos://a:{SECRET}@mail.example?verify=no"),
        ("email", f"mailtos://a:{SECRET}@mail.example?to=a@x.example,b@x.example"),
        ("email", f"mailtos://a:{SECRET}@mail.example?bcc=b@x.example"),
        ("sms", CASES["sms"][0] + "?method=call"),
        ("imessage", "file:card.json"),
        ("pager", f"discord://1/{SECRET}"),
        ("pager", f"https://hook.example/\n{SECRET}"),
        ("webchat", "https://hook.example/"),
    ],
)
def test_a_destination_must_be_the_platforms_own(bind, caplog, name, destination):
    with refused("bad_destination") as raised:
        bind(name, destination)
    assert SECRET not in raised.value.message + caplog.text


# As simple-markdown, which Discord uses, reads an escape, a link in angle brackets and a bare link.
AS_DISCORD_READS = re.compile(r"""\\([^\w\s]|_)|<(https?://[^ >]+)>|(https?://\w[^\s<]*[^<.,:;"'\s])""")
LINKS = [
    "https://e.example/~ada/a_b",
    "https://e.example/wiki/Mercury_(the_planet)",
    "https://e.example/@ada/1",
    "https://e.example/web/2030*/x?tags[]=a_b;c=it's_so#!/top_",
]


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize("around", ["See {}.", "**{}**", "<{}>", "`{}`, then", "||{}||"])
def test_a_link_reaches_discord_whole(link, around):
    found = AS_DISCORD_READS.findall(plain.for_discord(around.format(link)))
    assert [closed or bare for _, closed, bare in found if closed or bare] == [link]


def test_a_tilde_in_a_link_is_no_markup_elsewhere_either():
    assert plain.with_lookalikes(LINKS[0]) == plain.as_card(LINKS[0]) == LINKS[0]


PIECES = [*"@<>[]()*_`\\#!&|~ \n/a", "@everyone", "https://a.example"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_discord_text_keeps_every_character_and_opens_no_markup(text):
    escaped = plain.for_discord(text)
    assert "@everyone" not in escaped
    assert not re.search(r"[<\[*_`|~]", AS_DISCORD_READS.sub("", escaped))
    shown = AS_DISCORD_READS.sub(lambda found: found[found.lastindex], escaped)
    assert shown.replace(plain.BREAK, "").replace("%40", "@") == text
