from django.db import models

from socialrec.datasets.models import Item, Person


class Candidate(models.Model):
    user = models.ForeignKey(Person, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    item = models.ForeignKey(Item, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    rank = models.IntegerField()
    score = models.FloatField()
    reasons = models.JSONField()

    class Meta:
        app_label = "stock"
        indexes = [models.Index(fields=["user", "rank"])]
