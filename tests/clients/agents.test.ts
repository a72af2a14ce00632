// The real Claude Code and Codex, set up by `lorekeep setup` in a home of their own.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Lorekeep } from "./lorekeep.ts";
import { stubModel } from "./stub-model.ts";

const PACKAGES = join(import.meta.dirname, "node_modules");

test("what Claude Code saves, Codex recalls, and the other way round", async (context) => {
  const lorekeep = await Lorekeep.create();
  context.after(() => lorekeep.remove());
  await lorekeep.start();
  await lorekeep.settle();
  const [home, cwd] = [join(lorekeep.folder, "home"), join(lorekeep.folder, "dock")];
  await Promise.all([mkdir(home), mkdir(cwd)]);
  const { command, env: own } = lorekeep.bridge;

  async function run(program: string, args: string[], more: Record<string, string | undefined>) {
    const env = { HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, ...more };
    const running = promisify(execFile)(program, args, { env, cwd, timeout: 120_000 });
    running.child.stdin?.end();
    return (await running).stdout;
  }
  const ours = (...args: string[]) =>
    run(command, args, { LOREKEEP_DATA_DIR: own.LOREKEEP_DATA_DIR });

  // Each returns the first and the last request that its model got.
  async function claude(tool: string, args: object) {
    const { url, requests } = await stubModel(tool, args);
    const wrapper = join(PACKAGES, "@anthropic-ai/claude-code/cli-wrapper.cjs");
    await run(process.execPath, [wrapper, "-p", "Go on", "--allowedTools", "mcp__lorekeep"], {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "stub",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_TELEMETRY: "1",
      DISABLE_AUTOUPDATER: "1",
    });
    return { first: requests[0] ?? "", last: requests.at(-1) ?? "" };
  }

  async function codex(tool: string, args: object) {
    const { url, requests } = await stubModel(tool, args);
    const settings = [
      'model="stub"',
      'model_provider="stub"',
      `model_providers.stub={name="stub",base_url="${url}/v1",wire_api="responses"}`,
      "analytics.enabled=false",
      "check_for_update_on_startup=false",
      "features.plugins=false",
      'mcp_servers.lorekeep.default_tools_approval_mode="approve"',
    ].flatMap((setting) => ["-c", setting]);
    const script = join(PACKAGES, "@openai/codex/bin/codex.js");
    await run(
      process.execPath,
      [script, "exec", "--skip-git-repo-check", ...settings, "Go on"],
      {},
    );
    return { first: requests[0] ?? "", last: requests.at(-1) ?? "" };
  }

  await ours("setup", "claude-code", "codex");
  await claude("remember", { content: "The crane's database listens on port 5433" });
  assert.match(
    (await codex("recall", { query: "where do I connect for crane data" })).last,
    /port 5433/,
  );

  await codex("remember", { content: "Winches are serviced every second Tuesday", kind: "event" });
  const { first, last } = await claude("recall", { query: "winch maintenance", explain: true });
  assert.match(first, /<lorekeep-memory>.*port 5433/, "the hook has briefed it");
  assert.match(last, /second Tuesday\\nscore/);

  for (const transcripts of [".claude/projects", ".codex/sessions"]) {
    const report = JSON.parse(await ours("import", join(home, transcripts), "--json"));
    assert.deepEqual(
      [report.memories_created, report.unreadable],
      [4, []],
      "two prompts and two answers",
    );
  }
});
