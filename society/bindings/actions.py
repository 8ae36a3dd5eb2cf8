"""Binding a seed to a channel, and changing the binding."""

from typing import Any

from accounts.access import require_owner
from accounts.models import User
from accounts.tokens import digest_of
from citizens.models import Seed
from runtime import clock
from runtime.addresses import is_plainly_private
from runtime.isolation import require_no_fork
from runtime.refusals import Refusal
from runtime.sealing import seal, unseal
from runtime.transactions import write
from runtime.validation import InvalidField, clean_text
from society.models.bindings import Binding, Delivery

from . import apprising, delivery, platforms, telegram, webhook

MOST = 20
MAX_DESTINATION_LENGTH = 2000
MAX_DAILY_MESSAGES = 10_000


@write()
def bind(
    seed: Seed,
    *,
    by: User,
    platform: str,
    channel_id: str,
    is_active: bool = True,
    destination: str = "",
    daily_messages: int | None = None,
    listens: bool | None = None,
) -> Binding:
    """Binding the same channel again changes that binding, and keeps its destination if none is given."""
    require_owner(by, seed.owner_id)
    names = {
        "platform": platforms.usual_name(_clean_name("platform", platform, 40)),
        "channel_id": _clean_name("channel_id", channel_id, 200),
    }
    binding = seed.bindings.filter(**names).first()
    if binding is None:
        if seed.bindings.count() >= MOST:
            raise Refusal("too_many_bindings", f"A seed has at most {MOST} bindings.", status=409)
        binding = seed.bindings.create(**names)
    given: Any = {"destination": destination or None, "daily_messages": daily_messages, "listens": listens}
    return change(binding, by=by, is_active=is_active, **given)


@write()
def change(
    binding: Binding,
    *,
    by: User,
    is_active: bool | None = None,
    destination: str | None = None,
    daily_messages: int | None = None,
    listens: bool | None = None,
) -> Binding:
    """What is not given stays as it is. An empty destination erases the stored one."""
    require_owner(by, binding.seed.owner_id)
    binding.refresh_from_db()
    if is_active is not None:
        if not isinstance(is_active, bool):
            raise InvalidField("is_active", "give true or false.")
        binding.is_active = is_active
    if daily_messages is not None:
        if type(daily_messages) is not int or not 1 <= daily_messages <= MAX_DAILY_MESSAGES:
            raise InvalidField("daily_messages", f"give a whole number from 1 to {MAX_DAILY_MESSAGES:,}.")
        binding.daily_messages = daily_messages
    if destination is not None:
        _set_destination(binding, destination, by)
    if listens is not None and listens != binding.listens:
        if not isinstance(listens, bool) or binding.is_webchat:
            raise InvalidField("listens", "give true or false, for any platform but the webchat.")
        binding.listens_since = clock.now() if listens else None
    _arrange_polling(binding)
    binding.save()
    if not binding.can_deliver:
        why = "The binding was switched off." if binding.has_destination else "The destination was erased."
        delivery.queued(binding.pk).update(state=Delivery.State.CANCELLED, error=why)
    elif destination:
        delivery.resume(binding.pk)
    return binding


@write()
def new_signing_secret(binding: Binding, *, by: User) -> str:
    """Replace a webhook's secret. This is the only time that it is shown."""
    require_owner(by, binding.seed.owner_id)
    if not signs(binding):
        message = "Only a webhook, or a binding that listens by one, has a signing secret."
        raise Refusal("not_a_webhook", message, status=409)
    secret = webhook.new_secret()
    binding.sealed_signing_secret = seal(secret)
    binding.save(update_fields=["sealed_signing_secret"])
    return secret


@write()
def add(seed: Seed, *, by: User, **details: Any) -> tuple[Binding, str | None]:
    """`bind`, for a channel that is not bound yet. A webhook comes with its signing secret."""
    known = set(seed.bindings.values_list("pk", flat=True))
    binding = bind(seed, by=by, **details)
    if binding.pk in known:
        raise InvalidField("channel_id", "the seed is already bound to that channel.", code="already_bound")
    return binding, new_signing_secret(binding, by=by) if signs(binding) else None


def signs(binding: Binding) -> bool:
    """Whether what it sends or hears is signed."""
    return platforms.named(binding.platform).is_webhook or (
        binding.listens and binding.platform != "telegram"
    )


@write()
def unbind(binding: Binding, *, by: User) -> None:
    require_owner(by, binding.seed.owner_id)
    binding.delete()


def _arrange_polling(binding: Binding) -> None:
    digest = None
    if binding.platform == "telegram" and binding.listens and binding.can_deliver:
        digest = digest_of(telegram.Bot.at(unseal(binding.sealed_destination)).token)
        if Binding.objects.filter(bot_digest=digest).exclude(pk=binding.pk).exists():
            problem = (
                "Telegram gives a bot's messages to one reader, and another binding listens with this bot."
            )
            raise InvalidField("listens", problem, code="bot_in_use")
    if digest != binding.bot_digest:
        binding.bot_digest, binding.poll_offset, binding.poll_at = (
            digest,
            None,
            clock.now() if digest else None,
        )


def _clean_name(field: str, given: object, limit: int) -> str:
    if not isinstance(given, str):
        raise InvalidField(field, "give a text.")
    return " ".join(clean_text(field, given, limit).split())


def _set_destination(binding: Binding, destination: object, by: User) -> None:
    if not isinstance(destination, str):
        raise InvalidField("destination", "give a text.")
    destination = clean_text("destination", destination, MAX_DESTINATION_LENGTH, required=False)
    platform = platforms.named(binding.platform)
    if destination:
        require_no_fork()
        _check_destination(platform, destination, by)
    if platform.is_webhook and not binding.sealed_signing_secret:
        binding.sealed_signing_secret = seal(webhook.new_secret())
    binding.sealed_destination, binding.sealed_session = destination and seal(destination), ""
    binding.vouched_by = by if destination and by.is_staff else None
    binding.last_error, binding.last_error_at = "", None


def _check_destination(platform: platforms.Platform, destination: str, by: User) -> None:
    if not (platform.plugin or platform.is_webhook):
        raise InvalidField("destination", "a webchat has none.", code="bad_destination")
    if not destination.isprintable():
        raise InvalidField("destination", "give it on one line.", code="bad_destination")
    host = apprising.host_of(platform, destination) if platform.plugin else webhook.host_of(destination)
    if host and is_plainly_private(host) and not by.is_staff:
        problem = "only staff can name a host that is not on the public internet."
        raise InvalidField("destination", problem, code="private_address")
