import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labeling", "0003_forget_deleted_names"),
    ]

    operations = [
        migrations.AlterField(
            model_name="tiescore",
            name="score",
            field=models.IntegerField(
                validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(10)]
            ),
        ),
    ]
