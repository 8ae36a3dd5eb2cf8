from django.urls import path

from . import call_views, views

urlpatterns = [
    path("approvals", views.queue),
    path("approvals/changes", views.changes),
    path("approvals/decide", views.decide),
    path("approvals/history", views.history),
    path("approvals/calls", call_views.arrivals),
    path("approvals/calls/<int:call_id>", call_views.verdict),
]
