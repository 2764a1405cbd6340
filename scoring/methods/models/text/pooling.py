"""How a model makes one vector of a text's tokens, read from the files that sentence-transformers saves with it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from scoring.methods.arithmetic import unit

MODES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.sum(axis=0) / len(states),
}
# Older models have a flag for each mode, where newer ones have `pooling_mode`.
FLAGS = {"pooling_mode_cls_token": "cls", "pooling_mode_max_tokens": "max", "pooling_mode_mean_tokens": "mean"}
MODULES = ("Transformer", "Pooling", "Normalize")


@dataclass(frozen=True)
class Pooling:
    """The defaults are what sentence-transformers gives a model that names no pooling."""

    mode: str = "mean"
    normalised: bool = False

    @classmethod
    def of(cls, find: Callable[[str], Path | None]) -> Self:
        """`find` gives one of the model's files, if it has it. Raises ValueError for a step that is not done here."""
        listed = find("modules.json")
        modules = json.loads(listed.read_bytes()) if listed else []
        folders = {module["type"].rpartition(".")[2]: module["path"] for module in modules}
        if others := [kind for kind in folders if kind not in MODULES]:
            raise ValueError(f"its {others[0]} module is not supported")
        # A copy may have left the list of modules behind.
        name = f"{folders.get('Pooling', '1_Pooling')}/config.json"
        settings = find(name)
        if "Pooling" in folders and not settings:
            raise ValueError(f"it lacks {name}")
        return cls(_mode(json.loads(settings.read_bytes()) if settings else {}), "Normalize" in folders)

    def __call__(self, texts: list[np.ndarray]) -> np.ndarray:
        """A vector for each text's hidden states; zeros for a text with no token."""
        pooled = np.stack([MODES[self.mode](states) if len(states) else states.sum(axis=0) for states in texts])
        return unit(pooled) if self.normalised else pooled


def _mode(settings: dict[str, Any]) -> str:
    flagged = [
        FLAGS.get(flag, flag) for flag, is_set in settings.items() if flag.startswith("pooling_mode_") and is_set
    ]
    named = settings.get("pooling_mode", flagged) or "mean"
    mode = named if isinstance(named, str) else " with ".join(named)
    if mode not in MODES:
        raise ValueError(f"its pooling is {mode}, and only {', '.join(MODES)} are supported")
    return mode
