"""What every method promises. A method joins these tests by being listed in its task."""

import subprocess
import sys
from dataclasses import make_dataclass

import numpy as np
import pytest

from scoring.methods import storage
from scoring.methods.contract import MethodContract, TableContract, fitted
from scoring.methods.fit import Keys
from scoring.methods.registry import TASKS
from scoring.methods.stored_names import STORED_CLASSES

STEPS = [(task.name, method) for task in TASKS.values() for method in task.methods]
for task, method in STEPS:
    contract = MethodContract if TASKS[task].candidates else TableContract
    name = f"Test_{task}_{method}".replace("-", "_")
    globals()[name] = type(name, (contract,), {"task": task, "method": method})


def test_predicting_loads_no_heavy_library(tmp_path):
    for step in STEPS:
        with (tmp_path / "-".join(step)).open("wb") as file:
            storage.save(fitted(step), file, header=step)
    script = f"""
import pathlib, sys
import numpy as np
from scoring.methods import storage
from scoring.methods.registry import TASKS
for path in pathlib.Path({str(tmp_path)!r}).iterdir():
    method = storage.load(path.open("rb"), lambda step: TASKS[step[0]].implementation(step[1]))
    method.predict(np.arange(3), np.arange(3) + 1) if hasattr(method, "predict") else method.table()
print(sorted({{"django", "gensim", "jieba", "numba"}} & sys.modules.keys()))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_a_fit_opens_after_its_class_has_moved_and_not_after_its_fields_have_changed(tmp_path, monkeypatch):
    with (tmp_path / "fit").open("w+b") as file:
        storage.save(Keys(np.array([7])), file)
        monkeypatch.setitem(STORED_CLASSES, "keys", make_dataclass("Moved", ["by_position"]))
        assert storage.load(file).by_position.tolist() == [7]
        monkeypatch.setitem(STORED_CLASSES, "keys", make_dataclass("Changed", ["keys"]))
        with pytest.raises(storage.UnreadableFit, match="fields"):
            storage.load(file)
