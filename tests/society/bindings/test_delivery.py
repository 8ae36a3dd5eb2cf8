import base64
import hashlib
import hmac

import pytest

from accounts.models import User
from feed.actions.posts import publish_post, set_hidden
from feed.models import Stimulus
from runtime import clock, jobs
from runtime.models import Job
from society.bindings import actions, delivery, removal
from society.models.bindings import Binding, Delivery
from tests.rules import fresh, refused

DOWN = (503, {}, b"")


def texts(server):
    return [request.json["data"]["post"]["text"] for request in server.requests]


def states(binding):
    return [each.state for each in binding.deliveries.order_by("id")]


@pytest.mark.parametrize("platform", ["imessage", "pager"])
def test_a_webhook_is_signed(world, ada, bind, server, platform):
    binding = bind(platform, f"{server.url}/hook", by=world.admin)
    secret = actions.new_signing_secret(binding, by=world.alice)
    post = world.post(ada, "Hello @all, café.")
    world.settle()
    [request] = server.requests
    signed = (
        f"{request.headers['webhook-id']}.{request.headers['webhook-timestamp']}.".encode() + request.body
    )
    digest = hmac.new(base64.b64decode(secret.removeprefix("whsec_")), signed, hashlib.sha256).digest()
    assert request.headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
    data = request.json["data"]
    assert (request.json["type"], data["platform"], data["channel_id"]) == ("post", platform, "lab")
    assert (data["post"]["id"], data["post"]["text"]) == (post.pk, "Hello @all, café.")
    assert "@all" not in data["text"]


def test_a_reply_says_whom_it_answers(world, ada, hook, server):
    world.post(ada, "Quite so.", parent=world.post(world.citizen("Bo")))
    world.settle()
    assert [each.json["data"]["text"] for each in server.requests] == ["Ada (AI), replying to Bo:\nQuite so."]


def test_a_post_without_a_working_binding_makes_no_job(world, ada, bind, server):
    bind("webchat")
    bind("discord")
    bind("pager", f"{server.url}/hook", by=world.admin, is_active=False)
    world.post(ada)
    assert not Job.objects.filter(name="society.share_post").exists()


def test_a_private_post_is_never_delivered(world, ada, hook, server):
    stimulus = Stimulus.objects.create(title="Between us", private=True)
    post = publish_post(ada, "A private answer.", enclave=ada.enclaves.first(), stimulus=stimulus)
    delivery.share_post(post=post.pk)
    world.settle()
    assert not server.requests
    assert not states(hook)


def test_a_post_that_is_hidden_before_its_retry_is_not_sent(world, time, ada, hook, server):
    server.routes["/hook"] = DOWN
    post = world.post(ada)
    world.settle()
    set_hidden(post, True)
    time.advance(60)
    world.settle()
    assert (len(server.requests), states(hook), hook.deliveries.get().words) == (1, ["cancelled"], "")


def test_a_failure_is_retried_in_order_under_the_same_id(world, time, ada, hook, server):
    server.routes["/hook"] = DOWN
    world.post(ada, "First of two.")
    world.post(ada, "And then another.")
    world.settle()
    assert (fresh(hook).status, fresh(hook).last_error) == ("failing", "127.0.0.1 answered with status 503.")
    server.routes["/hook"] = b"ok"
    time.advance(30)
    world.settle()
    assert texts(server) == ["First of two.", "First of two.", "And then another."]
    first, again, second = (request.headers["webhook-id"] for request in server.requests)
    assert first == again != second
    assert (fresh(hook).status, fresh(hook).last_delivered_at) == ("ready", clock.now())


def test_it_gives_up_after_six_tries(world, time, ada, hook, server):
    server.routes["/hook"] = DOWN
    delivery.send_message(hook, "Anyone there?")
    for pause in (0, *delivery.PAUSES, 9999):
        time.advance(pause)
        while jobs.run_next("network"):
            pass
    assert (len(server.requests), states(hook)) == (6, ["failed"])


def test_a_message_does_not_wait_more_than_a_day(time, hook, server):
    delivery.send_message(hook, "Old news.")
    time.advance(86_401)
    jobs.run_next("network")
    assert (server.requests, states(hook)) == ([], ["failed"])


def test_a_good_test_releases_what_was_waiting(world, ada, hook, server):
    server.routes["/hook"] = DOWN
    world.post(ada)
    world.settle()
    server.routes["/hook"] = b"ok"
    delivery.send_test(hook, by=world.alice)
    world.settle()
    assert [request.json["type"] for request in server.requests] == ["post", "test", "post"]


def test_switching_off_cancels_the_queue_but_not_tests(world, hook, server):
    delivery.send_message(hook, "Too late.")
    actions.change(hook, by=world.alice, is_active=False)
    with refused("binding_inactive"):
        delivery.send_message(hook, "Also too late.")
    delivery.send_test(hook, by=world.alice)
    world.settle()
    assert states(hook) == ["cancelled", "sent"]


def test_two_workers_send_once_and_a_dead_ones_delivery_is_taken_over(world, time, hook, server):
    delivery.send_message(hook, "Once.")
    delivery.deliver(binding=hook.pk)  # and it dies before storing the result
    world.settle()
    assert len(server.requests) == 1
    time.advance(delivery.LEASE_SECONDS)
    world.settle()
    assert states(hook) == ["sent"]


def test_messages_and_tests_are_limited(world, hook, server, monkeypatch):
    monkeypatch.setattr(delivery, "MESSAGES_PER_HOUR", 2)
    delivery.send_message(hook, "One.")
    delivery.send_test(hook, by=world.alice)
    with refused("delivery_rate_limit"):
        delivery.send_message(hook, "Three.")
    with refused("too_long"):
        delivery.send_message(hook, "x" * 801)
    actions.unbind(hook, by=world.alice)
    again = actions.bind(
        hook.seed, by=world.admin, platform=hook.platform, channel_id="new", destination=server.url
    )
    with refused("delivery_rate_limit"):
        delivery.send_test(again, by=world.alice)


@pytest.mark.parametrize(
    ("platform", "destination"),
    [
        ("pager", "http://127.0.0.1:{port}/hook"),
        ("pager", "http://localhost.:{port}/hook"),
        ("imessage", "http://0x7f.1:{port}/hook"),
        ("signal", "signal://127.0.0.1:{port}/+15555550100/+15555550101"),
        ("matrix", "matrix://token@localhost:{port}/#lab"),
        ("teams", "workflows://127.0.0.1:{port}/abc/def"),
        ("email", "mailto://a:b@mail.example:{port}?smtp=127.0.0.1"),
    ],
)
def test_only_staff_name_a_private_host(world, bind, server, platform, destination):
    destination = destination.format(port=server.server_port)
    with refused("private_address"):
        bind(platform, destination)
    assert bind(platform, destination, by=world.admin).has_destination


@pytest.mark.parametrize(
    ("platform", "destination"),
    [
        ("pager", "http://moved.example:{port}/hook"),
        ("signal", "signal://moved.example:{port}/+15555550100/+15555550101"),
        ("matrix", "matrix://token@moved.example:{port}/#lab"),
    ],
)
def test_a_name_that_leads_to_a_private_address_gets_nothing(world, bind, server, dns, platform, destination):
    dns.add("moved.example")
    binding = bind(platform, destination.format(port=server.server_port))
    delivery.send_message(binding, "Hello.")
    world.settle()
    assert (server.requests, states(binding)) == ([], ["failed"])
    assert "not on the public internet" in fresh(binding).last_error


def test_staffs_trust_does_not_pass_to_the_owners_next_destination(world, hook, server, dns):
    dns.add("moved.example")
    actions.change(hook, by=world.alice, destination=f"http://moved.example:{server.server_port}/hook")
    delivery.send_test(hook, by=world.admin)
    world.settle()
    assert (server.requests, states(hook)) == ([], ["failed"])


def test_staffs_trust_ends_with_their_post(world, hook, server):
    User.objects.filter(pk=world.admin.pk).update(is_staff=False)
    delivery.send_test(hook, by=world.alice)
    world.settle()
    assert (server.requests, states(hook)) == ([], ["failed"])


@pytest.mark.parametrize(
    ("platform", "destination", "path"),
    [("pager", "http://{}/first", "/first"), ("signal", "signal://{}/+15555550100/+15555550101", "/v2/send")],
)
def test_a_redirect_is_not_followed(world, bind, server, platform, destination, path):
    server.routes[path] = (307, {"Location": "/hook"}, b"")
    binding = bind(platform, destination.format(server.url.removeprefix("http://")), by=world.admin)
    delivery.send_test(binding, by=world.admin)
    world.settle()
    assert [request.path for request in server.requests] == [path]
    assert fresh(binding).last_error.endswith("Redirects are not followed.")


def test_a_changed_secret_key_is_a_visible_error_that_the_owner_can_mend(world, hook, server, settings):
    settings.SECRET_KEY = "another"
    delivery.send_test(hook, by=world.alice)
    world.settle()
    assert "cannot be read" in fresh(hook).last_error
    actions.change(hook, by=world.admin, destination=f"{server.url}/hook")
    actions.new_signing_secret(hook, by=world.alice)
    delivery.send_test(hook, by=world.alice)
    world.settle()
    assert states(hook) == ["failed", "sent"]


def test_binding_again_keeps_the_destination_and_makes_no_twin(world, bind, hook):
    assert bind(" Pager ", is_active=False).pk == hook.pk
    assert fresh(hook).has_destination
    assert bind("Google Chat").platform == "google-chat"


def test_a_seed_has_a_limited_number_of_bindings(bind, hook, monkeypatch):
    monkeypatch.setattr(actions, "MOST", 1)
    with refused("too_many_bindings"):
        bind("slack")


def test_upkeep_spares_what_is_queued_and_erases_an_owners_bindings(world, time, hook):
    sent = delivery.send_message(hook, "Done.")
    world.settle()
    delivery.send_message(hook, "Not yet.")
    time.advance(1)
    assert [row for rows in removal.outdated(clock.now()) for row in rows] == [sent]
    removal.erase(world.alice)
    assert not Binding.objects.exists()
    assert not Delivery.objects.exists()
