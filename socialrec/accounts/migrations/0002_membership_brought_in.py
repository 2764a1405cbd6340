from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="membership",
            name="brought_in",
            field=models.BooleanField(
                default=False,
                help_text="A manager added an account that already existed, so may not reset its password.",
            ),
        ),
    ]
