"""Writes the Python library's types and methods."""

from collections.abc import Iterator
from keyword import iskeyword

from .document import Api, Field, Language, Operation, Schema

PYTHON = Language(
    scalars={
        "string": "str",
        "integer": "int",
        "number": "float",
        "boolean": "bool",
        "null": "None",
    },
    anything="Any",
    list_of="list[{}]",
    map_of="dict[str, {}]",
    literal="Literal[{}]",
    time_argument="date | str",
)
HEADER = """# Generated from the OpenAPI document by scripts/generate-clients.
from __future__ import annotations

"""


def files(document: Schema) -> dict[str, str]:
    api = Api(document, PYTHON)
    return {"types.py": "\n".join(_types(api)), "_operations.py": "\n".join(_operations(api))}


def _types(api: Api) -> Iterator[str]:
    yield HEADER + "from datetime import date"
    yield "from typing import Any, Literal, Required, TypeAlias, TypedDict"
    for name, fields in api.records.items():
        if any(iskeyword(field.name) for field in fields):
            listed = ", ".join(
                f"{field.name!r}: {_marked(field, repr(field.type))}" for field in fields
            )
            yield f"{name} = TypedDict({name!r}, {{{listed},}}, total=False)"
            continue
        is_total = all(field.is_required for field in fields)
        yield f"class {name}(TypedDict{'' if is_total else ', total=False'}):"
        for field in fields:
            written = field.type + " | None" * name.endswith("Options")
            yield f"    {field.name}: {written if is_total else _marked(field, written)}"
            if field.description:
                yield f"    {_docstring(field.description)}"
    for name, written in api.aliases.items():
        yield f"{name}: TypeAlias = {written}"


def _marked(field: Field, written: str) -> str:
    return f"Required[{written}]" if field.is_required else written


def _docstring(text: str) -> str:
    return '"""' + text.replace("\\", "\\\\").replace('"', "'") + '"""'


def _identifier(name: str) -> str:
    return name + "_" * iskeyword(name)


def _operations(api: Api) -> Iterator[str]:
    yield HEADER + "from abc import ABC, abstractmethod"
    yield "from collections.abc import AsyncIterator, Iterator"
    yield "from typing import Any, Literal, Unpack, cast"
    yield "from ._call import Route"
    yield f"from .types import {', '.join([*api.records, *api.aliases])}"
    for prefix in ("", "Async"):
        define = "async def" if prefix else "def"
        yield f"class {prefix}Operations(ABC):"
        yield "    @abstractmethod"
        yield f"    {define} _call(self, route: Route, arguments: dict[str, Any]) -> Any: ..."
        yield "    @abstractmethod"
        yield (
            "    def _pages(self, route: Route, arguments: dict[str, Any], field: str)"
            f" -> {prefix}Iterator[Any]: ..."
        )
        for operation in api.operations:
            yield from _methods(operation, prefix)


def _methods(operation: Operation, prefix: str) -> Iterator[str]:
    parameters, arguments = ["self"], []
    for field in operation.positional:
        default = "" if field.is_required else " | None = None"
        parameters.append(f"{_identifier(field.name)}: {field.type}{default}")
        arguments.append(f"{field.name!r}: {_identifier(field.name)}")
    if operation.options:
        parameters.append(f"**options: Unpack[{operation.options}]")
        arguments.append("**options")
    signature, reply = ", ".join(parameters), operation.reply or "bytes"
    flags = ", has_body=True" * operation.has_body + ", is_download=True" * (not operation.reply)
    call = f"Route({operation.method!r}, {operation.path!r}{flags}), {{{', '.join(arguments)}}}"
    define, wait = ("async def", "await ") if prefix else ("def", "")
    yield f"    {define} {_identifier(operation.name)}({signature}) -> {reply}:"
    yield f"        {_docstring(operation.summary + '.')}"
    yield f"        return cast({reply}, {wait}self._call({call}))"
    if operation.paged:
        items, item = operation.paged
        name = "iter_" + operation.name.removeprefix("list_").removeprefix("get_")
        yield f"    def {name}({signature}) -> {prefix}Iterator[{item}]:"
        yield f'        """Go through the {items} on every page of `{operation.name}`."""'
        yield f"        return self._pages({call}, {items!r})"
