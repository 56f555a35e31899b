"""The page at / and the reference at /docs. Both load from this service alone, by relative addresses."""

from importlib.resources import files

from fastapi import APIRouter, FastAPI
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

_POLICY = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data: blob:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
}

router = APIRouter(include_in_schema=False)


@router.api_route("/", methods=["GET", "HEAD"])
async def page() -> HTMLResponse:
    return HTMLResponse(read_static_file("index.html"), headers=_POLICY)


@router.api_route("/docs", methods=["GET", "HEAD"])
async def reference() -> HTMLResponse:
    return HTMLResponse(read_static_file("docs.html"), headers=_POLICY)


def mount_static_files(app: FastAPI) -> None:
    app.mount("/static/swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))
    app.mount("/static", StaticFiles(packages=[("irispbt.service", "static")]))


def read_static_file(name: str) -> bytes:
    return files("irispbt.service").joinpath("static", name).read_bytes()
