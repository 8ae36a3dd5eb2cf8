import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from accounts.models import User
from citizens.models import Seed
from runtime.models import AllowedModel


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


@pytest.mark.django_db(transaction=True)
def test_an_auditor_that_was_the_networks_own_model_stays_allowed():
    executor, small = MigrationExecutor(connection), "embedded:HuggingFaceTB/SmolLM2-360M-Instruct"
    latest = executor.loader.graph.leaf_nodes()
    try:
        executor.migrate([("citizens", "0007_cached_tokens")])
        Seed.objects.create(
            owner=User.objects.create(username="alice"), inference_hierarchy={"auditor": small}
        )
    finally:
        MigrationExecutor(connection).migrate(latest)
    assert AllowedModel.objects.get().name == small
