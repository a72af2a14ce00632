// Runs the binary under test on a data folder of its own.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

export const LEGACY = "2025-11-25";
export const MODERN = "2026-07-28";

const TARGET = resolve(import.meta.dirname, "../../target");
const BINARY = resolve(process.env.LOREKEEP_BIN || join(TARGET, "debug/lorekeep"));
const MODELS = resolve(process.env.LOREKEEP_MODEL_DIR || join(TARGET, "models"));
// Long, because the first run downloads the model.
const PATIENCE_MS = 300_000;

const run = promisify(execFile);

/** Runs an npm package's program with this Node, since the one on PATH may be too old. */
export function runInstalled(program: string, args: string[], env = process.env) {
  const script = join(import.meta.dirname, "node_modules/.bin", program);
  return run(process.execPath, [script, ...args], { env });
}

export class Lorekeep {
  readonly folder: string;
  readonly #env: Record<string, string>;

  /** `settings` are environment variables. */
  static async create(settings: Record<string, string> = {}): Promise<Lorekeep> {
    return new Lorekeep(await mkdtemp(join(tmpdir(), "lorekeep-clients-")), settings);
  }

  private constructor(folder: string, settings: Record<string, string>) {
    // A developer's own LOREKEEP_URL would send the tests to their real memories.
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("LOREKEEP_"));
    this.folder = folder;
    this.#env = {
      ...Object.fromEntries(inherited),
      LOREKEEP_DATA_DIR: join(folder, "data"),
      LOREKEEP_MODEL_DIR: MODELS,
      LOREKEEP_ADDR: "127.0.0.1:0",
      ...settings,
    };
  }

  /** How a client launches the stdio bridge, which starts the daemon itself. */
  get bridge() {
    return { command: BINARY, args: ["mcp"], env: this.#env, cwd: this.folder };
  }

  async start(...flags: string[]) {
    const { url, token } = JSON.parse(await this.command("start", "--json", ...flags));
    return { url: url as string, headers: { authorization: `Bearer ${token}` } };
  }

  /** Waits until every memory can be recalled by meaning. */
  async settle(): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      const status = await this.command("status", "--json");
      const { embedder, pending } = JSON.parse(status);
      if (embedder.state === "ready" && pending === 0) return;
      assert(embedder.state !== "failing" && Date.now() < deadline, `not ready: ${status}`);
      await sleep(50);
    }
  }

  async remove(): Promise<void> {
    await this.command("stop");
    await rm(this.folder, { recursive: true });
  }

  async command(...args: string[]): Promise<string> {
    return (await run(BINARY, args, { env: this.#env })).stdout;
  }
}
