from django.urls import path

from . import pages

urlpatterns = [
    path("seeds/import", pages.choose),
    path("seeds/import/<int:upload_id>", pages.preview),
    path("seeds/import/<int:upload_id>/discard", pages.discard),
    path("seeds/<str:seed_id>/export", pages.export),
]
