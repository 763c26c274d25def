import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ecc_git.importers import download
from tests.support.world import instinct_text

BODIES = {"/a.md": instinct_text("a"), "/big": "x" * (2 << 20) + "x", "/page": "<!DOCTYPE html><p>"}
MOVED = {"/moved": "/a.md", "/moved-big": "/big", "/loop": "/loop"}


@pytest.fixture
def site():
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0]
            if path == "/slow":
                return over.wait()
            self.send_response(302 if path in MOVED else 200 if path in BODIES else 404)
            self.send_header("Location", MOVED.get(path, ""))
            self.end_headers()
            self.wfile.write(BODIES.get(path, "").encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"127.0.0.1:{server.server_port}"
        over.set()
        server.shutdown()


def test_a_url_is_stamped_without_credentials_or_query(world, site):
    assert world.json("import", f"http://me:letmein@{site}/moved?key=sesame")["added"] == ["a"]
    history = world.git("log", "-p")
    assert f'imported_from: "http://{site}/moved"' in history
    assert "letmein" not in history and "sesame" not in history


@pytest.mark.parametrize(
    ("path", "cause"), [("moved-big", "2 MiB"), ("loop", "redirects"), ("page", "web page"), ("no", "404")]
)
def test_refusals_name_the_cause(world, site, path, cause):
    assert cause in world.error("import", f"http://{site}/{path}")["message"]


def test_a_server_that_never_answers_is_given_up(world, site, monkeypatch):
    monkeypatch.setattr(download, "MAX_SECONDS", 0.2)
    assert "limit of 0.2 s" in world.error("import", f"http://{site}/slow")["message"]


@pytest.mark.parametrize(
    ("url", "previous"),
    [
        ("http://example.invalid/a", None),
        ("http://example.invalid/a", "https://example.invalid/"),
        ("file:///a", "https://example.invalid/"),
        ("http://localhost/a", "https://example.invalid/"),
    ],
)
def test_the_check_of_each_hop_needs_no_connection(url, previous):
    with pytest.raises(download.Refused):
        download.check(url, previous)
