from pathlib import Path

import pytest
from hypothesis import settings

import irispbt
from irispbt.training.rendering import render_eye

# No deadline: a kernel's first call compiles it.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def segmenter():
    return irispbt.Segmenter()


@pytest.fixture(scope="session")
def eye():
    """An ordinary 640×480 eye. Every test shares it, so copy an array before changing it."""
    return render_eye(2)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the sample files in ../shared")
    return folder
