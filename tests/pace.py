"""The order in which the files of tests start."""

import pytest

# These take longest, and no process should be left with one at the end. The contract is ahead of all that score, so
# that they do not each compile the kernels.
FIRST = [
    "scoring/test_contract.py",
    "service/test_server_faults.py",
    "service/test_worker_faults.py",
    "access/test_schema.py",
    "labeling/test_browser.py",
    "reasons/test_truth.py",
    "service/test_waiting.py",
    "upgrade/test_old_home.py",
]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The rest go by name. pytest-django would leave all that start a server or a browser to the end."""

    def turn(item):
        file = item.nodeid.partition("::")[0].removeprefix("tests/")
        return FIRST.index(file) if file in FIRST else len(FIRST), file

    items.sort(key=turn)
