"""The page at / and the reference at /docs. Both load from this service alone."""

from importlib.resources import files

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import HTMLResponse
from starlette.staticfiles import StaticFiles

_POLICY = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data: blob:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
}


def add_pages(app: FastAPI) -> None:
    _add_page(app, "/", "index.html")
    _add_page(app, "/docs", "docs.html")
    app.mount("/static/swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))
    app.mount("/static", StaticFiles(packages=[("irispbt.service", "static")]))


def _add_page(app: FastAPI, path: str, name: str) -> None:
    html = files("irispbt.service").joinpath("static", name).read_bytes()

    async def page(_: Request) -> HTMLResponse:
        return HTMLResponse(html, headers=_POLICY)

    app.add_route(path, page, include_in_schema=False)
