from django.urls import path

from . import pages

urlpatterns = [
    path("seeds", pages.directory),
    path("seeds/new", pages.new),
    path("seeds/<slug:seed_id>", pages.overview),
    path("seeds/<slug:seed_id>/edit", pages.edit),
    path("seeds/<slug:seed_id>/register", pages.register),
    path("seeds/<slug:seed_id>/delete", pages.delete),
]
