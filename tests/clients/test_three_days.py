"""Two agents share a monorepo for three working days, each through its own stdio connection."""

import re
import subprocess
from contextlib import asynccontextmanager

import pytest
from mcp import Client
from mcp.types import Implementation

pytestmark = pytest.mark.anyio


@pytest.fixture
def checkouts(tmp_path):
    """The repository, and a worktree of it."""
    main, worktree = tmp_path / "mono", tmp_path / "mono-review"
    for package in ["api", "web"]:
        (main / "packages" / package).mkdir(parents=True)
        (main / "packages" / package / "README").write_text(package)
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=0"]
    for command in ["init", "add .", "commit -m first", f"worktree add ../{worktree.name}"]:
        subprocess.run([*git, *command.split()], cwd=main, check=True, capture_output=True)
    return main, worktree


@pytest.fixture
def agent(lorekeep):
    @asynccontextmanager
    async def connect(name, folder):
        bridge = lorekeep.bridge().model_copy(update={"cwd": folder})
        info = Implementation(name=name, version="1")
        async with Client(bridge, client_info=info, read_timeout_seconds=60) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result.content[0].text
                return result.content[0].text

            yield call

    return connect


def first_id(text):
    return re.search(r"\[(\w{8,26})\]", text)[1]


async def test_day_three_gets_the_handoff_the_revised_decision_and_the_warning(
    agent, checkouts, lorekeep
):
    main, worktree = checkouts

    async with agent("backend", main / "packages/api") as call:
        assert "Nothing is saved" in await call("session_start", task="add order storage")
        lorekeep.settle()
        await call("remember", content="Orders are queued in RabbitMQ", kind="decision")
        await call("remember", content="Never reorder the columns of orders", path="src/db.rs")
        await call("remember", content="Write the refund migration", kind="task")
        await call("relate", **{"from": "api", "relation": "writes", "to": "orders table"})
        await call("session_end", summary="Stored orders", handoff="Refunds are not started")
    async with agent("frontend", main / "packages/web") as call:
        briefing = await call("session_start", task="show orders")
        assert "RabbitMQ" in briefing
        assert "reorder" not in briefing
        await call("remember", content="The bundle must stay under 200 KB", path="src/app.ts")

    async with agent("frontend", worktree) as call:
        assert "Refunds are not started" in await call("session_start")
        decision = first_id(await call("recall", query="which message broker do we use"))
        await call("revise", id=decision, content="Orders are queued in NATS", version=1)
        task = first_id(await call("recall", kind="task"))
        await call("revise", id=task, details={"status": "done"})
        await call("session_end", summary="Moved to NATS", handoff="Load-test the new queue")
    lorekeep.stop()

    async with agent("backend", main / "packages/api") as call:
        briefing = await call("session_start", task="speed up the queue", path="src/db.rs")
        for wanted in [
            "Load-test the new queue",
            "queued in NATS",
            "Never reorder",
            "orders table",
        ]:
            assert wanted in briefing
        for unwanted in ["RabbitMQ", "refund migration", "bundle"]:
            assert unwanted not in briefing
        # This worktree's own handoff comes before the later one from the other.
        assert briefing.index("Refunds are not started") < briefing.index("Load-test the new queue")
        history = await call("inspect", id=decision)
        assert re.search(r"v2 .*client frontend", history)
        assert re.search(r"v1 .*client backend.*RabbitMQ", history)
