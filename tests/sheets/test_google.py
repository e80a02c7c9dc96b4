"""Against a stand-in for Google on loopback."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from playbench import InputError, Workbook

EXPORT = "/spreadsheets/d/1a-B_c/export?format=xlsx"


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        status, answer = self.server.routes.get(self.path, (404, b""))
        if status == "stall":
            time.sleep(0.3)
            return
        self.send_response(status)
        if status == 307:
            self.send_header("Location", answer)
        self.end_headers()
        if status != 307:
            self.wfile.write(answer)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.routes = {}
        server.address = f"http://127.0.0.1:{server.server_port}"
        server.link = f"{server.address}/spreadsheets/d/1a-B_c/edit"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("path", "export"),
    [
        ("/spreadsheets/d/1a-B_c/edit?usp=sharing#gid=7", EXPORT),
        ("/spreadsheets/d/1a-B_c", EXPORT),
        ("/spreadsheets/u/0/d/1a-B_c/htmlview", EXPORT),
        ("/spreadsheets/d/e/2PACX-1v/pubhtml", "/spreadsheets/d/e/2PACX-1v/pub?output=xlsx"),
    ],
)
def test_a_link_is_fetched_from_its_export_address(server, xlsx_file, path, export):
    server.routes = {export: (307, "/file"), "/file": (200, xlsx_file(Map=[[1, 2]]).read_bytes())}
    assert Workbook.open(server.address + path).values("Map") == [[1, 2]]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((200, b"<!DOCTYPE html><title>Sign in</title>"), "Anyone with the link"),
        ((401, b""), "Anyone with the link"),
        ((403, b""), "Anyone with the link"),
        ((404, b""), "Anyone with the link"),
        ((500, b""), "HTTP 500"),
        ((307, EXPORT), "HTTP 307"),
        ((200, b"x" * 2000), "larger than the limit"),
    ],
)
def test_a_failed_download_says_why(server, monkeypatch, answer, message):
    monkeypatch.setattr("playbench.sheets.grid.MAX_FILE_BYTES", 1000)
    server.routes[EXPORT] = answer
    with pytest.raises(InputError, match=message):
        Workbook.open(server.link)


def test_a_silent_server_times_out(server, monkeypatch):
    monkeypatch.setattr("playbench.sheets.workbook.TIMEOUT_SECONDS", 0.05)
    server.routes[EXPORT] = ("stall", b"")
    with pytest.raises(InputError, match="timed out"):
        Workbook.open(server.link)


def test_a_redirect_cannot_leave_the_web(server):
    server.routes[EXPORT] = (307, server.address.replace("http", "ftp"))
    with pytest.raises(InputError, match="unknown url type: ftp"):
        Workbook.open(server.link)


def test_another_link_is_refused(server):
    with pytest.raises(InputError, match="not a Google Sheet's link"):
        Workbook.open(f"{server.address}/cards.xlsx")
