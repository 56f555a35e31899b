import gc
from pathlib import Path

import pytest
from hypothesis import settings

import irispbt
from irispbt.model.file import load_model, save_model
from irispbt.training.presets import PRESETS
from irispbt.training.rendering import render_eye, render_samples
from irispbt.training.trainer import TrainingOptions, train_model

# No deadline: a kernel's first call compiles it.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def thawed():
    """`irispbt segment`, run in this process, freezes the collector's objects, which hides them from Hypothesis."""
    gc.unfreeze()


@pytest.fixture(scope="session")
def segmenter():
    return irispbt.Segmenter()


@pytest.fixture(scope="session")
def released_model():
    """Of format 2, and so with no score."""
    return Path(__file__).parent / "fixtures" / "released-0.1.0" / "iris.npz"


@pytest.fixture(scope="session")
def scored_model(released_model, tmp_path_factory):
    """The released trees with a small score of rendered eyes, so that its tests hold whichever model is bundled."""
    path, options = (
        tmp_path_factory.mktemp("score") / "scored.npz",
        TrainingOptions("scored", PRESETS["tiny"], stages=["score"]),
    )
    save_model(train_model(render_samples(150, 0, hard=False), options, load_model(released_model)).model, path)
    return path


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
