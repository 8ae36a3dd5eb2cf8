import os
from typing import Any

import django
from channels.routing import ProtocolTypeRouter, URLRouter
from django.urls import path, re_path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wunderland_site.settings")
django.setup(set_prefix=False)

from channels.auth import AuthMiddlewareStack  # noqa: E402 - these need the apps loaded

from runtime.web.handler import Handler  # noqa: E402
from runtime.web.socket import LiveSocket, no_such_socket  # noqa: E402

sockets: list[Any] = [path("live", LiveSocket.as_asgi(), name="live")]
_otherwise = re_path("", no_such_socket, name="unknown")  # type: ignore[arg-type]
application = ProtocolTypeRouter(
    {"http": Handler(), "websocket": AuthMiddlewareStack(URLRouter([*sockets, _otherwise]))}
)
