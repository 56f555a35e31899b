"""The service's settings, from IRISPBT_* environment variables."""

import os
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt, SecretStr, ValidationError
from pydantic_core import ErrorDetails

from irispbt.cpus import available_cpus
from irispbt.errors import IrisError
from irispbt.formats.limits import MAX_PIXELS, MAX_RECORD_IMAGES
from irispbt.quality.thresholds import NONE_SET, THRESHOLD_NAMES, Profile, Thresholds

PREFIX = "IRISPBT_"
_MIB = 1024 * 1024


class SettingsError(IrisError):
    """Names the setting, and never quotes its value, which may be a key."""

    code = "bad_setting"


def _split_keys(text: str | Iterable[str]) -> list[str]:
    keys = (text if isinstance(text, str) else ",".join(text)).replace(",", " ").split()
    if not keys:
        raise ValueError("it holds no key. Unset it to serve without keys")
    if not all(key.isascii() and key.isprintable() for key in keys):
        raise ValueError("a key must be printable ASCII, to go in a header")
    return keys


def _read_keys(path: str) -> list[str]:
    try:
        return _split_keys(Path(path).read_text(encoding="utf-8-sig", errors="replace"))
    except OSError as error:
        raise ValueError(f"the file cannot be read ({error.strerror})") from None


class Settings(BaseModel):
    """Each field is also the variable IRISPBT_ and its name, as is each field of `thresholds`."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    model: Path | None = None
    host: str = Field("127.0.0.1", pattern=r"^[\w.:%-]+$")
    port: int = Field(8000, ge=0, le=65535)
    workers: PositiveInt = Field(default_factory=available_cpus)
    queue_size: int = Field(64, ge=0)
    api_keys: Annotated[tuple[SecretStr, ...], BeforeValidator(_split_keys)] = ()
    api_keys_file: Annotated[tuple[SecretStr, ...], BeforeValidator(_read_keys)] = ()
    max_bytes: PositiveInt = 32 * _MIB
    max_bytes_in_flight: PositiveInt = 80 * _MIB  # two of the largest bodies, and room for camera frames beside them
    max_pixels: PositiveInt = MAX_PIXELS
    max_record_images: PositiveInt = MAX_RECORD_IMAGES
    max_form_parts: PositiveInt = 16
    upload_timeout: float = Field(30, gt=0, allow_inf_nan=False)
    profile: Profile = "matching"
    thresholds: Thresholds = NONE_SET

    @property
    def keys(self) -> list[str]:
        return [key.get_secret_value() for key in self.api_keys + self.api_keys_file]


NAMES = [name for name in Settings.model_fields if name != "thresholds"] + list(THRESHOLD_NAMES)


def read_settings(environment: Mapping[str, str] = os.environ, /, **overrides: object) -> Settings:
    """Any variable with the prefix must be a valid setting: a slip must not leave the service open."""
    values: dict[str, object] = {}
    for variable, value in environment.items():
        if variable.upper().startswith(PREFIX):
            name = variable[len(PREFIX) :].lower()
            if name not in NAMES:
                hints = [f" Did you mean {_variable(near)}?" for near in get_close_matches(name, NAMES, n=1)]
                raise SettingsError(f"{variable} is not a setting.{''.join(hints)}")
            if not value.strip():
                raise SettingsError(f"{variable} is set but empty. Give it a value, or unset it.")
            values[name] = value
    values["thresholds"] = {name: values.pop(name) for name in THRESHOLD_NAMES if name in values}
    try:
        return Settings.model_validate(values | overrides)
    except ValidationError as error:
        raise SettingsError(" ".join(map(_explain, error.errors()))) from None


def _explain(fault: ErrorDetails) -> str:
    message = fault["msg"].removeprefix("Value error, ")
    if fault["loc"] == ("thresholds",):
        return re.sub("|".join(THRESHOLD_NAMES), lambda name: _variable(name[0]), message) + "."
    return f"{_variable(str(fault['loc'][-1]))} is invalid: {message}."


def _variable(name: str) -> str:
    return PREFIX + name.upper()
