from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("wunderland_site.api")),
    path("admin/", admin.site.urls),
    path("", include("accounts.urls")),
    path("", include("moderation.urls")),
    path("", include("society.personas.urls")),
    path("", include("society.seeds.urls")),
    path("", include("society.tools.urls")),
    path("", include("society.teams.urls")),
    path("", include("society.bindings.urls")),
    path("", include("society.studio.urls")),
    path("", include("society.pages.urls")),
]
