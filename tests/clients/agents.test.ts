// The real agents, with a stub for their model.

import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { Agents } from "./agents.ts";
import type { Step } from "./stub-model.ts";

test("what Claude Code saves, Codex recalls, and the other way round", async (context) => {
  const agents = await Agents.create(context);
  await agents.claude(["remember", { content: "The crane's database listens on port 5433" }]);
  const ofCodex = await agents.codex(["recall", { query: "where do I connect for crane data" }]);
  assert.match(ofCodex.at(-1) ?? "", /port 5433/);

  const event = { content: "Winches are serviced every second Tuesday", kind: "event" };
  await agents.codex(["remember", event]);
  const ofClaude = await agents.claude(["recall", { query: "winch maintenance", explain: true }]);
  assert.match(ofClaude[0] ?? "", /<lorekeep-memory>.*port 5433/, "the hook has briefed it");
  assert.match(ofClaude.at(-1) ?? "", /second Tuesday\\nscore/);

  for (const transcripts of [".claude/projects", ".codex/sessions"]) {
    const folder = join(agents.home, transcripts);
    const report = JSON.parse(await agents.lorekeep("import", folder, "--json"));
    assert.deepEqual(
      [report.memories_created, report.unreadable],
      [4, []],
      "two prompts and two answers",
    );
  }
});

const FILE_NOTE = "The brake must be set before the hoist";
const PIN = "Never lift over the canteen";
const REMINDER = "Nothing from this conversation is saved";

/** The repository has a pin, and a note on a file that has since been renamed to `crane.rs`. */
async function inARepository(context: TestContext, names?: string[]): Promise<Agents> {
  const agents = await Agents.create(context, names);
  const git = (...args: string[]) =>
    agents.run("git", ["-c", "user.name=Test", "-c", "user.email=test@example.com", ...args]);
  await writeFile(join(agents.cwd, "hoist.rs"), "fn lift() {}\n");
  await git("init");
  await git("add", ".");
  await git("commit", "--message=Start");
  await agents.lorekeep("remember", FILE_NOTE, "--path", "hoist.rs");
  await agents.lorekeep("remember", PIN, "--pinned");
  await git("mv", "hoist.rs", "crane.rs");
  await git("commit", "--message=Rename");
  return agents;
}

/** Counts how often each request has the words. */
const counts = (requests: string[], words: string) =>
  requests.map((request) => request.split(words).length - 1);

/** Lists the requests that have the reminder, by their index. */
const reminded = (requests: string[]) =>
  requests.flatMap((request, index) => (request.includes(REMINDER) ? [index] : []));

test("Claude Code gets a file's notes once, and is asked once to save", async (context) => {
  const agents = await inARepository(context);
  const file_path = join(agents.cwd, "crane.rs");
  const work = (old_string: string, new_string: string): Step[] => [
    ["Read", { file_path }],
    ["Edit", { file_path, old_string, new_string }],
    ["Read", { file_path }],
  ];
  const requests = await agents.claude(...work("lift", "raise"));
  assert.deepEqual(counts(requests, FILE_NOTE), [0, 1, 1, 1, 1]);
  assert.match(requests[1] ?? "", /hoist\.rs · moved to crane\.rs/);
  assert.deepEqual(reminded(requests), [4]);

  const save: Step = ["remember", { content: "The hoist is slow in frost" }];
  const saving = await agents.claude(...work("raise", "lift"), save);
  assert.deepEqual(reminded(saving), []);
  await agents.lorekeep("setup", "claude-code", "--no-reminder");
  assert.deepEqual(reminded(await agents.claude(...work("lift", "raise"))), []);

  const { files, unreadable } = JSON.parse(await agents.lorekeep("init", "--json"));
  assert.deepEqual([files.conversations.length, unreadable], [3, []]);
  assert.doesNotMatch(await agents.lorekeep("list", "--kind", "message"), /hook|saved/);
});

test("Codex gets a file's notes once, and is asked once to save", async (context) => {
  const agents = await inARepository(context);
  await agents.trustCodexHooks();
  const patch = "*** Begin Patch\n*** Add File: rope.rs\n+fn wind() {}\n*** End Patch";
  const requests = await agents.codex(
    ["exec_command", { cmd: "cat crane.rs" }],
    ["exec_command", { cmd: `apply_patch <<'END'\n${patch}\nEND` }],
    ["exec_command", { cmd: "wc -l crane.rs" }],
  );
  assert.deepEqual(counts(requests, FILE_NOTE), [0, 1, 1, 1, 1]);
  assert.deepEqual(reminded(requests), [4]);

  const { files, unreadable } = JSON.parse(await agents.lorekeep("init", "--json"));
  assert.deepEqual([files.conversations.length, unreadable], [1, []]);
  assert.doesNotMatch(await agents.lorekeep("list", "--kind", "message"), /hook|saved/);
});

test("a subagent of either gets the pins", async (context) => {
  const agents = await inARepository(context);
  await agents.trustCodexHooks();
  const task = "Count the ropes";
  const delegate = { description: "Count", prompt: task, run_in_background: false };
  const runs = [
    await agents.claude(["Agent", { ...delegate, subagent_type: "general-purpose" }]),
    await agents.codex(["spawn_agent", { message: task }], ["exec_command", { cmd: "sleep 5" }]),
  ];
  for (const requests of runs) {
    const own = requests.find((request) => request.includes(task) && !request.includes("Go on"));
    assert.match(own ?? "", new RegExp(`has these pinned.*${PIN}`));
  }
});

test("the plugin gives Claude Code the tools, the skill and one briefing", async (context) => {
  const agents = await inARepository(context, []);
  await agents.installPlugin();
  const requests = await agents.claude(["recall", { query: "hoist brake" }]);
  assert.deepEqual([counts(requests, PIN)[0], counts(requests, FILE_NOTE).at(-1)], [1, 1]);
  assert.match(requests[0] ?? "", /lorekeep:memory/);
  assert.match(await agents.lorekeep("setup"), /Claude Code: it has the plugin/);
  await agents.lorekeep("setup", "claude-code");
  assert.equal(counts(await agents.claude(), PIN)[0], 1);
});

test("Gemini CLI is briefed, gets a file's notes, and saves what OpenCode recalls", async (context) => {
  const agents = await inARepository(context, ["gemini", "opencode"]);
  const requests = await agents.gemini(
    ["read_file", { file_path: "crane.rs" }],
    ["remember", { content: "Winches are serviced every second Tuesday" }],
  );
  assert.deepEqual(counts(requests, PIN).slice(0, 2), [1, 1]);
  assert.deepEqual(counts(requests, FILE_NOTE).slice(0, 2), [0, 1]);
  const ofOpenCode = await agents.opencode(["recall", { query: "winch maintenance" }]);
  assert.match(ofOpenCode.at(-1) ?? "", /second Tuesday/);
});
