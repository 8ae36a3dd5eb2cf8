from django.urls import path

from . import call_views, views

urlpatterns = [
    path("approvals", views.queue, name="approvals"),
    path("approvals/changes", views.changes, name="approvals_changes"),
    path("approvals/decide", views.decide, name="approvals_decide"),
    path("approvals/history", views.history, name="approvals_history"),
    path("approvals/calls", call_views.arrivals, name="calls"),
    path("approvals/calls/<int:call_id>", call_views.verdict, name="call"),
]
