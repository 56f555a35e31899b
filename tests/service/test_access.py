import pytest


@pytest.fixture
def locked(start_service, tmp_path):
    (tmp_path / "keys").write_text("from-file\n")
    return start_service(api_keys="old, new", api_keys_file=tmp_path / "keys")


def test_every_configured_key_opens_and_nothing_else_does(locked, eye_png):
    def status(authorization):
        return locked.post("/segment", content=eye_png, headers={"Authorization": authorization}).status_code

    assert {status(good) for good in ("Bearer old", "Bearer new", "bearer  from-file")} == {200}
    wrong = (
        "",
        "Bearer",
        "old",
        "Basic old",
        "Bearer ol",
        "Bearer older",
        "Bearer OLD",
        "Bearer old, new",
        b"Bearer \xff",
    )
    assert {status(bad) for bad in wrong} == {401}


def test_the_key_is_checked_before_the_body_is_read(locked):
    reply = locked.wire().start("Content-Length: 1000").reply()
    assert (reply.json()["code"], reply.headers["www-authenticate"]) == ("unauthorized", "Bearer")


def test_only_the_probe_and_the_pages_are_public(locked):
    public = ("/health", "/", "/docs", "/openapi.json", "/settings", "/static/page.js")
    assert {locked.get(path).status_code for path in public} == {200}
    private = ("/segment/record", "/%73egment", "/segment?include=unknown")
    assert {locked.post(path).status_code for path in private} == {locked.get("/metrics").status_code} == {401}
    assert {locked.post(path).status_code for path in ("/segment/", "/static/../segment/")} == {404}
    assert locked.get("/static/%2e%2e/keys.py").status_code == 404


def test_other_origins_are_not_let_in(service, eye_png):
    origin = {"Origin": "http://other.test", "Access-Control-Request-Method": "POST"}
    for reply in (
        service.options("/segment", headers=origin),
        service.post("/segment", content=eye_png, headers=origin),
    ):
        assert not any(name.startswith("access-control") for name in reply.headers)
