"""Reads the OpenAPI document into the records and operations that both languages need."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

Schema = dict[str, Any]


@dataclass(frozen=True)
class Language:
    """How a language writes each sort of type."""

    scalars: dict[str, str]
    anything: str
    list_of: str
    map_of: str
    literal: str
    time_argument: str


@dataclass(frozen=True)
class Field:
    name: str
    type: str
    is_required: bool
    description: str


@dataclass(frozen=True)
class Operation:
    name: str
    summary: str
    method: str
    path: str
    has_body: bool
    positional: list[Field]
    # The record that holds the other arguments, if there are any.
    options: str | None
    # A download has none.
    reply: str | None
    # The field of the reply that is paged, and the type of its items.
    paged: tuple[str, str] | None


def pascal(name: str) -> str:
    return "".join(word.title() for word in name.split("_"))


class Api:
    def __init__(self, document: Schema, language: Language) -> None:
        self.records: dict[str, list[Field]] = {}
        self.aliases: dict[str, str] = {}
        self._language = language
        self._schemas: dict[str, Schema] = document["components"]["schemas"]
        # Failures are raised, and so need no types.
        for name, schema in self._schemas.items():
            if name not in ("Failure", "Error"):
                self._define(name, schema)
        self.operations = [
            self._operation(path, method, described)
            for path, methods in document["paths"].items()
            for method, described in methods.items()
        ]

    def _define(self, name: str, schema: Schema) -> None:
        if (written := self._type(name, schema, is_argument=False)) != name:
            self.aliases[name] = written

    def _type(self, name: str, schema: Schema, is_argument: bool) -> str:
        """A record that has no name in the document gets `name`."""
        language, sort = self._language, schema.get("type")
        if "$ref" in schema:
            return str(schema["$ref"]).rsplit("/", 1)[1]
        if variants := schema.get("oneOf") or schema.get("anyOf"):
            parts = (
                self._type(f"{name}{number}", _merged(schema, variant), is_argument)
                for number, variant in enumerate(variants, 1)
            )
            return " | ".join(dict.fromkeys(parts))
        if values := schema.get("enum") or ("const" in schema and [schema["const"]]):
            joint = ", " if "[" in language.literal else " | "
            return language.literal.format(joint.join(map(json.dumps, values)))
        if isinstance(sort, list):
            return " | ".join(self._type(name, schema | {"type": one}, is_argument) for one in sort)
        if sort == "array":
            item = self._type(f"{name}Item", schema.get("items", {}), is_argument)
            return language.list_of.format(item)
        if sort == "object" and "properties" in schema:
            self.records[name] = list(self._fields(name, schema, is_argument))
            return name
        if sort == "object":
            return language.map_of.format(language.anything)
        if is_argument and sort == "string" and schema.get("format") == "date-time":
            return language.time_argument
        return language.scalars[sort] if sort else language.anything

    def _fields(self, record: str, schema: Schema, is_argument: bool) -> Iterator[Field]:
        for name, own in schema["properties"].items():
            own = own if isinstance(own, dict) else {}
            written = self._type(record + pascal(name), own, is_argument)
            description = " ".join(own.get("description", "").split())
            yield Field(name, written, name in schema.get("required", []), description)

    def _operation(self, path: str, method: str, described: Schema) -> Operation:
        name = described["operationId"]
        body = _json_schema(described.get("requestBody", {}))
        outside = {
            "properties": {
                own["name"]: own.get("schema") or _json_schema(own)
                for own in described["parameters"]
            },
            "required": [own["name"] for own in described["parameters"] if own["required"]],
        }
        fields = list(self._fields(pascal(name), _merged(outside, body), is_argument=True))
        positional = [field for field in fields if field.is_required or field.name == "query"]
        options = None
        if rest := [field for field in fields if field not in positional]:
            self.records[options := f"{pascal(name)}Options"] = rest
        schema = _json_schema(described["responses"]["200"])
        reply = self._type("", schema, is_argument=False) if schema else None
        route = re.sub("^/api/v1", "", path)
        summary, paged = described["summary"], self._paged(reply)
        return Operation(
            name, summary, method.upper(), route, bool(body), positional, options, reply, paged
        )

    def _paged(self, reply: str | None) -> tuple[str, str] | None:
        fields = self._schemas.get(reply or "", {}).get("properties", {})
        lists = [
            (name, own["items"]) for name, own in fields.items() if "$ref" in own.get("items", {})
        ]
        if "next_cursor" not in fields or len(lists) != 1:
            return None
        return lists[0][0], self._type("", lists[0][1], is_argument=False)


def _json_schema(holder: Schema) -> Schema:
    return dict(holder.get("content", {}).get("application/json", {}).get("schema", {}))


def _merged(common: Schema, own: Schema) -> Schema:
    if "properties" not in common:
        return own
    return {
        "type": "object",
        "properties": common["properties"] | own.get("properties", {}),
        "required": common.get("required", []) + own.get("required", []),
    }
