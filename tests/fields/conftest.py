import platformdirs
import pytest

from tests.fields.models import write_model


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("tiny-model"))


@pytest.fixture(autouse=True)
def user_cache(tmp_path, monkeypatch):
    """The per-user cache folder, which is outside the home."""
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / "user-cache")
    return tmp_path / "user-cache"
