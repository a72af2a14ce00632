// Finds the server that the `lorekeep` command would use.

import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "smol-toml";
import { UnreachableError } from "./errors.ts";
import type { Server } from "./request.ts";

/** A daemon that has failed may have been stopped or restarted, so it is started if need be. */
export async function findServer(given: Partial<Server>, hasFailed: boolean): Promise<Server> {
  const folder = dataFolder();
  const settings: Partial<Server> = given.url ? {} : parse(await read(join(folder, "config.toml")));
  const url = given.url || process.env.LOREKEEP_URL || settings.url;
  if (url) {
    const token = given.token || process.env.LOREKEEP_TOKEN || settings.token;
    if (!token)
      throw new UnreachableError(`${url} needs a token. Pass one, or set LOREKEEP_TOKEN.`);
    return { url: url.replace(/(\/mcp)?\/*$/, ""), token, isLocal: false };
  }
  const path = join(folder, "daemon.json");
  let record = hasFailed ? "" : await read(path);
  if (!record) {
    const advice = (await startDaemon()) || "Run `lorekeep start`, or pass a url and a token.";
    record = await read(path);
    if (!record)
      throw new UnreachableError(`No Lorekeep server is running in ${folder}. ${advice}`);
  }
  const daemon = JSON.parse(record) as { url: string; pairing_token: string };
  return { url: daemon.url, token: given.token || daemon.pairing_token, isLocal: true };
}

/** Any command that reads the store starts the daemon, as it last ran. Returns its complaint. */
function startDaemon(): Promise<string> {
  return new Promise((resolve) => {
    execFile("lorekeep", ["token", "list"], (_error, _stdout, stderr) => resolve(stderr.trim()));
  });
}

async function read(path: string): Promise<string> {
  try {
    return new TextDecoder().decode(await readFile(path));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return "";
    throw error;
  }
}

function dataFolder(): string {
  const { LOREKEEP_DATA_DIR, LOCALAPPDATA, XDG_DATA_HOME } = process.env;
  const usual: Record<string, string | undefined> = {
    win32: LOCALAPPDATA,
    darwin: "~/Library/Application Support",
  };
  const folder =
    LOREKEEP_DATA_DIR ||
    join(usual[process.platform] || XDG_DATA_HOME || "~/.local/share", "lorekeep");
  return folder.replace(/^~(?=$|[/\\])/, homedir);
}
