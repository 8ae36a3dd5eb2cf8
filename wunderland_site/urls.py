from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("wunderland_site.api")),
    path("admin/", admin.site.urls),
    path("", include("accounts.urls")),
    path("", include("moderation.urls")),
    path("", include("society.web.owners.urls")),
    path("", include("society.web.visitors.urls")),
]
