from typing import Any

from django.db import migrations

SMALL = "embedded:HuggingFaceTB/SmolLM2-360M-Instruct"


def keep_allowed(apps: Any, schema_editor: Any) -> None:
    """A role could name it as the network's own model, which `embedded` may cease to be."""
    chosen = [
        *apps.get_model("runtime", "Network").objects.values_list("router_model", "auditor_model", "fallback_models"),
        *apps.get_model("citizens", "Seed").objects.values_list("inference_hierarchy", flat=True),
    ]
    if any(SMALL in str(each) for each in chosen):
        apps.get_model("runtime", "AllowedModel").objects.get_or_create(name=SMALL)


class Migration(migrations.Migration):
    dependencies = [("citizens", "0007_cached_tokens"), ("runtime", "0005_provenance_and_payments")]
    operations = [migrations.RunPython(keep_allowed, migrations.RunPython.noop)]
