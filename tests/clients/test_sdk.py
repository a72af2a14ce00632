"""The official Python SDK, over every transport."""

import json
import re
from contextlib import AsyncExitStack
from pathlib import Path

import httpx2
import pytest
from mcp import Client
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

pytestmark = pytest.mark.anyio

NOTES = json.loads(Path(__file__).with_name("notes.json").read_text())
PATIENCE_SECONDS = 60


@pytest.fixture(params=["stdio", "http", "sse"])
async def client(request, lorekeep):
    async with AsyncExitStack() as stack:
        if request.param == "stdio":
            transport = lorekeep.bridge()
        elif request.param == "http":
            url, headers = lorekeep.start()
            http = httpx2.AsyncClient(headers=headers, timeout=PATIENCE_SECONDS)
            await stack.enter_async_context(http)
            transport = streamable_http_client(f"{url}/mcp", http_client=http)
        else:
            url, headers = lorekeep.start()
            transport = sse_client(f"{url}/sse", headers=headers, timeout=PATIENCE_SECONDS)
        async with Client(transport, read_timeout_seconds=PATIENCE_SECONDS) as connected:
            yield connected


async def first_id(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    text = result.content[0].text
    assert not result.is_error, text
    found = re.search(r"\[(\w{8,26})\]", text)
    assert found, text
    return found[1]


async def test_agrees_on_the_modern_revision_and_lists_the_tools(client):
    assert client.protocol_version == "2026-07-28"
    listed = await client.list_tools()
    assert {"remember", "recall"} <= {tool.name for tool in listed.tools}


async def test_recalls_a_note_asked_for_in_other_words(client, lorekeep):
    notes = [*NOTES["before"], NOTES["wanted"], *NOTES["after"]]
    ids = {note: await first_id(client, "remember", content=note) for note in notes}
    lorekeep.settle()
    assert await first_id(client, "recall", query=NOTES["query"]) == ids[NOTES["wanted"]]


async def test_carries_on_after_a_bad_argument(client):
    refusal = await client.call_tool("recall", {"limit": "plenty"})
    assert refusal.is_error
    assert "limit" in refusal.content[0].text
    saved = await first_id(client, "remember", content=NOTES["wanted"])
    assert await first_id(client, "inspect", id=saved) == saved
