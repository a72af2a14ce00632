"""Finds the server that the `lorekeep` command would use."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import NamedTuple

from ._errors import UnreachableError


class Server(NamedTuple):
    url: str
    token: str
    is_local: bool

    def __repr__(self) -> str:
        return f"Server({self.url})"


def find(url: str | None, token: str | None, *, has_failed: bool) -> Server:
    """A daemon that has failed may have been stopped or restarted, so it is started if need be."""
    folder = _data_folder()
    settings = {} if url else tomllib.loads(_read(folder / "config.toml"))
    if url := url or os.environ.get("LOREKEEP_URL") or settings.get("url"):
        if not (token := token or os.environ.get("LOREKEEP_TOKEN") or settings.get("token")):
            raise UnreachableError(f"{url} needs a token. Pass one, or set LOREKEEP_TOKEN.")
        return Server(url.rstrip("/").removesuffix("/mcp"), token, is_local=False)
    path, advice = folder / "daemon.json", "Run `lorekeep start`, or pass a url and a token."
    if (has_failed or not path.exists()) and (program := shutil.which("lorekeep")):
        # Any command that reads the store starts the daemon, as it last ran.
        started = subprocess.run(
            [program, "token", "list"], check=False, capture_output=True, errors="replace"
        )
        advice = started.stderr.strip() or advice
    if not (record := _read(path)):
        raise UnreachableError(f"No Lorekeep server is running in {folder}. {advice}")
    daemon = json.loads(record)
    return Server(daemon["url"], token or daemon["pairing_token"], is_local=True)


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""


def _data_folder() -> Path:
    if chosen := os.environ.get("LOREKEEP_DATA_DIR"):
        return Path(chosen).expanduser()
    usual = {
        "win32": os.environ.get("LOCALAPPDATA"),
        "darwin": "~/Library/Application Support",
    }.get(sys.platform, os.environ.get("XDG_DATA_HOME"))
    return Path(usual or "~/.local/share").expanduser() / "lorekeep"
