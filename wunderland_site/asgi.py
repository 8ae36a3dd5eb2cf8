import os

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application
from django.urls import path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "wunderland_site.settings")
_http = get_asgi_application()

from channels.auth import AuthMiddlewareStack  # noqa: E402 - these need the apps loaded

from runtime.live.socket import LiveSocket  # noqa: E402

application = ProtocolTypeRouter(
    {"http": _http, "websocket": AuthMiddlewareStack(URLRouter([path("live", LiveSocket.as_asgi())]))}
)
