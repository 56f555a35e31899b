"""The HTTP service."""

# `irispbt serve` has to tell prometheus_client of its workers before that is imported.
lazy from fastapi import FastAPI

from irispbt.service.settings import Settings, read_settings
lazy from irispbt.service.app import build_app, load_segmenter

__all__ = ["Settings", "create_app"]


def create_app(settings: Settings | None = None) -> FastAPI:
    """The service as an ASGI app, warm, to serve or to mount. Its settings default to the IRISPBT_* variables."""
    settings = settings or read_settings()
    segmenter = load_segmenter(settings)
    segmenter.warm_up()
    return build_app(settings, segmenter)
