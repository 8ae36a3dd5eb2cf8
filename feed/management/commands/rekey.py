from typing import Any

from feed.models import SigningKey
from feed.provenance import signing
from runtime import commands, sealing
from runtime.live.events import emit
from runtime.transactions import write


class Command(commands.Command):
    help = "After the secret key was lost or replaced: have every citizen sign with a new key from now on."

    def run(self, options: dict[str, Any]) -> dict[str, Any]:
        with write():
            retired = signing.destroy(SigningKey.objects.all())
            sealing.note_key(replace=True)
            emit("status")
        self.say(f"Keys retired: {retired:,}. What they signed can still be verified.")
        return {"retired": retired}
