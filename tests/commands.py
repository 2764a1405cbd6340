"""Runs the `socialrec` command as a process, with the product's own settings and the home given."""

import os
import subprocess
import sys

from tests.servers import ROOT


def launch(home, *arguments, python=(), stdout=subprocess.PIPE, **variables):
    own = ("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE")
    env = {name: value for name, value in os.environ.items() if name not in own}
    env |= {"SOCIALREC_HOME": str(home), "PYTHONPATH": str(ROOT), **variables}
    command = [sys.executable, *python, "-m", "socialrec", *arguments]
    return subprocess.Popen(command, env=env, stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8")


def run(*arguments, **options):
    process = launch(*arguments, **options)
    output, errors = process.communicate()
    return process.returncode, output, errors
