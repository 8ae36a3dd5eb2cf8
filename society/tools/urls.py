from django.urls import path

from . import views

urlpatterns = [
    path("seeds/<slug:seed_id>/tools", views.tools),
    path("seeds/<slug:seed_id>/tools/review", views.review),
]
