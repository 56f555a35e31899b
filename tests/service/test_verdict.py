import pytest

from irispbt.service.app import build_app, load_segmenter
from irispbt.service.settings import read_settings


def issues(reply):
    return [issue["code"] for issue in reply.json()["quality"]["issues"]]


def test_a_threshold_holds_for_its_request_alone(scored, eye_png):
    assert issues(scored.post("/segment?min_iris_radius=500&min_score=101", content=eye_png)) == [
        "too_far",
        "low_score",
    ]
    assert issues(scored.post("/segment", content=eye_png)) == []


@pytest.mark.parametrize(
    "query", ["profile=strict", "min_score=-1", "min_sharpness=nan", "min_iris_radius=far", "min_pupil_dilation=90"]
)
def test_a_senseless_option_is_refused_by_name(scored, eye_png, query):
    reply = scored.post(f"/segment?{query}", content=eye_png)
    assert (reply.status_code, query.partition("=")[0] in reply.json()["detail"]) == (400, True)


def test_the_settings_say_which_ranges_block(scored):
    settings = scored.get("/settings").json()
    blocking = [name for name, limits in settings["quality_ranges"].items() if limits["blocks"]]
    assert (settings["profile"], blocking) == ("matching", ["score"])
    assert settings["quality_ranges"]["pupil_dilation"] == {"min": 20, "max": 70, "blocks": False}


def test_a_request_overrules_the_services_own_settings(serve, scored_model, eye_png):
    variables = {"IRISPBT_MODEL": str(scored_model), "IRISPBT_PROFILE": "iso", "IRISPBT_MIN_IRIS_RADIUS": "500"}
    settings = read_settings(variables)
    service = serve(build_app(settings, load_segmenter(settings)))
    assert all(limits["blocks"] for limits in service.get("/settings").json()["quality_ranges"].values())
    assert issues(service.post("/segment?profile=matching", content=eye_png)) == ["too_far"]
    assert issues(service.post("/segment?min_iris_radius=60", content=eye_png)) == []
