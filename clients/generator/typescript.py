"""Writes the TypeScript library's types and methods."""

import json
import re
from collections.abc import Iterator

from .document import Api, Language, Operation, Schema, pascal

TYPESCRIPT = Language(
    scalars={
        "string": "string",
        "integer": "number",
        "number": "number",
        "boolean": "boolean",
        "null": "null",
    },
    anything="unknown",
    list_of="({})[]",
    map_of="Record<string, {}>",
    literal="{}",
    time_argument="Date | string",
)
HEADER = "// Generated from the OpenAPI document by scripts/generate-clients.\n"


def files(document: Schema) -> dict[str, str]:
    api = Api(document, TYPESCRIPT)
    return {"types.ts": "\n".join(_types(api)), "operations.ts": "\n".join(_operations(api))}


def _comment(text: str) -> str:
    return "/** " + text.replace("*/", "* /") + " */"


def _camel(name: str) -> str:
    return name[0] + pascal(name)[1:]


def _types(api: Api) -> Iterator[str]:
    yield HEADER
    for name, fields in api.records.items():
        yield f"export interface {name} {{"
        for field in fields:
            if field.description:
                yield _comment(field.description)
            yield f"{field.name}{'' if field.is_required else '?'}: {field.type};"
        yield "}\n"
    for name, written in api.aliases.items():
        yield f"export type {name} = {written};\n"


def _operations(api: Api) -> Iterator[str]:
    methods = "\n".join(line for operation in api.operations for line in _methods(operation))
    code = re.sub(r"/\*\*.*", "", methods)
    used = sorted({*api.records, *api.aliases} & set(re.findall(r"\w+", code)))
    yield HEADER
    yield 'import type { Route } from "./request.ts";'
    yield f'import type {{ {", ".join(used)} }} from "./types.ts";\n'
    yield "export abstract class Operations {"
    yield "protected abstract call<T>(route: Route, args: object): Promise<T>;"
    yield "protected abstract pages<T>(route: Route, args: object, field: string): AsyncGenerator<T>;\n"
    yield methods + "}"


def _methods(operation: Operation) -> Iterator[str]:
    fields = operation.positional
    parameters = [f"{own.name}{'' if own.is_required else '?'}: {own.type}" for own in fields]
    arguments = [own.name for own in fields]
    if operation.options:
        parameters.append(f"options: {operation.options} = {{}}")
        arguments.insert(0, "...options")
    flags = {"hasBody": operation.has_body, "isDownload": not operation.reply}
    route = {"method": operation.method, "path": operation.path}
    described = json.dumps(route | {name: True for name, is_set in flags.items() if is_set})
    signature, call = ", ".join(parameters), f"{described}, {{{', '.join(arguments)}}}"
    yield _comment(operation.summary + ".")
    yield f"{_camel(operation.name)}({signature}): Promise<{operation.reply or 'Uint8Array'}> {{"
    yield f"return this.call({call});\n}}\n"
    if operation.paged:
        items, item = operation.paged
        name = "iter_" + operation.name.removeprefix("list_").removeprefix("get_")
        yield _comment(f"Go through the {items} on every page of `{_camel(operation.name)}`.")
        yield f"{_camel(name)}({signature}): AsyncGenerator<{item}> {{"
        yield f'return this.pages({call}, "{items}");\n}}\n'
