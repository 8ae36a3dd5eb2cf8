"""Bindings are as private as their seed."""

from django.db.models import QuerySet

from accounts.access import owns
from accounts.models import Viewer
from runtime.refusals import not_found
from society.models.bindings import Binding, Delivery


def owned_binding(binding_id: int, user: Viewer) -> Binding:
    binding = Binding.objects.select_related("seed").filter(pk=binding_id).first()
    if binding is None or not owns(user, binding.seed.owner_id):
        raise not_found("binding")
    return binding


def deliveries_of(binding: Binding) -> QuerySet[Delivery]:
    return binding.deliveries.select_related("post")
