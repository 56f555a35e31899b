import subprocess
import sys
from pathlib import Path

import jsonschema_rs
import pytest

from irispbt import wire
from irispbt.outputs.table import INCLUDES


@pytest.fixture(scope="module")
def document(service):
    return service.get("/openapi.json").json()


def test_schemathesis_passes(start_service, tmp_path):
    service = start_service(api_keys="key")
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "--config-file",
        Path(__file__).with_name("schemathesis.toml"),
    ]
    command += ["run", f"{service.url}/openapi.json", "--header", "Authorization: Bearer key"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "Tested: 8" in run.stdout


@pytest.mark.parametrize("include", [(), INCLUDES])
def test_real_replies_have_exactly_the_documented_fields(service, document, record_of, eye_png, blank_png, include):
    """Schemathesis cannot invent an eye, so it never sees these."""
    reply = service.post("/segment/record", params={"include": include}, content=record_of(eye_png, blank_png)).json()
    jsonschema_rs.validate({"$ref": "#/components/schemas/RecordResults", "components": document["components"]}, reply)
    assert wire.RecordResults.model_validate(reply).model_dump(exclude_unset=True) == reply
    if include:
        assert reply["results"][0]["result"].keys() == wire.Segmentation.model_fields.keys()


def test_every_field_is_described_and_every_number_has_a_unit(document):
    units = ("pixels", "percent", "degrees", "bits", "from 0 to 1", "status code", "from 0.")
    for model, schema in document["components"]["schemas"].items():
        for name, field in schema["properties"].items():
            assert "description" in field or "$ref" in field, (model, name)
            if model != "Range" and {form.get("type") for form in field.get("anyOf", [field])} & {"number", "integer"}:
                assert any(unit in field["description"] for unit in units), (model, name)


def test_the_examples_are_real_replies(service, document):
    schemas, sample = document["components"]["schemas"], service.get("/static/sample.png").content
    reply = service.post("/segment", content=sample).raise_for_status().json()
    assert schemas["Segmentation"]["examples"] == [reply]
    assert schemas["RecordResults"]["examples"] == [{"results": [{"eye": "unknown", "result": reply}]}]


def test_the_options_are_listed_with_their_choices(document):
    options = {option["name"]: option["schema"] for option in document["paths"]["/segment"]["post"]["parameters"]}
    assert (options["include"]["items"]["enum"], options["convention"]["default"]) == (list(INCLUDES), "usit")
    assert "cropped_masked" in options["kind"]["enum"]


def test_every_error_has_an_example(document):
    examples = {
        (status, code)
        for status, response in document["paths"]["/segment"]["post"]["responses"].items()
        for code in response["content"].get("application/problem+json", {}).get("examples", ())
    }
    assert examples == {
        ("400", "bad_request"),
        ("400", "bad_image"),
        ("401", "unauthorized"),
        ("408", "timeout"),
        ("413", "too_large"),
        ("415", "unsupported_format"),
        ("422", "no_iris"),
        ("500", "internal_error"),
        ("503", "busy"),
    }
