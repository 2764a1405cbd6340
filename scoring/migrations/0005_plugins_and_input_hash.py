from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("scoring", "0004_versions")]

    operations = [
        migrations.RemoveField("run", "label_edits"),
        migrations.RenameField("run", "recipe", "input_hash"),
        migrations.AlterField("run", "method", models.CharField(max_length=255)),
        migrations.AlterField(
            "tasksettings",
            "default_method",
            models.CharField(blank=True, help_text="Empty for the task's own default.", max_length=255),
        ),
    ]
