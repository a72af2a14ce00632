// The official TypeScript SDKs sign in by themselves; this file plays the owner at the browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as v2 from "@modelcontextprotocol/client";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { Lorekeep } from "./lorekeep.ts";

const IDENTITY = { name: "lorekeep-tests", version: "0" };
const PASSWORD = "correct horse battery";
// Nothing is ever sent there.
const REDIRECT = "http://localhost/callback";

/** Fills in the page as a browser would, and returns what it is sent back with. */
async function allow(url: URL): Promise<URLSearchParams> {
  const page = await (await fetch(url)).text();
  assert.match(page, /Allow <bdi>Notes app<\/bdi>/);
  const form = new URLSearchParams({ username: "admin", password: PASSWORD, decision: "allow" });
  const inputs = /<input type="(\w+)" name="(\w+)" value="([^"]*)"( checked)?/g;
  for (const [, type, name = "", value = "", checked] of page.matchAll(inputs)) {
    if (type === "hidden" || checked) form.append(name, value);
  }
  const action = new URL(/action="([^"]*)"/.exec(page)?.[1] ?? "", url);
  const reply = await fetch(action, { method: "POST", body: form, redirect: "manual" });
  return new URL(reply.headers.get("location") ?? "").searchParams;
}

class Provider<Information, Tokens, Discovery> {
  readonly redirectUrl = REDIRECT;
  readonly clientMetadata = { client_name: "Notes app", redirect_uris: [REDIRECT] };
  answer = new URLSearchParams();
  held: Tokens | undefined;
  #information: Information | undefined;
  #discovery: Discovery | undefined;
  #verifier = "";

  clientInformation = () => this.#information;
  tokens = () => this.held;
  codeVerifier = () => this.#verifier;
  discoveryState = () => this.#discovery;

  saveClientInformation(information: Information) {
    this.#information = information;
  }

  saveTokens(tokens: Tokens) {
    this.held = tokens;
  }

  saveCodeVerifier(verifier: string) {
    this.#verifier = verifier;
  }

  saveDiscoveryState(discovery: Discovery) {
    this.#discovery = discovery;
  }

  async redirectToAuthorization(url: URL) {
    this.answer = await allow(url);
  }
}

type Held = { access_token: string; token_type: string; refresh_token?: string };

async function signInV1(url: URL) {
  const authProvider = new Provider<{ client_id: string }, Held, never>();
  const transport = () => new StreamableHTTPClientTransport(url, { authProvider });
  const first = transport();
  await assert.rejects(new Client(IDENTITY).connect(first), UnauthorizedError);
  await first.finishAuth(authProvider.answer.get("code") ?? "");
  const client = new Client(IDENTITY);
  await client.connect(transport());
  return { client, authProvider };
}

async function signInV2(url: URL) {
  const authProvider = new Provider<{ client_id: string }, Held, never>();
  const transport = () => new v2.StreamableHTTPClientTransport(url, { authProvider });
  const first = transport();
  await assert.rejects(new v2.Client(IDENTITY).connect(first), v2.UnauthorizedError);
  await first.finishAuth(authProvider.answer);
  const client = new v2.Client(IDENTITY, { versionNegotiation: { mode: "auto" } });
  await client.connect(transport());
  return { client, authProvider };
}

for (const [sdk, signIn] of [
  ["1.x", signInV1],
  ["2.x", signInV2],
] as const) {
  test(`SDK ${sdk} discovers, registers, signs in, calls and refreshes`, async (t) => {
    const lorekeep = await Lorekeep.create();
    t.after(() => lorekeep.remove());
    const { url } = await lorekeep.start("--password", PASSWORD, "--embedder", "none");
    const { client, authProvider } = await signIn(new URL("/mcp", url));
    await client.callTool({ name: "remember", arguments: { content: "Tea is at four" } });

    const first = authProvider.held;
    assert(first);
    const body = new URLSearchParams({ token: first.access_token });
    await fetch(new URL("/oauth/revoke", url), { method: "POST", body });
    const reply = await client.callTool({ name: "recall", arguments: { query: "tea" } });
    assert.match(JSON.stringify(reply.content), /Tea is at four/);
    assert.notEqual(authProvider.held?.refresh_token, first.refresh_token);
    await client.close();
  });
}
