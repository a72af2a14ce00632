"""Generates both libraries' types and methods from the OpenAPI document."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from . import python, typescript
from .document import Schema

CLIENTS = Path(__file__).resolve().parents[1]


def generated(document: Schema) -> Iterator[tuple[Path, str]]:
    """Yields each file with the text that it should have. It needs ruff and biome on the PATH."""
    for name, text in python.files(document).items():
        path = CLIENTS / "python/src/lorekeep_client" / name
        for step in (["check", "--fix-only", "--quiet"], ["format"]):
            text = _through(["ruff", *step, "--no-cache", f"--stdin-filename={path}"], text)
        yield path, text
    for name, text in typescript.files(document).items():
        path = CLIENTS / "typescript/src" / name
        yield path, _through(["biome", "check", "--write", f"--stdin-file-path={path}"], text)


def _through(command: list[str], text: str) -> str:
    return subprocess.check_output(command, input=text, encoding="utf-8", cwd=CLIENTS.parent)
