from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("datasets", "0002_label_edits"),
    ]

    operations = [
        migrations.AddField(
            model_name="dataset",
            name="reasons_name_buyers",
            field=models.BooleanField(
                default=False,
                help_text="When off, a friend is named only for a rating, never for a purchase or a play.",
            ),
        ),
    ]
