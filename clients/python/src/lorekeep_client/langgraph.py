"""A LangGraph store whose items are memories, and so can be searched by meaning."""

import asyncio
import json
import operator
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from itertools import islice
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    get_text_at_path,
)

from ._client import Lorekeep
from ._errors import ConflictError, NotFoundError
from .types import Memory

SOURCE = "langgraph"
# Each field of a value is a key of the metadata, so that the server can filter by it.
FIELD = "value."
MAX_HITS = 200
MAX_INDEXED_CHARS = 60_000
ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


class LorekeepStore(BaseStore):
    """Keeps each item as a memory in `project`. A new value is a new version of it."""

    supports_ttl = True

    def __init__(self, client: Lorekeep | None = None, *, project: str = "langgraph") -> None:
        self._client = client or Lorekeep()
        # Messages are never merged, or taken to replace each other, so items stay apart.
        self._place: dict[str, Any] = {"project": project, "kind": "message", "source": SOURCE}

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return [self._run(op) for op in ops]

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _run(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            found = self._find(op.namespace, op.key)
            place: dict[str, Any] = {"namespace": op.namespace, "key": op.key}
            return Item(**_fields(found[0]) | place) if found else None
        if isinstance(op, SearchOp):
            return self._search(op)
        if isinstance(op, ListNamespacesOp):
            return self._namespaces(op)
        if op.value is None:
            self._forget(self._find(op.namespace, op.key))
        else:
            self._put(op, op.value)
        return None

    def _list(self, **filters: Any) -> Iterator[Memory]:
        # The project does not exist until something is saved in it.
        with suppress(NotFoundError):
            yield from self._client.iter_memories(**self._place, **filters, limit=MAX_HITS)

    def _hash(self, *parts: object) -> str:
        """Items are looked up by hash, since a key that looks like a credential is masked.

        The user is part of it, so that their store never touches a shared item.
        """
        return sha256(json.dumps([self._client.user, *parts]).encode()).hexdigest()[:32]

    def _prefix(self, namespace: tuple[str, ...]) -> dict[str, str]:
        return {f"prefix.{len(namespace)}": self._hash(namespace)}

    def _find(self, namespace: tuple[str, ...], key: str) -> list[Memory]:
        """The newest comes first. There are more only while two writers create the item at once."""
        return list(self._list(metadata={"item": self._hash(namespace, key)}))

    def _forget(self, memories: list[Memory]) -> None:
        for memory in memories:
            with suppress(NotFoundError):
                self._client.forget(memory["id"])

    def _put(self, op: PutOp, value: Mapping[str, Any]) -> None:
        metadata = {
            "namespace": op.namespace,
            "key": op.key,
            "item": self._hash(op.namespace, op.key),
        }
        for length in range(len(op.namespace) + 1):
            metadata |= self._prefix(op.namespace[:length])
        fields: dict[str, Any] = {
            "content": "\n".join(_indexed(op, value))[:MAX_INDEXED_CHARS].strip()
            or f"Item {op.key}",
            "metadata": metadata | {FIELD + name: own for name, own in value.items()},
            "expires": datetime.now(UTC) + timedelta(minutes=op.ttl) if op.ttl else None,
        }
        if found := self._find(op.namespace, op.key):
            # Someone may delete it first, and it is then created again.
            with suppress(NotFoundError, ConflictError):
                self._client.revise(found[0]["id"], **fields, clear=None if op.ttl else ["expires"])
                return
        self._client.remember(**self._place, **fields)
        self._forget(self._find(op.namespace, op.key)[1:])

    def _search(self, op: SearchOp) -> list[SearchItem]:
        wanted = op.filter or {}
        texts = {FIELD + name: own for name, own in wanted.items() if isinstance(own, str)}
        metadata = self._prefix(op.namespace_prefix) | texts
        items: Iterable[SearchItem]
        if op.query:
            limit = MAX_HITS if len(texts) < len(wanted) else op.offset + op.limit
            items = self._recall(op.query, metadata, max(1, min(limit, MAX_HITS)))
        else:
            items = (SearchItem(**_fields(memory)) for memory in self._list(metadata=metadata))
        passing = (item for item in items if _matches(item.value, wanted))
        return list(islice(passing, op.offset, op.offset + op.limit))

    def _recall(self, query: str, metadata: dict[str, str], limit: int) -> list[SearchItem]:
        scores = {}
        with suppress(NotFoundError):
            hits = self._client.recall(query, **self._place, metadata=metadata, limit=limit)["hits"]
            scores = {hit["id"]: hit["score"] for hit in hits}
        memories = self._list(ids=list(scores)) if scores else []
        ranked = sorted(memories, key=lambda memory: -scores[memory["id"]])
        return [SearchItem(**_fields(memory), score=scores[memory["id"]]) for memory in ranked]

    def _namespaces(self, op: ListNamespacesOp) -> list[tuple[str, ...]]:
        memories = self._list(metadata=self._prefix(()))
        known = {tuple(memory["metadata"]["namespace"]) for memory in memories}
        conditions = op.match_conditions or ()
        passing = {
            own[: op.max_depth] for own in known if all(_fits(own, one) for one in conditions)
        }
        return sorted(passing)[op.offset : op.offset + op.limit]


def _indexed(op: PutOp, value: Mapping[str, Any]) -> list[str]:
    if op.index is None:
        return list(_texts(value))
    return [text for path in op.index or [] for text in get_text_at_path(value, path)]


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, Mapping):
        for name, own in value.items():
            yield from (f"{name}: {text}" for text in _texts(own))
    elif isinstance(value, list | tuple):
        for own in value:
            yield from _texts(own)
    elif value is not None:
        yield str(value)


def _fields(memory: Memory) -> dict[str, Any]:
    metadata = memory["metadata"]
    return {
        "namespace": tuple(metadata["namespace"]),
        "key": metadata["key"],
        "value": {
            name.removeprefix(FIELD): own
            for name, own in metadata.items()
            if name.startswith(FIELD)
        },
        "created_at": datetime.fromisoformat(memory["created_at"]),
        "updated_at": datetime.fromisoformat(memory["updated_at"]),
    }


def _matches(value: Any, wanted: Any) -> bool:
    if not isinstance(wanted, dict):
        return bool(value == wanted)
    return all(
        _compares(value, name, own)
        if name.startswith("$")
        else isinstance(value, dict) and _matches(value.get(name), own)
        for name, own in wanted.items()
    )


def _compares(value: Any, name: str, other: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == other) == (name == "$eq")
    if name not in ORDERINGS:
        raise ValueError(f"Unknown operator {name}. Use $eq, $ne, {', '.join(ORDERINGS)}.")
    with suppress(TypeError):
        return bool(ORDERINGS[name](value, other))
    return False


def _fits(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    step = 1 if condition.match_type == "prefix" else -1
    pairs = zip(namespace[::step], condition.path[::step], strict=False)
    return len(namespace) >= len(condition.path) and all(
        label in ("*", own) for own, label in pairs
    )
