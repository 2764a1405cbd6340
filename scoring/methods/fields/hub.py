"""Fetches a model from the Hugging Face hub, or from the mirror at `HF_ENDPOINT`, into the hub's own cache."""

import io
from pathlib import Path
from typing import Any

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from tqdm import tqdm

from scoring.methods.base import Context
from scoring.methods.fields.bert import FILES

PATIENCE_SECONDS = 5


def download(model: str, context: Context) -> Path:
    """The model's folder. Once it is complete, the hub is not asked again."""
    kept = [try_to_load_from_cache(model, name) for name in FILES]
    if all(isinstance(path, str) for path in kept):
        return Path(str(kept[0])).parent

    # The download itself would retry an unreachable hub for minutes.
    get_hf_file_metadata(hf_hub_url(model, FILES[0]), timeout=PATIENCE_SECONDS)

    class Bar(tqdm):
        furthest = 0  # the client may keep two bars for one file, of which one lags

        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            if self.total and self.n > Bar.furthest:
                Bar.furthest = self.n
                done = f"{self.n / 1e6:.0f} of {self.total / 1e6:.0f} MB"
                context.progress(min(self.n / self.total, 1), f"Downloading {model}, once: {done}")

    paths = [hf_hub_download(model, name, tqdm_class=Bar) for name in FILES]
    return Path(paths[0]).parent
