"""Writes the home that a later release must open: generated data, with every table and a run of every method.

Run it with the release that the archive is named after, and commit the archive unchanged from then on:

    python tests/upgrade/write_home.py tests/upgrade/format-1.tar.xz
"""

import json
import os
import sys
import tarfile
import tempfile
from pathlib import Path

import django
import pandas as pd

PEOPLE = 40
SEED = 3
PASSWORD = "an old password"
SETTINGS = {"fields": {"alpha": 0.8}, "ties": {"weights": [0.6, 0.2, 0.2]}, "matches": {"differ": ["gender"]}}


def fill():
    """Returns each role's token."""
    from django.contrib.auth.models import User
    from django.core.management import call_command

    from labeling import campaigns, links, queue, votes
    from labeling.digests import digest_of
    from labeling.models import Campaign
    from scoring.methods.registry import TASKS
    from scoring.runs import set_default_method, update_params
    from socialrec.accounts.access import Role, grant
    from socialrec.accounts.models import Token
    from socialrec.datasets.generated import generate
    from socialrec.datasets.models import Dataset, Person
    from socialrec.datasets.writing import import_frames
    from socialrec.jobs.models import Job

    call_command("migrate", verbosity=0)
    dataset = Dataset.objects.create(name="town", generated=True, rescore_hours=24)
    fields = {"diet": "food dinner recipe", "sports": "football match run", "work": "office meeting deadline"}
    tables = generate(PEOPLE, seed=SEED, contacts=400).tables
    tables["fields"] = pd.DataFrame({"name": list(fields), "seeds": list(fields.values())})
    import_frames(dataset, tables)
    accounts = {role.value: User.objects.create_user(role.value, password=PASSWORD) for role in Role}
    for role, account in accounts.items():
        grant(account, dataset, Role(role))

    campaign = Campaign(dataset=dataset, name="Topics")
    campaigns.start(campaign, accounts["manager"])
    voter = campaigns.join(campaign, accounts["labeler"])
    ballot, document = queue.take(voter)
    queue.cast(voter, ballot.entry_id, dict.fromkeys(fields, "negative"), digest_of(document.text))
    votes.decide(dataset, "manager", document.id, "diet", "positive", digest_of(document.text))
    links.issue_links(dataset, Person.objects.of(dataset).filter(active=True)[:2], days=30)

    for task, params in SETTINGS.items():
        update_params(dataset, task, **params)
    set_default_method(dataset, "items", "srui")
    for task in TASKS.values():
        for method in task.methods:
            call_command("score", "town", task=task.name, method=method, seed=SEED)
    call_command("evaluate", "town", task="ties")
    # Settings that no run has used yet.
    update_params(dataset, "ties", weights=[0.2, 0.2, 0.6])
    Job.objects.update(worker="")
    return {role: Token.issue(account, dataset, role != "reader") for role, account in accounts.items()}


def main(archive):
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(SOCIALREC_HOME=folder, SOCIALREC_VECTORS="none", DJANGO_SETTINGS_MODULE="socialrec.settings")
        django.setup()
        from django.db import connection
        from django.db.models.functions import Now

        from scoring.models import Run

        home = Path(folder)
        (home / "tokens.json").write_text(json.dumps(fill()))
        Run.objects.filter(replaced_at__lte=Now()).delete()
        connection.cursor().execute("VACUUM")
        connection.close()
        with tarfile.open(archive, "w:xz") as packed:
            for path in sorted(home.iterdir()):
                if path.name not in ("cache", "secret-key") and path.suffix != ".lock":
                    packed.add(path, path.name)


if __name__ == "__main__":
    main(sys.argv[1])
