import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("datasets", "0005_versions"),
    ]

    operations = [
        migrations.CreateModel(
            name="Event",
            fields=[
                ("revision", models.IntegerField(default=0, editable=False)),
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                ("key", models.CharField(max_length=255, verbose_name="id")),
                ("user", models.CharField(blank=True, max_length=255)),
                ("item", models.CharField(max_length=255)),
                ("type", models.CharField(max_length=255)),
                ("session", models.CharField(blank=True, max_length=255)),
                ("time", models.DateTimeField(blank=True, null=True)),
                ("count", models.IntegerField(default=1, validators=[django.core.validators.MinValueValidator(0)])),
                ("request", models.CharField(blank=True, max_length=255)),
                (
                    "dataset",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="datasets.dataset",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(fields=["dataset", "user"], name="datasets_ev_dataset_97e33c_idx"),
                    models.Index(
                        condition=models.Q(("session", ""), _negated=True),
                        fields=["dataset", "session"],
                        name="datasets_event_session",
                    ),
                ],
                "constraints": [models.UniqueConstraint(fields=("dataset", "key"), name="datasets_event_key")],
            },
        ),
    ]
