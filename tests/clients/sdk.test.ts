// The official TypeScript SDKs, over every transport.

import assert from "node:assert/strict";
import { describe, type TestContext, test } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { LEGACY, Lorekeep, MODERN } from "./lorekeep.ts";
import notes from "./notes.json" with { type: "json" };

const IDENTITY = { name: "lorekeep-tests", version: "0" };
const ROUTES = ["stdio", "http", "sse"] as const;
type Route = (typeof ROUTES)[number];

interface Transports<T> {
  stdio: new (bridge: Lorekeep["bridge"]) => T;
  http: new (url: URL, options: { requestInit: RequestInit }) => T;
  sse: Transports<T>["http"];
}

async function open<T>(lorekeep: Lorekeep, route: Route, transports: Transports<T>): Promise<T> {
  if (route === "stdio") return new transports.stdio(lorekeep.bridge);
  const { url, headers } = await lorekeep.start();
  const endpoint = new URL(route === "http" ? "/mcp" : "/sse", url);
  return new transports[route](endpoint, { requestInit: { headers } });
}

async function connectV1(lorekeep: Lorekeep, route: Route) {
  const transport = await open<Transport>(lorekeep, route, {
    stdio: StdioClientTransport,
    http: StreamableHTTPClientTransport,
    sse: SSEClientTransport,
  });
  // This SDK tells only the transport which revision was agreed.
  let revision: string | undefined;
  const tellTransport = transport.setProtocolVersion?.bind(transport);
  transport.setProtocolVersion = (agreed) => {
    revision = agreed;
    tellTransport?.(agreed);
  };
  const client = new Client(IDENTITY);
  await client.connect(transport);
  return { client, revision };
}

async function connectV2(lorekeep: Lorekeep, route: Route) {
  const transport = await open<v2.Transport>(lorekeep, route, {
    stdio: v2Stdio.StdioClientTransport,
    http: v2.StreamableHTTPClientTransport,
    sse: v2.SSEClientTransport,
  });
  const client = new v2.Client(IDENTITY, { versionNegotiation: { mode: "auto" } });
  await client.connect(transport);
  return { client, revision: client.getNegotiatedProtocolVersion() };
}

const SDKS = [
  { name: "SDK 1", connect: connectV1, expected: LEGACY },
  { name: "SDK 2", connect: connectV2, expected: MODERN },
];

/** A client of a new, empty Lorekeep. Both end with the test. */
async function session(t: TestContext, sdk: (typeof SDKS)[number], route: Route) {
  const lorekeep = await Lorekeep.create();
  const connecting = sdk.connect(lorekeep, route);
  t.after(async () => {
    // The client goes first, or a live bridge could start the daemon again.
    await Promise.allSettled([connecting.then(({ client }) => client.close())]);
    await lorekeep.remove();
  });
  const { client, revision } = await connecting;

  async function call(name: string, args: Record<string, unknown>) {
    const { content, isError } = await client.callTool({ name, arguments: args });
    assert(Array.isArray(content) && content[0]?.type === "text", JSON.stringify(content));
    return { text: content[0].text as string, isError };
  }

  async function firstId(name: string, args: Record<string, unknown>) {
    const { text, isError } = await call(name, args);
    const id = /\[(\w{8,26})\]/.exec(text)?.[1];
    assert(!isError && id, text);
    return id;
  }

  return { lorekeep, client, revision, call, firstId };
}

for (const sdk of SDKS) {
  for (const route of ROUTES) {
    describe(`${sdk.name} over ${route}`, () => {
      test(`agrees on ${sdk.expected} and lists the tools`, async (t) => {
        const { client, revision } = await session(t, sdk, route);
        assert.equal(revision, sdk.expected);
        const names = (await client.listTools()).tools.map((tool) => tool.name);
        assert(names.includes("remember") && names.includes("recall"), names.join());
      });

      test("recalls a note asked for in other words", async (t) => {
        const { lorekeep, firstId } = await session(t, sdk, route);
        for (const content of notes.before) await firstId("remember", { content });
        const wanted = await firstId("remember", { content: notes.wanted });
        for (const content of notes.after) await firstId("remember", { content });
        await lorekeep.settle();
        assert.equal(await firstId("recall", { query: notes.query }), wanted);
      });

      test("carries on after a bad argument", async (t) => {
        const { call, firstId } = await session(t, sdk, route);
        const refusal = await call("recall", { limit: "plenty" });
        assert.equal(refusal.isError, true);
        assert.match(refusal.text, /limit/);
        const saved = await firstId("remember", { content: notes.wanted });
        assert.equal(await firstId("inspect", { id: saved }), saved);
      });
    });
  }
}
