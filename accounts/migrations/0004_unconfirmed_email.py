from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("accounts", "0003_provenance_and_payments")]
    operations = [
        migrations.AddField(
            model_name="user",
            name="unconfirmed_email",
            field=models.EmailField(
                blank=True, help_text="It becomes the email address once it is confirmed.", max_length=254
            ),
        )
    ]
