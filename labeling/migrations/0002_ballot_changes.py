from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models import OuterRef, Subquery, Value
from django.db.models.functions import Coalesce


def fill_digests(apps: Apps, schema_editor: object) -> None:
    """A cast ballot was given on the text that its votes record."""
    Ballot, FieldVote = apps.get_model("labeling.Ballot"), apps.get_model("labeling.FieldVote")
    votes = FieldVote.objects.filter(
        dataset=OuterRef("entry__campaign__dataset"),
        document=OuterRef("entry__document"),
        voter=OuterRef("voter__name"),
    )
    own = Ballot.objects.filter(pk=OuterRef("pk")).values(digest=Subquery(votes.values("text_digest")[:1]))
    Ballot.objects.filter(state="cast").update(text_digest=Coalesce(Subquery(own), Value("")))


class Migration(migrations.Migration):
    dependencies = [
        ("labeling", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="ballot",
            name="earlier",
            field=models.JSONField(
                blank=True, default=list, help_text="Its answer before each change, the oldest first."
            ),
        ),
        migrations.AddField(
            model_name="ballot",
            name="text_digest",
            field=models.CharField(blank=True, help_text="MD5 of the text that was answered.", max_length=32),
        ),
        migrations.RunPython(fill_digests, migrations.RunPython.noop),
    ]
