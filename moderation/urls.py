from django.urls import path

from . import views

urlpatterns = [
    path("approvals", views.queue),
    path("approvals/changes", views.changes),
    path("approvals/decide", views.decide),
    path("approvals/history", views.history),
]
