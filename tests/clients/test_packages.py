"""Each package of a release, installed and run by its own tool, with no registry."""

import json
import os
import shutil
import subprocess
import threading
import tomllib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from conftest import BINARY, ROOT

VERSION = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    # A debug build is several times as large with its symbols.
    subprocess.run(["strip", "-o", folder / "stripped", BINARY], check=True)
    env = os.environ | {"LOREKEEP_BIN": str(folder / "stripped")}
    subprocess.run([ROOT / "scripts/package", folder], env=env, check=True)
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def run(lorekeep, tmp_path):
    def run(*command, check=False, **options):
        env = lorekeep.env | {"HOME": str(tmp_path), "LOREKEEP_EMBEDDER": "none"}
        env |= {"UV_CACHE_DIR": str(tmp_path / "uv"), "npm_config_cache": str(tmp_path / "npm")}
        return subprocess.run(
            command, check=check, env=env, cwd=tmp_path, capture_output=True, text=True, **options
        )

    return run


def assert_remembers(run, *program):
    saved = run(*program, "remember", input="Tea is at four")
    assert saved.returncode == 0, saved.stderr
    assert "at four" in run(*program, "recall", "tea").stdout
    assert run(*program, "no-such-command").returncode == 2


def test_the_script_installs_only_what_matches_its_checksum(release, run, tmp_path):
    served = shutil.copytree(release, tmp_path / "served", copy_function=os.symlink)
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    binary = tmp_path / ".local/bin/lorekeep"
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        install = partial(run, "sh", ROOT / "packaging/install.sh")
        assert f"Installed lorekeep {VERSION}" in install(url).stdout
        assert_remembers(run, binary)
        (archive,) = served.glob("*.tar.gz")
        archive.unlink()
        archive.write_text("not the archive")
        assert "does not match its checksum" in install(url).stderr
        assert "cannot download" in install(f"{url}/nothing").stderr
        server.shutdown()
    assert list(binary.parent.iterdir()) == [binary]
    assert run(binary, "--version").stdout == f"lorekeep {VERSION}\n"


def test_uvx_runs_the_wheel(release, run):
    python = shutil.which("python")
    assert_remembers(
        run, "uvx", "--python", python, "--no-index", "--find-links", release, "lorekeep-server"
    )


def test_npx_runs_the_npm_package(release, run):
    run(
        "npm",
        "install",
        "--offline",
        "--no-audit",
        "--prefix",
        ".",
        *release.glob("*.tgz"),
        check=True,
    )
    assert_remembers(run, "npx", "--offline", "lorekeep-server")


def test_the_bundle_is_valid_and_its_server_answers(release, run, tmp_path):
    run("mcpb", "unpack", *release.glob("*.mcpb"), "bundle", check=True)
    run("mcpb", "validate", "bundle/manifest.json", check=True)
    server = json.loads((tmp_path / "bundle/manifest.json").read_text())["server"]["mcp_config"]
    program = server["command"].replace("${__dirname}", str(tmp_path / "bundle"))
    listing = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    assert '"recall"' in run(program, *server["args"], input=f"{listing}\n").stdout


def test_every_package_has_the_binarys_version():
    files = ["server.json", "plugin/.claude-plugin/plugin.json", "clients/typescript/package.json"]
    described = [json.loads((ROOT / name).read_text()) for name in files]
    described += described[0]["packages"]
    described += [tomllib.loads((ROOT / "clients/python/pyproject.toml").read_text())["project"]]
    assert {one["version"] for one in described} == {VERSION}
