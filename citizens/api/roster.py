"""Citizens as records, for the routes of every app."""

from django.db.models import QuerySet

from accounts.models import Viewer
from citizens import models
from citizens.records import Citizen
from runtime.api.shapes import Page, Paging
from runtime.models import Network


def shown(citizen: models.Citizen, viewer: Viewer) -> Citizen:
    return Citizen.of(citizen, viewer, Network.current())


def listed(citizens: QuerySet[models.Citizen], viewer: Viewer, paging: Paging) -> Page[Citizen]:
    network = Network.current()
    return paging.page(citizens.select_related("seed__owner"), lambda c: Citizen.of(c, viewer, network), "id")
