"""Fetches a model from the Hugging Face hub, or from the mirror at `HF_ENDPOINT`, into the hub's own cache."""

import io
from http import HTTPStatus
from pathlib import Path
from typing import Any

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError
from tqdm import tqdm

from scoring.methods.base import Context
from scoring.methods.models.text.bert import FILES

PATIENCE_SECONDS = 5  # for the hub to answer. Bound


def download(model: str, context: Context) -> Path:
    """The model's folder. Once it is complete, the hub is not asked again."""
    for cache in _caches():
        kept = [try_to_load_from_cache(model, name, cache) for name in FILES]
        if all(isinstance(path, str) for path in kept):
            return Path(str(kept[0])).parent

    _check_reach(model, FILES[0])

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


def optional_file(model: str, folder: Path, name: str) -> Path | None:
    """A file of the same commit as the downloaded `folder`, or None if the model has no such file."""
    commit = folder.name
    for cache in _caches():
        if isinstance(kept := try_to_load_from_cache(model, name, cache, commit), str):
            return Path(kept)
    try:
        _check_reach(model, name, commit)
    except HfHubHTTPError as error:
        if error.response.status_code == HTTPStatus.NOT_FOUND:
            return None
        raise
    return Path(hf_hub_download(model, name, revision=commit))


def _caches() -> tuple[str, str]:
    """Where downloads go, and the user's usual cache, which may hold the model already and is only read."""
    return constants.HF_HUB_CACHE, constants.default_cache_path


def _check_reach(model: str, name: str, commit: str | None = None) -> None:
    """A download would retry an unreachable hub for minutes."""
    get_hf_file_metadata(hf_hub_url(model, name, revision=commit), timeout=PATIENCE_SECONDS)
