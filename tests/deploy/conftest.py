"""These checks need root and several programs, so `.ci/deploy` names their files and `make test` passes them over."""

import socket

import pytest

from irispbt.formats.images import encode_png


@pytest.fixture
def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def padded_eye(eye):
    """An eye in a file of any size: a PNG's reader ignores what follows its end."""
    return lambda size=0: encode_png(eye.grey).ljust(size, b"\0")
