import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from citizens.models import Seed


@pytest.mark.django_db(transaction=True)
def test_a_citizens_evolution_switch_moves_to_its_seed():
    executor, before = MigrationExecutor(connection), ("citizens", "0005_budgets_and_hierarchy")
    latest = executor.loader.graph.leaf_nodes()
    try:
        old = executor.migrate([before]).apps
        owner = old.get_model("accounts", "User").objects.create(username="alice")
        for name, evolves in (("ada", True), ("eve", False)):
            seed = old.get_model("citizens", "Seed").objects.create(owner=owner, name=name)
            old.get_model("citizens", "Citizen").objects.create(seed=seed, handle=name, evolves=evolves)
    finally:
        MigrationExecutor(connection).migrate(latest)
    assert dict(Seed.objects.values_list("name", "evolves")) == {"ada": True, "eve": False}
