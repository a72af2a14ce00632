"""The Python library, as installed from its wheel."""

import subprocess
import sys
import threading
import time
from datetime import UTC, date, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest

from conftest import ROOT


def test_the_generated_files_are_up_to_date(lorekeep, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "clients")
    from generator import generated

    url, headers = lorekeep.start()
    document = httpx.get(f"{url}/api/v1/openapi.json", headers=headers, trust_env=False).json()
    stale = [path.name for path, text in generated(document) if path.read_text("utf-8") != text]
    assert stale == [], "run scripts/generate-clients"


def test_the_example_starts_the_daemon_and_keeps_users_apart(library, tmp_path):
    example = (ROOT / "clients/python/example.py").read_text()
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=tmp_path, text=True)
    assert printed == "Prefers a window seat\n"
    assert library.Lorekeep().list_memories()["memories"] == []


def test_awkward_text_stays_text_in_paths_queries_and_headers(library):
    odd = "a/b?c=d&e,f %41 ü#"
    with library.Lorekeep(timezone="Etc/GMT+5") as client:
        own = client.for_user(odd)
        saved = own.remember("Tea", tags=[odd], metadata={odd: [1]}, at=date(2026, 3, 14))
        assert saved["at"] == "2026-03-14T05:00:00Z"
        since = datetime(2026, 3, 1, tzinfo=UTC)
        found = own.list_memories(tags=[odd], metadata={odd: [1]}, since=since, pinned=False)
        assert [memory["user"] for memory in found["memories"]] == [odd]
        client.relate(odd, relation="uses", to="kettle")
        assert client.get_entity(odd)["name"] == odd
        assert b"kettle" in client.export()
        with pytest.raises(ValueError, match="id cannot be"):
            client.forget("..")


def test_each_refusal_has_its_own_error(library, lorekeep):
    url, _ = lorekeep.start()
    client = library.Lorekeep()
    saved = client.remember("Tea is at four")
    plain = library.Lorekeep(f"{url}/mcp", client.create_token("plain")["token"])
    for error, call in [
        (library.InvalidArgumentError, lambda: client.recall("tea", limit=500)),
        (library.UnauthorizedError, lambda: library.Lorekeep(token="lk_wrong").stats()),
        (library.ForbiddenError, lambda: plain.for_user("ana").remember("Likes tea")),
        (library.NotFoundError, lambda: client.get_memory("m000000000000")),
        (library.ConflictError, lambda: client.revise(saved["id"], content="Five", version=7)),
        (library.TooLargeError, lambda: client.remember("x" * 300_000)),
    ]:
        with pytest.raises(error) as raised:
            call()
        assert raised.value.code
    lorekeep.stop()
    with pytest.raises(library.UnreachableError):
        library.Lorekeep(url, "any", retries=1).stats()


def test_it_follows_a_daemon_that_restarts_and_a_server_that_was_joined(
    library, lorekeep, monkeypatch, tmp_path
):
    client = library.Lorekeep()
    client.remember("Tea is at four")
    record = Path(lorekeep.env["LOREKEEP_DATA_DIR"], "daemon.json")
    stale = record.read_text()
    lorekeep.stop()
    record.write_text(stale)
    assert client.stats()["memories"] == 1

    token, url = client.create_token("laptop")["token"], lorekeep.start()[0]
    (tmp_path / "config.toml").write_text(f"\ufeffurl = '{url}'\r\ntoken = '{token}'\r\n")
    monkeypatch.setenv("LOREKEEP_DATA_DIR", str(tmp_path))
    assert library.Lorekeep().recall("tea")["hits"][0]["excerpt"] == "Tea is at four"


def test_a_write_waits_as_asked_and_is_applied_once_when_its_reply_is_lost(library, lorekeep):
    url, headers = lorekeep.start()
    arrivals = []

    class Proxy(BaseHTTPRequestHandler):
        def do_POST(self):
            arrivals.append(time.monotonic())
            body = self.rfile.read(int(self.headers["content-length"]))
            status, reply = 429, b""
            if len(arrivals) > 1:
                sent = headers | {"Idempotency-Key": self.headers["idempotency-key"]}
                real = httpx.post(url + self.path, content=body, headers=sent, trust_env=False)
                status, reply = real.status_code, real.content
            if len(arrivals) != 2:
                self.send_response(status)
                self.send_header("Retry-After", "1")
                self.end_headers()
                self.wfile.write(reply)

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        client = library.Lorekeep(f"http://127.0.0.1:{proxy.server_port}", "any")
        assert client.remember("yes", kind="message")["status"] == "created"
        proxy.shutdown()
    assert len(arrivals) == 3
    assert arrivals[1] - arrivals[0] >= 1
    assert library.Lorekeep().stats()["memories"] == 1


@pytest.mark.anyio
async def test_both_clients_go_through_every_page(library):
    notes = [f"Parcel {number}" for number in range(7)]
    async with library.AsyncLorekeep() as client:
        await client.remember_all([{"content": note} for note in notes])
        assert (
            sorted([memory["content"] async for memory in client.iter_memories(limit=3)]) == notes
        )
        with pytest.raises(library.NotFoundError):
            await client.get_memory("m000000000000")
    assert len(list(library.Lorekeep().iter_memories(limit=2))) == 7
