import re
import subprocess

from django.core.management import call_command

from socialrec.jobs.models import Job, Status
from tests.servers import ROOT, finished


def test_the_examples_of_the_api_manual_work_in_order(
    curl, server, make_dataset, generated_tables, tmp_path, monkeypatch, capsys
):
    make_dataset("demo", **generated_tables)
    call_command("token", "my-site", "--dataset", "demo", "--write")
    monkeypatch.setenv("TOKEN", capsys.readouterr().out.split()[-1])
    monkeypatch.setenv("API", f"{server.url}/api/v1/datasets/demo")
    examples = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    assert {language for language, _ in examples} == {"sh", "python"}
    names = {}
    for language, code in examples:
        if language == "python":
            exec(code, names)
        else:
            subprocess.run(["sh", "-ec", code], cwd=tmp_path, check=True)
        assert {finished(job).status for job in Job.objects.all()} <= {Status.SUCCEEDED}
