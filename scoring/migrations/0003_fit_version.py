from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0002_freshness_and_erasures"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="fit_version",
            field=models.IntegerField(default=1, help_text="Of the format of its file."),
        ),
    ]
