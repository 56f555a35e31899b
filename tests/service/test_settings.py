from pathlib import Path

import pytest

from irispbt.service.settings import NAMES, SettingsError, read_settings


def test_the_defaults_are_safe_and_other_variables_are_ignored():
    settings = read_settings({"PORT": "1", "HOST": "0.0.0.0"})
    assert (settings.host, settings.port, settings.keys) == ("127.0.0.1", 8000, [])
    assert (settings.max_bytes, settings.max_pixels) == (32 * 2**20, 51_000_000)


def test_variables_are_read_and_options_overrule_them():
    variables = {"IRISPBT_PORT": "1", "IRISPBT_WORKERS": "3", "IRISPBT_MIN_IRIS_RADIUS": "50.5"}
    settings = read_settings(variables, port=2)
    assert (settings.port, settings.workers, settings.thresholds.min_iris_radius) == (2, 3, 50.5)


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("IRISPBT_API_KEY", "secret"),
        ("irispbt_apikeys", "secret"),
        ("IRISPBT_THRESHOLDS", "1"),
        ("IRISPBT_API_KEYS", ""),
        ("IRISPBT_API_KEYS", " , ,"),
        ("IRISPBT_API_KEYS", "secret-é"),
        ("IRISPBT_API_KEYS_FILE", "no-such-secret"),
        ("IRISPBT_MODEL", ""),
        ("IRISPBT_HOST", "secret/host"),
        ("IRISPBT_PORT", "tcp://secret:80"),
        ("IRISPBT_PORT", "70000"),
        ("IRISPBT_WORKERS", "0"),
        ("IRISPBT_MAX_BYTES", "-1"),
        ("IRISPBT_UPLOAD_TIMEOUT", "inf"),
        ("IRISPBT_MIN_SHARPNESS", "secret"),
        ("IRISPBT_MIN_SHARPNESS", "nan"),
        ("IRISPBT_MIN_PUPIL_DILATION", "99"),
    ],
)
def test_a_slip_is_refused_by_name_without_its_value(variable, value):
    with pytest.raises(SettingsError, match=rf"^{variable} ") as refusal:
        read_settings({variable: value})
    assert "secret" not in str(refusal.value)


def test_a_misspelling_gets_a_suggestion():
    with pytest.raises(SettingsError, match="Did you mean IRISPBT_API_KEYS"):
        read_settings({"IRISPBT_API_KEY": "k"})


def test_a_key_file_holds_a_key_a_line_and_may_not_be_empty(tmp_path):
    path = tmp_path / "keys"
    path.write_bytes(b"\xef\xbb\xbfone\r\ntwo\r\n")
    settings = read_settings({"IRISPBT_API_KEYS_FILE": str(path)})
    assert settings.keys == ["one", "two"]
    assert "two" not in repr(settings)
    path.write_text("\n")
    with pytest.raises(SettingsError, match="IRISPBT_API_KEYS_FILE"):
        read_settings({"IRISPBT_API_KEYS_FILE": str(path)})


def test_every_setting_is_documented():
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text()
    assert [name for name in NAMES if f"`IRISPBT_{name.upper()}`" not in manual] == []
