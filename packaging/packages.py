"""Packs one binary as a wheel, as npm packages and as a Claude Desktop bundle.

    python packaging/packages.py BINARY TARGET FOLDER

TARGET is Rust's name for the platform. GITHUB_REPOSITORY_OWNER completes the name in the MCP registry.
"""

import base64
import hashlib
import io
import json
import os
import platform
import stat
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
NAME = "lorekeep-server"
LICENSE = "Apache-2.0"
ENTRY = (
    (ROOT / "server.json")
    .read_text()
    .replace("OWNER", os.environ.get("GITHUB_REPOSITORY_OWNER", "OWNER"))
)
DESCRIPTION, REGISTRY_NAME = json.loads(ENTRY)["description"], json.loads(ENTRY)["name"]
GLIBC = platform.libc_ver()[1].replace(".", "_")


class Platform(NamedTuple):
    os: str
    cpu: str
    wheel_tag: str


# A binary needs a C library as new as the one that it was built with.
PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform("linux", "x64", f"manylinux_{GLIBC}_x86_64"),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64", f"manylinux_{GLIBC}_aarch64"),
    "x86_64-apple-darwin": Platform("darwin", "x64", "macosx_11_0_x86_64"),
    "aarch64-apple-darwin": Platform("darwin", "arm64", "macosx_11_0_arm64"),
    "x86_64-pc-windows-msvc": Platform("win32", "x64", "win_amd64"),
}


class File(NamedTuple):
    name: str
    content: bytes
    mode: int = 0o644


def as_json(name: str, value: object) -> File:
    return File(name, json.dumps(value, indent=2).encode())


def copy_of(path: str, name: str, mode: int = 0o644) -> File:
    return File(name, (ROOT / path).read_bytes(), mode)


def write_zip(path: Path, files: list[File]) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for file in files:
            entry = zipfile.ZipInfo(file.name)
            entry.external_attr = (stat.S_IFREG | file.mode) << 16
            archive.writestr(entry, file.content, zipfile.ZIP_DEFLATED)


def write_npm_package(
    folder: Path, name: str, version: str, fields: dict[str, object], file: File
) -> None:
    described = {"name": name, "version": version, "description": DESCRIPTION, "license": LICENSE}
    with tarfile.open(folder / f"{name}-{version}.tgz", "w:gz", compresslevel=6) as archive:
        for own in (
            as_json("package.json", described | fields),
            copy_of("LICENSE", "LICENSE"),
            file,
        ):
            entry = tarfile.TarInfo(f"package/{own.name}")
            entry.size, entry.mode = len(own.content), own.mode
            archive.addfile(entry, io.BytesIO(own.content))


def write_npm(folder: Path, binary: File, version: str, target: Platform) -> None:
    """npm installs only that one of the optional packages which fits the machine."""
    names = {own: f"{NAME}-{own.os}-{own.cpu}" for own in PLATFORMS.values()}
    write_npm_package(
        folder, names[target], version, {"os": [target.os], "cpu": [target.cpu]}, binary
    )
    fields: dict[str, object] = {
        "bin": {"lorekeep": "launcher.js"},
        "mcpName": REGISTRY_NAME,
        "optionalDependencies": dict.fromkeys(names.values(), version),
    }
    write_npm_package(
        folder, NAME, version, fields, copy_of("packaging/launcher.js", "launcher.js", 0o755)
    )


def write_wheel(folder: Path, binary: File, version: str, target: Platform) -> None:
    stem, tag = f"lorekeep_server-{version}", f"py3-none-{target.wheel_tag}"
    texts = {
        "METADATA": f"Metadata-Version: 2.4\nName: {NAME}\nVersion: {version}\nSummary: {DESCRIPTION}\n"
        f"License-Expression: {LICENSE}\nLicense-File: LICENSE\n\n"
        f"{DESCRIPTION}\n\nmcp-name: {REGISTRY_NAME}\n",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: lorekeep\nRoot-Is-Purelib: false\nTag: {tag}\n",
        "entry_points.txt": f"[console_scripts]\n{NAME} = lorekeep_server:main\n",
    }
    files = [
        binary._replace(name=f"{stem}.data/scripts/{binary.name}"),
        copy_of("packaging/launcher.py", "lorekeep_server.py"),
        copy_of("LICENSE", f"{stem}.dist-info/licenses/LICENSE"),
        *(File(f"{stem}.dist-info/{name}", text.encode()) for name, text in texts.items()),
    ]
    record = f"{stem}.dist-info/RECORD"
    lines = "".join(map(record_line, files)) + f"{record},,\n"
    write_zip(folder / f"{stem}-{tag}.whl", [*files, File(record, lines.encode())])


def record_line(file: File) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(file.content).digest()).decode().rstrip("=")
    return f"{file.name},sha256={digest},{len(file.content)}\n"


def write_bundle(folder: Path, binary: File, version: str, target: Platform) -> None:
    manifest = {
        "manifest_version": "0.3",
        "name": "lorekeep",
        "display_name": "Lorekeep",
        "version": version,
        "description": DESCRIPTION,
        "author": {"name": "Lorekeep"},
        "license": LICENSE,
        "server": {
            "type": "binary",
            "entry_point": binary.name,
            "mcp_config": {"command": "${__dirname}/" + binary.name, "args": ["mcp"]},
        },
        "tools_generated": True,
        "compatibility": {"platforms": [target.os]},
    }
    files = [as_json("manifest.json", manifest), copy_of("LICENSE", "LICENSE"), binary]
    write_zip(folder / f"lorekeep-{version}-{target.os}-{target.cpu}.mcpb", files)


def main(program: str, target: str, folder: str) -> None:
    name = "lorekeep.exe" if "windows" in target else "lorekeep"
    binary = File(name, Path(program).read_bytes(), 0o755)
    version = subprocess.check_output([program, "--version"], text=True).split()[1]
    for write in (write_wheel, write_npm, write_bundle):
        write(Path(folder), binary, version, PLATFORMS[target])
    Path(folder, "server.json").write_text(ENTRY)


if __name__ == "__main__":
    main(*sys.argv[1:])
