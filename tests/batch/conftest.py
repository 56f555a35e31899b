import pytest

from tests.formats.files import saved


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def png(eye):
    return saved(eye.grey)
