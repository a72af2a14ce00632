"""Runs the binary under test on a data folder of its own."""

import importlib
import json
import os
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from mcp import StdioServerParameters

ROOT = Path(__file__).resolve().parents[2]
TARGET = ROOT / "target"
BINARY = Path(os.environ.get("LOREKEEP_BIN") or TARGET / "debug/lorekeep").resolve()
MODELS = Path(os.environ.get("LOREKEEP_MODEL_DIR") or TARGET / "models").resolve()
# Long, because the first run downloads the model.
PATIENCE_SECONDS = 300


class Lorekeep:
    def __init__(self, folder: Path) -> None:
        # A developer's own LOREKEEP_URL would send the tests to their real memories.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("LOREKEEP_")}
        self._folder = folder
        self.env = inherited | {
            "LOREKEEP_DATA_DIR": str(folder / "data"),
            "LOREKEEP_MODEL_DIR": str(MODELS),
            "LOREKEEP_ADDR": "127.0.0.1:0",
            "LOREKEEP_RATE_LIMIT": "0",
        }

    def bridge(self) -> StdioServerParameters:
        """How a client launches the stdio bridge, which starts the daemon itself."""
        return StdioServerParameters(
            command=str(BINARY), args=["mcp"], env=self.env, cwd=self._folder
        )

    def start(self) -> tuple[str, dict[str, str]]:
        """Returns the daemon's URL and the headers that authorise a request."""
        # From the settings, since a test of the API would rotate a stored token.
        token = secrets.token_hex()
        started = json.loads(self.command("start", "--json", f"--token={token}"))
        return started["url"], {"Authorization": f"Bearer {token}"}

    def settle(self) -> None:
        """Waits until every memory can be recalled by meaning."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            status = json.loads(self.command("status", "--json"))
            state = status["embedder"]["state"]
            if state == "ready" and status["pending"] == 0:
                return
            if state == "failing" or time.monotonic() > deadline:
                pytest.fail(f"not ready: {status}")
            time.sleep(0.05)

    def stop(self) -> None:
        self.command("stop")

    def command(self, *args: str) -> str:
        return subprocess.check_output([BINARY, *args], env=self.env, text=True)


@pytest.fixture
def lorekeep(tmp_path: Path) -> Iterator[Lorekeep]:
    instance = Lorekeep(tmp_path)
    yield instance
    instance.stop()


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"


@pytest.fixture(scope="session")
def site(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Builds the Python library's wheel, and installs it outside the checkout."""
    folder = tmp_path_factory.mktemp("library")
    build = ["hatchling", "build", "--target", "wheel", "--directory", folder]
    subprocess.run(build, cwd=ROOT / "clients/python", check=True)
    install = ["uv", "pip", "install", "--python", sys.executable, "--no-deps", "--no-cache"]
    subprocess.run([*install, "--target", folder / "site", *folder.glob("*.whl")], check=True)
    sys.path.insert(0, str(folder / "site"))
    return folder / "site"


@pytest.fixture
def library(site: Path, lorekeep: Lorekeep, monkeypatch: pytest.MonkeyPatch):
    """The installed library, on a machine that has `lorekeep` on its PATH but has not started it."""
    for name in [name for name in os.environ if name.startswith("LOREKEEP_")]:
        monkeypatch.delenv(name)
    for name, value in lorekeep.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", str(BINARY.parent), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(site))
    return importlib.import_module("lorekeep_client")
