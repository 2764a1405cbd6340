"""The record that a form was sent. It holds only keyed digests and ciphertext."""

from datetime import timedelta

from django.db import models
from django.utils import timezone

# Long enough to reload a page that shows a new password, short enough that a browser left open gives none away.
ANSWER_LIFETIME = timedelta(minutes=10)
# No form takes this long, so its web process has died and the form may be sent again.
ABANDONED_AFTER = timedelta(minutes=2)


class Submission(models.Model):
    digest = models.CharField(primary_key=True, max_length=64, help_text="Of the rendered form and all its values.")
    form = models.CharField(max_length=64, db_index=True, help_text="A digest of the rendered form alone.")
    sent_at = models.DateTimeField(default=timezone.now, db_index=True)
    answer = models.BinaryField(null=True, help_text="Encrypted. Null until there is one, and empty once forgotten.")

    def __str__(self) -> str:
        return f"Submission at {self.sent_at}"
