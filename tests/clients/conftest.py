"""Runs the binary under test on a data folder of its own."""

import json
import os
import secrets
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from mcp import StdioServerParameters

TARGET = Path(__file__).resolve().parents[2] / "target"
BINARY = Path(os.environ.get("LOREKEEP_BIN") or TARGET / "debug/lorekeep").resolve()
MODELS = Path(os.environ.get("LOREKEEP_MODEL_DIR") or TARGET / "models").resolve()
# Long, because the first run downloads the model.
PATIENCE_SECONDS = 300


class Lorekeep:
    def __init__(self, folder: Path) -> None:
        # A developer's own LOREKEEP_URL would send the tests to their real memories.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("LOREKEEP_")}
        self._folder = folder
        self._env = inherited | {
            "LOREKEEP_DATA_DIR": str(folder / "data"),
            "LOREKEEP_MODEL_DIR": str(MODELS),
            "LOREKEEP_ADDR": "127.0.0.1:0",
            "LOREKEEP_RATE_LIMIT": "0",
        }

    def bridge(self) -> StdioServerParameters:
        """How a client launches the stdio bridge, which starts the daemon itself."""
        return StdioServerParameters(
            command=str(BINARY), args=["mcp"], env=self._env, cwd=self._folder
        )

    def start(self) -> tuple[str, dict[str, str]]:
        """Returns the daemon's URL and the headers that authorise a request."""
        # From the settings, since a test of the API would rotate a stored token.
        token = secrets.token_hex()
        started = json.loads(self._command("start", "--json", f"--token={token}"))
        return started["url"], {"Authorization": f"Bearer {token}"}

    def settle(self) -> None:
        """Waits until every memory can be recalled by meaning."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            status = json.loads(self._command("status", "--json"))
            state = status["embedder"]["state"]
            if state == "ready" and status["pending"] == 0:
                return
            if state == "failing" or time.monotonic() > deadline:
                pytest.fail(f"not ready: {status}")
            time.sleep(0.05)

    def stop(self) -> None:
        self._command("stop")

    def _command(self, *args: str) -> str:
        return subprocess.check_output([BINARY, *args], env=self._env, text=True)


@pytest.fixture
def lorekeep(tmp_path: Path) -> Iterator[Lorekeep]:
    instance = Lorekeep(tmp_path)
    yield instance
    instance.stop()


@pytest.fixture
def anyio_backend() -> str:
    return "asyncio"
