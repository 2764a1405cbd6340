from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("datasets", "0004_repair_profiles")]

    operations = [
        migrations.RenameField("dataset", "label_edits", "versions"),
        migrations.AlterField(
            "dataset",
            "versions",
            models.JSONField(
                blank=True,
                default=dict,
                editable=False,
                help_text="Per table and per task's settings, its changes so far.",
            ),
        ),
    ]
