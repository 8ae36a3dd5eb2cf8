from django.urls import path

from . import chat_pages, pages

_ONE = "seeds/<slug:seed_id>/channels/<int:binding_id>"

urlpatterns = [
    path("seeds/<slug:seed_id>/channels", pages.channels),
    path("seeds/<slug:seed_id>/channels/new", pages.new),
    path(_ONE, pages.detail),
    path(f"{_ONE}/on", pages.switch, {"on": True}),
    path(f"{_ONE}/off", pages.switch, {"on": False}),
    path(f"{_ONE}/test", pages.test),
    path(f"{_ONE}/secret", pages.renew_secret),
    path(f"{_ONE}/remove", pages.remove),
    path("chat/<slug:seed_id>", chat_pages.page),
    path("chat/<slug:seed_id>/turns/<int:turn_id>", chat_pages.turn),
    path("chat/<slug:seed_id>/erase", chat_pages.erase),
]
