from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("moderation", "0007_pack_drafts")]
    operations = [migrations.RemoveField(model_name="draft", name=name) for name in ("prompt", "layers", "urge")]
