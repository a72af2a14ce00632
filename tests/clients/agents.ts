// Runs the real Claude Code, Codex, Gemini CLI and OpenCode, set up by `lorekeep setup` in a home of their own.

import { execFile, spawn } from "node:child_process";
import { appendFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { promisify } from "node:util";
import { Lorekeep } from "./lorekeep.ts";
import { type Step, stubModel } from "./stub-model.ts";

const PACKAGES = join(import.meta.dirname, "node_modules");
const CLAUDE = join(PACKAGES, "@anthropic-ai/claude-code/cli-wrapper.cjs");
const CODEX = join(PACKAGES, "@openai/codex/bin/codex.js");
const GEMINI = join(PACKAGES, "@google/gemini-cli/bundle/gemini.js");
const OPENCODE = join(PACKAGES, `opencode-${process.platform}-${process.arch}/bin/opencode`);
const CLAUDE_OFFLINE = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_TELEMETRY: "1",
  DISABLE_AUTOUPDATER: "1",
};
const CODEX_OFFLINE = [
  "analytics.enabled=false",
  "check_for_update_on_startup=false",
  "features.plugins=false",
];

type Env = Record<string, string | undefined>;
type ListedHook = { key: string; currentHash: string };

const asFlags = (settings: string[]) => settings.flatMap((setting) => ["-c", setting]);

export class Agents {
  readonly home: string;
  /** The agents work here. */
  readonly cwd: string;
  readonly #lorekeep: Lorekeep;
  #more: Env = {};

  static async create(context: TestContext, names = ["claude-code", "codex"]): Promise<Agents> {
    const lorekeep = await Lorekeep.create();
    context.after(() => lorekeep.remove());
    await lorekeep.start();
    await lorekeep.settle();
    const agents = new Agents(lorekeep);
    await Promise.all([mkdir(agents.home), mkdir(agents.cwd)]);
    if (names.length) await agents.lorekeep("setup", ...names);
    return agents;
  }

  private constructor(lorekeep: Lorekeep) {
    this.#lorekeep = lorekeep;
    [this.home, this.cwd] = [join(lorekeep.folder, "home"), join(lorekeep.folder, "dock")];
  }

  get #env(): Env {
    return { HOME: this.home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, ...this.#more };
  }

  /** Installs the plugin from this repository, on a machine that has `lorekeep` on its PATH. */
  async installPlugin(): Promise<void> {
    const { command, env } = this.#lorekeep.bridge;
    this.#more = {
      PATH: `${dirname(command)}:${this.#env.PATH}`,
      LOREKEEP_DATA_DIR: env.LOREKEEP_DATA_DIR,
    };
    const root = join(import.meta.dirname, "../..");
    for (const args of [
      ["validate", root],
      ["validate", join(root, "plugin")],
      ["marketplace", "add", root],
      ["install", "lorekeep@lorekeep"],
    ]) {
      await this.run(process.execPath, [CLAUDE, "plugin", ...args], CLAUDE_OFFLINE);
    }
  }

  async run(program: string, args: string[], more: Env = {}): Promise<string> {
    const options = { env: { ...this.#env, ...more }, cwd: this.cwd, timeout: 120_000 };
    const running = promisify(execFile)(program, args, options);
    running.child.stdin?.end();
    return (await running).stdout;
  }

  lorekeep(...args: string[]): Promise<string> {
    const { command, env } = this.#lorekeep.bridge;
    return this.run(command, args, { LOREKEEP_DATA_DIR: env.LOREKEEP_DATA_DIR });
  }

  /** This and the next three return the requests that the agent's model got. */
  async claude(...steps: Step[]): Promise<string[]> {
    const { url, requests } = await stubModel(steps);
    const allowed = "mcp__lorekeep,mcp__plugin_lorekeep_lorekeep,Read,Edit,Agent";
    await this.run(process.execPath, [CLAUDE, "-p", "Go on", "--allowedTools", allowed], {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "stub",
      ...CLAUDE_OFFLINE,
    });
    return requests;
  }

  async codex(...steps: Step[]): Promise<string[]> {
    const { url, requests } = await stubModel(steps);
    const settings = asFlags([
      ...CODEX_OFFLINE,
      'model="stub"',
      'model_provider="stub"',
      `model_providers.stub={name="stub",base_url="${url}/v1",wire_api="responses"}`,
      'mcp_servers.lorekeep.default_tools_approval_mode="approve"',
    ]);
    const mode = ["--skip-git-repo-check", "--sandbox", "workspace-write"];
    await this.run(process.execPath, [CODEX, "exec", ...mode, ...settings, "Go on"]);
    return requests;
  }

  async gemini(...steps: Step[]): Promise<string[]> {
    const { url, requests } = await stubModel(steps);
    const file = join(this.home, ".gemini/settings.json");
    const offline = {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
      tools: { useRipgrep: false },
    };
    await writeFile(
      file,
      JSON.stringify({ ...JSON.parse(await readFile(file, "utf8")), ...offline }),
    );
    await this.run(process.execPath, [GEMINI, "--yolo", "--model", "stub", "--prompt", "Go on"], {
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: "stub",
      GEMINI_CLI_NO_RELAUNCH: "true",
    });
    return requests;
  }

  async opencode(...steps: Step[]): Promise<string[]> {
    const { url, requests } = await stubModel(steps);
    const provider = {
      npm: "@ai-sdk/anthropic",
      options: { baseURL: `${url}/v1`, apiKey: "stub" },
      models: { stub: {} },
    };
    await this.run(
      OPENCODE,
      ["run", "--pure", "--title", "Test", "--model", "stub/stub", "Go on"],
      {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { stub: provider } }),
        OPENCODE_DISABLE_AUTOUPDATE: "1",
        OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
        OPENCODE_DISABLE_MODELS_FETCH: "1",
        npm_config_offline: "true",
      },
    );
    return requests;
  }

  /** Records what Codex does when its user reviews the hooks with /hooks and trusts them. */
  async trustCodexHooks(): Promise<void> {
    const server = spawn(process.execPath, [CODEX, "app-server", ...asFlags(CODEX_OFFLINE)], {
      env: this.#env,
      cwd: this.cwd,
      stdio: ["pipe", "pipe", "ignore"],
    });
    const send = (message: object) => server.stdin.write(`${JSON.stringify(message)}\n`);
    send({ id: 1, method: "initialize", params: { clientInfo: { name: "tests", version: "1" } } });
    for await (const line of createInterface(server.stdout)) {
      const { id, result } = JSON.parse(line);
      if (id === 1) send({ id: 2, method: "hooks/list", params: { cwds: [this.cwd] } });
      if (id !== 2) continue;
      server.stdin.end();
      const sections = result.data[0].hooks.map(
        ({ key, currentHash }: ListedHook) =>
          `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
      );
      await appendFile(join(this.home, ".codex/config.toml"), sections.join(""));
    }
  }
}
