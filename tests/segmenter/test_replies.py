import base64
import json
import pickle
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from irispbt import BadRequestError, Eyelids, Thresholds
from irispbt.outputs.options import CONVENTIONS
from irispbt.outputs.table import INCLUDES
from irispbt.replies import read_reply
from irispbt.wire import Segmentation, Summary
from tests.outputs.labelled import reply_of, result_of

RELEASED = Path(__file__).parents[1] / "fixtures/released-0.1.0"
DEFAULT_FIELDS = {"image", "pupil", "iris", "eyelids", "confidence", "side", "mask_png", "quality", "model"}


def sent(reply):
    return json.loads(json.dumps(reply, allow_nan=False))


def test_the_default_reply(eye):
    reply = sent(reply_of(result_of(replace(eye, eyelids=Eyelids(eye.eyelids.upper, None)))))
    assert set(reply) == DEFAULT_FIELDS
    assert reply["image"] == {"width": 640, "height": 480}
    assert set(reply["pupil"]) == {"x", "y", "radius", "ellipse"}
    assert set(reply["iris"]["ellipse"]) == {"x", "y", "semi_major", "semi_minor", "angle"}
    assert reply["eyelids"] == {"upper": vars(eye.eyelids.upper), "lower": None}
    assert (reply["quality"].pop("acceptable"), reply["quality"].pop("issues"), len(reply["quality"])) == (True, [], 12)
    mask = cv2.imdecode(np.frombuffer(base64.b64decode(reply["mask_png"]), np.uint8), cv2.IMREAD_UNCHANGED)
    np.testing.assert_array_equal(mask, 255 * eye.mask)


@pytest.mark.parametrize("name", INCLUDES)
def test_each_include_adds_only_its_fields(eye, name):
    extra = {"normalized_mask_png", "convention"} if name == "normalized" else set()
    assert (
        set(reply_of(result_of(eye), [name]))
        == DEFAULT_FIELDS | {name if name in ("template", "record") else f"{name}_png"} | extra
    )


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_a_reply_reads_back_as_the_result(eye, convention):
    result = result_of(eye, thresholds=Thresholds(min_iris_radius=200))
    reply = sent(reply_of(result, INCLUDES, convention))
    reply["pupil"]["added_later"] = reply["quality"]["added_later"] = 1
    received = read_reply(Segmentation(**reply))
    assert result.quality.issues
    for name in ("width", "height", "pupil", "iris", "eyelids", "confidence", "model", "quality", "template"):
        assert getattr(received, name) == getattr(result, name)
    for name in ("mask", "region", "image", "overlay", "cropped", "cropped_masked"):
        np.testing.assert_array_equal(getattr(received, name), getattr(result, name), strict=True)
    for name, value in vars(result.normalized(convention)).items():
        np.testing.assert_array_equal(getattr(received.normalized(convention), name), value, strict=True)


def test_what_was_not_asked_for_says_how_to_ask(eye):
    received = read_reply(Segmentation(**reply_of(result_of(eye), ["normalized"], "osiris")))
    with pytest.raises(BadRequestError, match=r'include=\["region"\]'):
        _ = received.region
    with pytest.raises(BadRequestError, match="osiris"):
        received.normalized("usit")


def test_a_released_line_of_results_keeps_its_fields_and_their_order():
    line = json.loads((RELEASED / "segmented/results.jsonl").read_text().splitlines()[0])
    del line["file"], line["outputs"]
    assert json.dumps(Summary(**line).as_dict()) == json.dumps(line)


def test_outputs_are_made_once_and_a_result_crosses_processes(eye):
    result = result_of(eye)
    copy = pickle.loads(pickle.dumps(result))
    assert result.overlay is result.overlay
    assert result.normalized("osiris") is not result.normalized("usit")
    assert copy.quality == result.quality
