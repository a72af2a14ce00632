// The MCP project's own checkers: the conformance suite and the Inspector.

import assert from "node:assert/strict";
import { mkdtemp, readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { LEGACY, Lorekeep, MODERN, runInstalled } from "./lorekeep.ts";
import { startProxy } from "./proxy.ts";

// The other scenarios call the suite's fixture tools, or need features that Lorekeep does not
// offer. Under the legacy revision, server-sse-multiple-streams checks nothing without sessions.
const IN_BOTH = ["tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"];
const SCENARIOS = {
  [LEGACY]: [...IN_BOTH, "server-initialize", "ping"],
  [MODERN]: [
    ...IN_BOTH,
    "caching",
    "http-header-validation",
    "sep-2164-resource-not-found",
    "server-sse-multiple-streams",
    "server-stateless",
  ],
};

// These fail as "not testable" on any server without the suite's fixture tools:
// test_missing_capability (the first two), test_streaming_elicitation and test_logging_tool.
const NEED_FIXTURES: Record<string, string[]> = {
  "server-stateless": [
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
  ],
};

interface Check {
  id: string;
  status: "SUCCESS" | "FAILURE" | "WARNING" | "SKIPPED" | "INFO";
  errorMessage?: string;
}

let lorekeep: Lorekeep;
let server: Awaited<ReturnType<Lorekeep["start"]>>;
let proxy: Awaited<ReturnType<typeof startProxy>> | undefined;

before(async () => {
  lorekeep = await Lorekeep.create();
  server = await lorekeep.start();
  proxy = await startProxy(server.url, server.headers);
});

after(async () => {
  proxy?.close();
  await lorekeep.remove();
});

/** Reads the report, since the exit code is also 0 after warnings, or after no check at all. */
async function conformance(revision: string, scenario: string): Promise<Check[]> {
  const reports = await mkdtemp(join(lorekeep.folder, "conformance-"));
  const { stderr } = await runInstalled("conformance", [
    "server",
    `--url=${proxy?.url}/mcp`,
    `--spec-version=${revision}`,
    `--scenario=${scenario}`,
    `--output-dir=${reports}`,
  ]).catch((failure: { stderr: string }) => failure);
  const [report] = await readdir(reports);
  assert(report, `the suite wrote no report: ${stderr}`);
  return JSON.parse(await readFile(join(reports, report, "checks.json"), "utf8"));
}

for (const [revision, scenarios] of Object.entries(SCENARIOS)) {
  describe(`conformance to ${revision}`, () => {
    for (const scenario of scenarios) {
      test(scenario, async (t) => {
        const checks = await conformance(revision, scenario);
        const faults = checks.filter(({ status }) => status === "FAILURE" || status === "WARNING");
        const untestable = faults.filter((check) => check.errorMessage?.startsWith("Not testable"));
        assert.deepEqual(faults, untestable);
        assert.deepEqual(
          untestable.map(({ id }) => id),
          NEED_FIXTURES[scenario] ?? [],
        );
        const passed = checks.filter(({ status }) => status === "SUCCESS").length;
        assert(passed > 0, "no check ran");
        t.diagnostic(`checks passed: ${passed}`);
      });
    }
  });
}

describe("the Inspector's strict schema check", () => {
  for (const era of ["legacy", "modern"]) {
    test(`finds nothing in the ${era} tool list`, async () => {
      const { stdout, stderr } = await runInstalled(
        "mcp-inspector",
        [
          "--cli",
          `${server.url}/mcp`,
          "--method=tools/list",
          "--strict",
          "--format=json",
          "--stored-auth-only",
          `--protocol-era=${era}`,
          `--header=Authorization: ${server.headers.authorization}`,
        ],
        // It keeps state in the home folder.
        { ...process.env, HOME: lorekeep.folder },
      );
      const { result, schemaFindings } = JSON.parse(stdout);
      assert(result.tools.length > 0, stdout);
      assert.equal(schemaFindings, undefined, stderr);
    });
  }
});
