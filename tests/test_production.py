"""The manual's configuration of nginx, in front of a real server."""

import json
import re
import shutil
import ssl
import subprocess
from pathlib import Path

import httpx
import pytest
from hosting import Server, free_port
from support import ROOT, need, wait_until
from websockets.sync.client import connect

AROUND = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    {server}
}}
"""
CERTIFICATE = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"


@pytest.fixture
def proxied(write):
    """The site's address, and a context that trusts its certificate."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    need(nginx and shutil.which("openssl"), "nginx")
    keys = ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
    subprocess.run(["openssl", *CERTIFICATE.split(), *keys], check=True, capture_output=True)
    address = f"127.0.0.1:{free_port()}"
    with Server("log", "--url", f"https://{address}", "--no-bundled", "--game", "pig") as server:
        [block] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs" / "production.md").read_text("utf-8"), re.DOTALL)
        for public, local in {
            "listen 443": f"listen {address}",
            "/etc/ssl/games/": "",
            "http://127.0.0.1:8000": server.url,
        }.items():
            block = block.replace(public, local)
        write(AROUND.format(server=block), "nginx.conf")
        with subprocess.Popen([nginx, "-p", Path.cwd(), "-c", "nginx.conf", "-e", "errors"]) as proxy:
            try:
                wait_until(Path("nginx.pid").exists)
                yield address, ssl.create_default_context(cafile="fullchain.pem")
            finally:
                proxy.terminate()


def test_a_visitor_plays_through_it_and_is_not_taken_for_local(proxied):
    address, trust = proxied
    from_elsewhere = httpx.HTTPTransport(verify=trust, local_address="127.0.0.2")
    headers = {"Origin": f"https://{address}"}
    with httpx.Client(base_url=f"https://{address}", transport=from_elsewhere, headers=headers, timeout=60) as visitor:
        headers["Authorization"] = f"Bearer {visitor.post('/api/guests', json={'name': 'Guest'}).json()['token']}"
        table = visitor.post("/api/tables", json={"game": "pig", "seats": ["me", "bot:hold"]}, headers=headers).json()
        live = f"wss://{address}/api/tables/{table['id']}/live"
        with connect(live, ssl=trust, additional_headers=headers, proxy=None) as socket:
            assert json.loads(socket.recv(60))["view"]["decision"]["options"] == ["roll", "hold"]
        assert visitor.get("/simulator").status_code == 403
        posing = {"X-Forwarded-For": "127.0.0.1"}
        assert 429 in (
            visitor.post("/api/guests", json={"name": "More"}, headers=posing).status_code for _ in range(90)
        )
