"""Fills a rival's store through its own library, which is many times as fast as its tools.

It takes the server's name and the store's folder, and reads a JSON list of texts from stdin.
"""

import asyncio
import json
import sys
from pathlib import Path

BATCH = 20


async def fill_memory_service(folder: Path, texts: list[str]) -> None:
    from mcp_memory_service.models.memory import Memory
    from mcp_memory_service.storage.sqlite_vec import SqliteVecMemoryStorage
    from mcp_memory_service.utils.hashing import generate_content_hash

    storage = SqliteVecMemoryStorage(str(folder / "sqlite_vec.db"))
    await storage.initialize()
    for start in range(0, len(texts), BATCH):
        batch = [Memory(text, generate_content_hash(text)) for text in texts[start : start + BATCH]]
        for is_stored, message in await storage.store_batch(batch):
            # It takes two texts that differ only in case for one.
            if not is_stored and "Duplicate" not in message:
                sys.exit(message)
    await storage.close()


async def fill_qdrant(folder: Path, texts: list[str]) -> None:
    from mcp_server_qdrant.embeddings.fastembed import FastEmbedProvider
    from mcp_server_qdrant.qdrant import Entry, QdrantConnector

    model = FastEmbedProvider("sentence-transformers/all-MiniLM-L6-v2")
    connector = QdrantConnector(None, None, "memories", model, str(folder))
    for text in texts:
        await connector.store(Entry(content=text))


FILLS = {"mcp-memory-service": fill_memory_service, "mcp-server-qdrant": fill_qdrant}

asyncio.run(FILLS[sys.argv[1]](Path(sys.argv[2]), json.load(sys.stdin)))
