"""Lets `uvx lorekeep-server` run the binary, which this wheel installs as `lorekeep`."""

import os
import subprocess
import sys
from importlib.metadata import files


def main() -> None:
    own = files("lorekeep-server") or []
    binary = next(str(file.locate()) for file in own if file.stem == "lorekeep")
    # Windows cannot replace a process.
    if sys.platform == "win32":
        sys.exit(subprocess.call([binary, *sys.argv[1:]]))
    os.execv(binary, [binary, *sys.argv[1:]])
