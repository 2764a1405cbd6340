"""What keeps the suite quick without changing what any test does."""

import pytest

# Files that take many seconds start first, so that no process is left with one at the end. Those that compute take
# turns with those that wait. The contract is ahead of all that score, so that they do not each compile the kernels.
FIRST = [
    "scoring/test_contract.py",
    "service/test_server_faults.py",
    "service/test_worker_faults.py",
    "sync/test_watermarks.py",
    "access/test_schema.py",
    "labeling/test_browser.py",
    "reasons/test_truth.py",
    "service/test_waiting.py",
    "access/test_secrets.py",
    "library/test_plugins.py",
    "service/test_serve.py",
    "service/test_environment.py",
    "upgrade/test_old_home.py",
    "sync/test_faults.py",
    "service/test_command_line.py",
    "generated/test_demo.py",
    "access/test_walk.py",
    "pages/test_failed_requests.py",
    "ties/test_in_the_browser.py",
]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """The rest go by name. pytest-django would leave all that start a server or a browser to the end."""

    def turn(item):
        file = item.nodeid.partition("::")[0].removeprefix("tests/")
        return FIRST.index(file) if file in FIRST else len(FIRST), file

    items.sort(key=turn)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item, nextitem):
    return item.config.pluginmanager.get_plugin("runner").pytest_runtest_protocol(item, nextitem)


# CPython keeps frames in blocks of 16 kB, and maps and unmaps one whenever a call crosses a block's end. Under
# Hypothesis and templates that took a sixth of the time. A frame of just over 1 MB gets a block of 2 MB, whose other
# half holds every call of the test.
pytest_runtest_protocol.__code__ = pytest_runtest_protocol.__code__.replace(co_stacksize=2**17)
