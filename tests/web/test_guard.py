"""Who may see and change what."""

import re
import signal
import socket
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import pytest

import famtag
from famtag.web.context import UPLOAD_BYTES


def addresses(site, method):
    """One for each route."""
    values = {"person_id": "p1", "photo_id": 1, "face_id": 1, "which": "hidden", "verb": "ignore"}
    values["filename"] = "js/main.js"
    rules = [rule for rule in site.app.url_map.iter_rules() if method in rule.methods]
    return [rule.build({name: values[name] for name in rule.arguments})[1].lstrip("/") for rule in rules]


def test_every_address_needs_the_token(family, site):
    before = family.decisions()
    for method in ("GET", "POST"):
        assert len(addresses(site, method)) > 10
        for path in addresses(site, method):
            for prefix in ("/", "//", "/é/", site.prefix[:-2] + "/", site.prefix[:-1] + "x/"):
                refused = site.ask(prefix + path, method=method, headers={"Origin": site.origin})
                assert refused.status_code == 403
                assert site.prefix[1:-2] not in refused.text
    assert family.decisions() == before


def test_reading_changes_nothing_and_leaves_nothing_in_the_browser(family, site):
    before = family.decisions()
    for path in addresses(site, "GET"):
        response = site.get(f"{path}?people=p1,p2")
        assert response.status_code == 200, path
        assert response.headers["Cache-Control"] == "no-store"
        assert response.headers["Referrer-Policy"] == "no-referrer"
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert "unsafe" not in response.headers["Content-Security-Policy"]
        assert "Set-Cookie" not in response.headers
    for path in set(addresses(site, "POST")) - {"who"}:
        assert site.get(f"{path}?who=p1&name=Anna&selected=p1").status_code == 405
    assert family.decisions() == before


@pytest.mark.parametrize("host", ["photos.example:8765", "127.0.0.1:8766", "127.0.0.1", "localhost.example:8765"])
def test_another_host_is_refused(family, site, host):
    assert site.get(headers={"Host": host}).status_code == 403
    assert site.get(headers={"Host": "localhost:8765"}).status_code == 200


@pytest.mark.parametrize("origin", [None, "null", "http://photos.example", "http://127.0.0.1:8766"])
def test_a_change_from_elsewhere_is_refused(family, site, origin):
    headers = {"Origin": origin} if origin else {}
    assert site.get("do/name", method="POST", data={"who": "p1", "name": "Eve"}, headers=headers).status_code == 403
    assert site.get(headers=headers).status_code == (403 if origin else 200)
    assert famtag.history() == []


def test_the_link_that_starts_a_browser_works_once(site):
    ticket = site.guard.link_for_one_use().removeprefix(site.origin)
    assert site.ask(ticket).location == site.guard.link
    assert site.ask(ticket).status_code == 403


def test_files_are_served_by_id_alone(family, site):
    for path in ("static/../app.py", "static/%2e%2e/app.py", f"photos/{family.folder}/anna1.jpg", "faces/999.webp"):
        assert site.get(path, follow_redirects=True).status_code == 404
    assert site.get(f"photos/{10**30}.jpg").status_code == 404


def test_an_upload_past_the_stated_limit_is_refused(family, site):
    assert "Up to 50 MB" in site.get("who").text
    response = site.upload(bytes(UPLOAD_BYTES + 10_000))
    assert response.status_code == 413
    assert "larger than 50 MB" in response.text


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C is another signal there")
def test_the_command_prints_its_link_and_stops_at_ctrl_c(family):
    famtag.name(family.anna, "Anna Berg")
    command = [sys.executable, "-m", "famtag", "review", "--no-browser", "--port", "0"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            link = process.stdout.readline().strip()
            token = re.fullmatch(r"http://127\.0\.0\.1:\d+/([\w-]{32})/", link)[1]
            with build_opener(ProxyHandler({})).open(link) as response:
                assert "Anna Berg" in response.read().decode()
        finally:
            process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert (process.returncode, out) == (0, "")
    assert token not in err
    assert "Traceback" not in err


def test_a_busy_port_is_an_error_with_a_hint(famtag_cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = famtag_cli("review", "--no-browser", "--port", taken.getsockname()[1])
    assert (run.code, run.out) == (1, "")
    assert "Cannot listen on port" in run.err
    assert "Leave out --port" in run.err
