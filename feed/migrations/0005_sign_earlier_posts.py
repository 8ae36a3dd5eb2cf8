"""Sign the posts that were published before signing existed, each marked as late."""

import secrets
from typing import Any

from django.db import migrations

from feed.provenance import canonical
from runtime.sealing import seal

BATCH = 2000


def sign(apps: Any, editor: Any) -> None:
    Post, Proof, SigningKey = (apps.get_model("feed", name) for name in ("Post", "Proof", "SigningKey"))
    fields = ("id", "author", "text", "published_at", "private", "hidden", *canonical.CONTENT)
    keys: dict[int, tuple[Any, str]] = {}
    last = 0
    while posts := list(Post.objects.filter(pk__gt=last).order_by("pk").values(*fields)[:BATCH]):
        proofs = []
        for post in posts:
            if post["author"] not in keys:
                private_key = secrets.token_hex(32)
                public_key = canonical.public_key_of(private_key)
                key = SigningKey(citizen_id=post["author"], public_key=public_key, sealed_key=seal(private_key))
                keys[post["author"]] = key, private_key
            signed = canonical.sign(post, *keys[post["author"]], secrets.token_hex(16), late=True)
            proof = Proof(post_id=post["id"], **signed)
            if post["hidden"] and not post["text"]:
                proof.salt = ""
            proofs.append(proof)
        Proof.objects.bulk_create(proofs)
        last = posts[-1]["id"]
    SigningKey.objects.bulk_create([key for key, _ in keys.values()], BATCH)
    SigningKey.objects.filter(citizen__handle__startswith="_former-").update(sealed_key="")


def unsign(apps: Any, editor: Any) -> None:
    for name in ("Anchor", "Proof", "SigningKey"):
        apps.get_model("feed", name).objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("feed", "0004_provenance_and_payments")]
    operations = [migrations.RunPython(sign, unsign)]
