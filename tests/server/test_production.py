"""Proxies in front of a real server: the manual's configuration of nginx, and careless ones."""

import json
import re
import shutil
import ssl
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest
from hosting import Server, command, free_port, prepare_database, serving
from support import ROOT, need, wait_until
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from playbench.lab.service import Lab
from playbench.lab.settings import LabSettings
from playbench.server.settings import Settings
from playbench.simulator.service import Simulator
from playbench.tables.service import TableService
from playbench.web import sockets

AROUND = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    {server}
}}
"""
CERTIFICATE = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"


@contextmanager
def nginx_serving(servers):
    need(nginx := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin"), "nginx")
    Path("nginx.conf").write_text(AROUND.format(server=servers))
    with subprocess.Popen([nginx, "-p", Path.cwd(), "-c", "nginx.conf", "-e", "errors"]) as proxy:
        try:
            wait_until(Path("nginx.pid").exists)
            yield
        finally:
            proxy.terminate()


@pytest.fixture
def proxied(write):
    """The site's address, and a context that trusts its certificate."""
    need(shutil.which("openssl"), "OpenSSL")
    keys = ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
    subprocess.run(["openssl", *CERTIFICATE.split(), *keys], check=True, capture_output=True)
    address = f"127.0.0.1:{free_port()}"
    with Server("log", "--url", f"https://{address}", "--no-bundled", "--game", "pig") as server:
        [block] = re.findall(
            r"```nginx\n(.*?)```", (ROOT / "docs" / "hosting/production.md").read_text("utf-8"), re.DOTALL
        )
        for public, local in {
            "listen 443": f"listen {address}",
            "/etc/ssl/games/": "",
            "http://127.0.0.1:8000": server.url,
        }.items():
            block = block.replace(public, local)
        with nginx_serving(block):
            yield address, ssl.create_default_context(cafile="fullchain.pem")


def test_a_visitor_plays_through_it_and_is_not_taken_for_local(proxied):
    address, trust = proxied
    from_elsewhere = httpx.HTTPTransport(verify=trust, local_address="127.0.0.2")
    headers = {"Origin": f"https://{address}"}
    with httpx.Client(base_url=f"https://{address}", transport=from_elsewhere, headers=headers, timeout=60) as visitor:
        headers["Authorization"] = f"Bearer {visitor.post('/api/guests', json={'name': 'Guest'}).json()['token']}"
        table = visitor.post("/api/tables", json={"game": "pig", "seats": ["me", "bot:hold"]}, headers=headers).json()
        sockets = f"wss://{address}/api/tables/{table['id']}/live"
        with connect(sockets, ssl=trust, additional_headers=headers, proxy=None) as socket:
            assert json.loads(socket.recv(60))["view"]["decision"]["options"] == ["roll", "hold"]
        assert visitor.get("/simulator").status_code == 403
        posing = {"X-Forwarded-For": "127.0.0.1"}
        assert 429 in (
            visitor.post("/api/guests", json={"name": "More"}, headers=posing).status_code for _ in range(90)
        )


MARKS = [
    *["Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "X-Client-IP"],
    *["CF-Connecting-IP", "True-Client-IP", "X-Original-URI", "X-Envoy-External-Address", "Tailscale-User-Login"],
]
UPGRADING = (
    "proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $http_connection;"
)
CARELESS = {
    "old": "proxy_http_version 1.0;",
    "host": f"{UPGRADING} proxy_set_header Host games.example.org;",
    **{mark: f"{UPGRADING} proxy_set_header {mark} $remote_addr;" for mark in MARKS},
}


@contextmanager
def private_server(**lab_settings):
    with ExitStack() as stack:
        service = stack.enter_context(
            TableService(prepare_database("tables.db"), Settings(url="http://games.example.org"))
        )
        simulator = stack.enter_context(Simulator([], [], print, is_open=True))
        url = stack.enter_context(serving(service, Lab(service.database, LabSettings(**lab_settings)), simulator))
        yield url, stack.enter_context(httpx.Client(trust_env=False, verify=False, timeout=60))


def refusal_to_join(http, url, name, **headers):
    form = {"playerId": name, "exp": "demo"}
    return http.post(f"{url}/lab/game-data/GameService2/player", data=form, headers=headers).json().get("errmsg", "")


def test_a_private_server_takes_nobody_for_local_who_comes_through_a_proxy(write, monkeypatch):
    monkeypatch.setattr(sockets.TableConnection, "max_per_address", 0)  # for all but this machine
    address = f"127.0.0.1:{free_port()}"
    with private_server() as (url, http):
        places = [f"location /{name}/ {{ proxy_pass {url}/; {lines} }}" for name, lines in CARELESS.items()]
        with nginx_serving(f"server {{ listen {address}; {' '.join(places)} }}"):
            for name in CARELESS:
                assert http.delete(f"http://{address}/{name}/simulator/runs/none").status_code == 403, name
                assert "not open" in refusal_to_join(http, f"http://{address}/{name}", name)
                if name != "old":
                    with pytest.raises(InvalidStatus, match="403"):
                        connect(f"ws://{address}/{name}/api/tables/none/live", proxy=None)
            made = (http.post(f"http://{address}/host/api/guests", json={"name": "Far"}) for _ in range(90))
            assert "X-Forwarded-For" in next(reply.text for reply in made if reply.status_code == 429)
        assert http.delete(f"{url}/simulator/runs/none").status_code == 200
        assert not refusal_to_join(http, url, "near")
        with connect(f"ws{url[4:]}/api/tables/none/live", proxy=None) as socket:
            assert socket.response.status_code == 101


def test_the_answers_of_lab_debug_stay_on_this_machine(write):
    with private_server(is_debugging=True, open_plans=("demo",)) as (url, http):
        assert "only its own machine" in refusal_to_join(http, url, "far", Via="1.1 proxy")
        assert not refusal_to_join(http, url, "near")
    done = command("serve", "--port", 0, "--url", "https://games.example.org", "--lab-debug")
    assert (done.exit_code, "Leave it out" in done.stderr) == (2, True)
