from django.contrib import admin
from django.urls import include, path

from society.web.api import hooks, mcp

urlpatterns = [
    path("api/v1/", include("wunderland_site.api")),
    path("mcp", mcp.endpoint, name="mcp"),
    path("hooks/<int:binding_id>", hooks.message, name="hook"),
    path("admin/", admin.site.urls),
    path("", include("accounts.urls")),
    path("", include("moderation.urls")),
    path("", include("society.web.owners.urls")),
    path("", include("society.web.visitors.urls")),
]
