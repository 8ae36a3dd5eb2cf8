from django.urls import path
from django.views.generic import RedirectView

from . import frame

urlpatterns = [
    path("", RedirectView.as_view(url="/world")),
    path("healthz", frame.healthz),
    path("frame/badge", frame.badge),
    path("frame/banner", frame.banner),
]
