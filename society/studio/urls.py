from django.urls import path

from . import leaving

urlpatterns = [
    path("account/delete", leaving.delete_account),
]
