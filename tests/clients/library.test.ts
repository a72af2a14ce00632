// The TypeScript library, as installed from its tarball.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { copyFile, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { after, type TestContext, test } from "node:test";
import { promisify } from "node:util";
import type * as Library from "../../clients/typescript/src/index.ts";
import { Lorekeep as Daemon } from "./lorekeep.ts";

const SOURCE = resolve(import.meta.dirname, "../../clients/typescript");
const app = await mkdtemp(join(tmpdir(), "lorekeep-app-"));
after(() => rm(app, { recursive: true }));

async function run(program: string, args: string[], cwd = app): Promise<string> {
  return (await promisify(execFile)(program, args, { cwd })).stdout;
}

await run("npm", ["pack", "--pack-destination", app], SOURCE);
const tarballs = await readdir(app);
await writeFile(join(app, "package.json"), '{"type": "module"}');
await run("npm", ["install", "--no-audit", "--prefer-offline", ...tarballs]);
const library: typeof Library = await import(
  join(app, "node_modules/lorekeep-client/dist/index.js")
);
const { Lorekeep } = library;

/** The machine has `lorekeep` on its PATH, but has not started it. */
async function machine(context: TestContext): Promise<Daemon> {
  const [daemon, before] = [await Daemon.create(), process.env];
  const { command, env } = daemon.bridge;
  process.env = { ...env, PATH: dirname(command) + delimiter + before.PATH };
  context.after(() => {
    process.env = before;
    return daemon.remove();
  });
  return daemon;
}

test("the example passes the type checker, starts the daemon and keeps users apart", async (context) => {
  await machine(context);
  await copyFile(join(SOURCE, "example.ts"), join(app, "example.ts"));
  await run("tsc", ["--strict", "--noEmit", "--module", "nodenext", "example.ts"]);
  assert.equal(await run(process.execPath, ["example.ts"]), "Prefers a window seat\n");
  assert.deepEqual((await new Lorekeep().listMemories()).memories, []);
});

test("awkward text stays text, and a list is paged to its end", async (context) => {
  await machine(context);
  const odd = "a/b?c=d&e,f %41 ü#";
  const own = new Lorekeep({ timezone: "Etc/GMT+5" }).forUser(odd);
  const notes = [1, 2, 3, 4, 5].map((n) => ({
    content: `Parcel ${n}`,
    tags: [odd],
    at: "2026-03-14",
  }));
  await own.rememberAll(notes);
  const found = [];
  for await (const { user, at } of own.iterMemories({
    tags: [odd],
    since: new Date(0),
    limit: 2,
  })) {
    found.push([user, at]);
  }
  assert.deepEqual(found, Array(5).fill([odd, "2026-03-14T05:00:00Z"]));
  await own.relate(odd, { relation: "uses", to: "kettle" });
  assert.equal((await own.getEntity(odd)).name, odd);
  assert.match(new TextDecoder().decode(await own.export()), /Parcel 5/);
  await assert.rejects(own.forget(".."), /id cannot be/);
});

test("each refusal has its own error, and a daemon that has stopped is started again", async (context) => {
  const daemon = await machine(context);
  const { url } = await daemon.start();
  const client = new Lorekeep();
  const { id } = await client.remember("Tea is at four");
  const plain = new Lorekeep({
    url: `${url}/mcp`,
    token: (await client.createToken("plain")).token,
  });
  await assert.rejects(client.recall("tea", { limit: 500 }), library.InvalidArgumentError);
  await assert.rejects(new Lorekeep({ token: "lk_wrong" }).stats(), library.UnauthorizedError);
  await assert.rejects(plain.forUser("ana").remember("Likes tea"), library.ForbiddenError);
  await assert.rejects(client.getMemory("m000000000000"), library.NotFoundError);
  await assert.rejects(client.revise(id, { content: "Five", version: 7 }), {
    name: "ConflictError",
    code: "conflict",
    status: 409,
  });

  const record = join(daemon.folder, "data/daemon.json");
  const stale = await readFile(record);
  await daemon.command("stop");
  await assert.rejects(
    new Lorekeep({ url, token: "any", retries: 1 }).stats(),
    library.UnreachableError,
  );
  await writeFile(record, stale);
  assert.equal((await client.stats()).memories, 1);
});

test("a write waits as asked, and is applied once when its reply is lost", async (context) => {
  const { url, headers } = await (await machine(context)).start();
  const arrivals: number[] = [];
  const proxy = createServer(async (request, reply) => {
    const attempt = arrivals.push(performance.now());
    if (attempt === 1) return void reply.writeHead(429, { "retry-after": "1" }).end();
    const sent = { ...headers, "idempotency-key": `${request.headers["idempotency-key"]}` };
    const real = await fetch(url + request.url, {
      method: "POST",
      headers: sent,
      body: await text(request),
    });
    if (attempt === 2) reply.destroy();
    else reply.writeHead(real.status, { connection: "close" }).end(await real.text());
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  const client = new Lorekeep({
    url: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    token: "any",
  });
  assert.equal((await client.remember("yes", { kind: "message" })).status, "created");
  const [first = 0, second = 0] = arrivals;
  assert(arrivals.length === 3 && second - first >= 990);
  assert.equal((await new Lorekeep().stats()).memories, 1);
});
