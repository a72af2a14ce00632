// An owner's whole tasks in Chromium, each checked by what an agent then gets over MCP.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { Browser, Page } from "playwright-core";
import { barriers, click, launch, PHONE, shows, watch } from "./browser.ts";
import { Lorekeep } from "./lorekeep.ts";
import { createSchema, HAS_POSTGRES } from "./postgres.ts";
import { startProxy } from "./proxy.ts";

let browser: Browser;
before(async () => {
  browser = await launch();
});
after(() => browser?.close());

describe("on SQLite, on a phone", () => tasks(false));
describe("on PostgreSQL, signed in by a proxy", { skip: !HAS_POSTGRES }, () => tasks(true));

function tasks(isHosted: boolean) {
  const agent = new Client({ name: "an-agent", version: "0" });
  const cleanUps: (() => unknown)[] = [];
  let lorekeep: Lorekeep;
  let page: Page;
  let shop: string;
  let faults: string[];

  const git = (words: string) =>
    execFileSync(
      "git",
      [
        "-c",
        "user.name=t",
        "-c",
        "user.email=t@example.com",
        "-c",
        "commit.gpgsign=false",
        ...words.split(" "),
      ],
      { cwd: shop },
    );

  async function tool(name: string, args: Record<string, unknown>) {
    const { content, isError } = await agent.callTool({ name, arguments: args });
    const [{ text }] = content as [{ text: string }];
    assert(!isError, text);
    return text;
  }

  const save = async (args: Record<string, unknown>) =>
    (await tool("remember", args)).match(/\[(\w+)\]/)?.[1] ?? "";
  const heading = async (id: string) => (await tool("inspect", { id })).split("\n")[0] ?? "";

  async function press(key: string, outcome: string) {
    await page.keyboard.press(key);
    await shows(page, outcome);
  }

  before(async () => {
    const schema = isHosted ? createSchema() : null;
    cleanUps.push(() => schema?.drop());
    lorekeep = await Lorekeep.create({
      LOREKEEP_EMBEDDER: "none",
      ...(schema && { LOREKEEP_DATABASE_URL: schema.url, LOREKEEP_AUTH_PROXIES: "127.0.0.1" }),
    });
    cleanUps.push(() => lorekeep.remove());
    const server = await lorekeep.start();
    const proxy = isHosted ? await startProxy(server.url, { "x-forwarded-user": "mira" }) : null;
    cleanUps.push(() => proxy?.close());
    shop = join(lorekeep.folder, "shop");
    await mkdir(shop);
    for (const name of ["tax", "mail"])
      await writeFile(join(shop, `${name}.py`), `def ${name}():\n    return "${name}"\n`);
    for (const words of ["init -q -b main", "add .", "commit -qm first"]) git(words);
    await agent.connect(new StdioClientTransport({ ...lorekeep.bridge, cwd: shop }));
    cleanUps.push(() => agent.close());

    const baseURL = proxy?.url ?? server.url;
    const tabs = await browser.newContext({
      baseURL,
      ...(!isHosted && { ...PHONE, colorScheme: "dark" }),
    });
    cleanUps.push(() => tabs.close());
    page = await tabs.newPage();
    faults = watch(page, baseURL);
    if (!isHosted) await page.goto(JSON.parse(await lorekeep.command("ui", "--json")).url);
  });
  after(async () => {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
    assert.deepEqual(faults, []);
  });

  test("the note behind a wrong answer is two clicks away, and is corrected", async () => {
    await page.goto("/ui/sessions");
    await shows(page, "No agent has called yet");
    const id = await save({ content: "Deploys go out on Fridays" });
    await tool("session_start", { task: "Plan the release" });
    await tool("recall", { query: "deploys zebrafinch" });

    await page.goto("/ui");
    await page.getByRole("link", { name: "Sessions" }).click();
    await shows(page, "Plan the release");
    assert.deepEqual(await barriers(page), []);
    assert.doesNotMatch(await page.content(), /zebrafinch/);
    await page
      .getByRole("link", { name: `Correct ${id}` })
      .first()
      .click();
    await page.getByLabel("Content").fill("Deploys go out on Tuesdays");
    await click(page, "Save");
    await shows(page, "Saved.");
    await page.goBack();
    await page.goBack();
    await shows(page, "Changed since");
    assert.match(await tool("recall", { query: "deploys" }), /Tuesdays/);
    await save({ content: "Releases leave daily", supersedes: [id] });
    await page.reload();
    await page.getByRole("link", { name: "Superseded" }).first().click();
    await shows(page, "Releases leave daily");
  });

  test("a conflict and an overdue task are each settled with one key, and that is undone", async () => {
    const earlier = await save({ content: "The pump listens on 8081", pinned: true });
    await save({ content: "The pump listens on 8082" });
    const task = await save({
      content: "Oil the winch",
      kind: "task",
      details: { due: "2001-01-01" },
    });
    await page.goto("/ui");
    await shows(page, "2 items wait");
    assert.deepEqual(await barriers(page), []);

    // The conflict is first, so a task's key does nothing.
    await page.keyboard.press("d");
    await press("l", "1 item waits");
    assert.doesNotMatch(await tool("session_start", {}), new RegExp(earlier));
    await press("u", "2 items wait");
    assert.match(await tool("session_start", {}), new RegExp(`${earlier}.*possibly outdated`));
    await press("b", "1 item waits");

    for (const [key, status] of [
      ["w", /due 2(?!001)/],
      ["c", /cancelled/],
      ["d", /done/],
    ] as const) {
      await press(key, "Nothing waits for your decision");
      assert.match(await tool("inspect", { id: task }), status);
      assert.doesNotMatch(await heading(task), /overdue/);
      if (key !== "d") await press("u", "Was due 2001-01-01");
    }
  });

  test("a note whose code has moved or gone is settled, though not from a stale tab", async () => {
    const moved = await save({ content: "Rates are per country", path: "tax.py", pinned: true });
    const gone = await save({ content: "Letters are queued", path: "mail.py" });
    for (const words of ["mv tax.py vat.py", "rm -q mail.py", "commit -qm second"]) git(words);
    await agent.getPrompt({ name: "check" });
    await page.goto("/ui");
    await shows(page, "Its code has moved");
    assert.deepEqual(await barriers(page), []);
    const stale = await page.context().newPage();
    await stale.goto("/ui");

    await press("h", "1 item waits");
    assert.match(await tool("recall", { query: "rates" }), /fact · shop · vat\.py · pinned$/m);
    await stale.keyboard.press("t");
    await shows(stale, "changed since the page was loaded");
    await press("u", "2 items wait");
    assert.match(await heading(moved), /moved to vat\.py/);
    await press("h", "1 item waits");
    await press("t", "Nothing waits for your decision");
    assert.doesNotMatch(await tool("recall", { query: "letters" }), new RegExp(gone));
  });

  test("a linked folder shows its state, and the overview says when it is stuck", async () => {
    await page.goto("/ui/projects/folders");
    await shows(page, "No folder is linked");
    const vault = join(lorekeep.folder, "vault");
    await mkdir(vault);
    await writeFile(join(vault, "tides.md"), "Tides turn twice a day");
    await writeFile(join(vault, "latin.md"), Buffer.from("Die Fähre", "latin1"));
    await lorekeep.command("link", vault, "--project", "shop");
    await page.goto("/ui");
    await page.getByText("1 linked folder is not up to date").click();
    await shows(page, /Left as it was.*latin\.md/);
    assert.deepEqual(await barriers(page), []);
    assert.match(await tool("recall", { query: "tides" }), /twice a day/);
  });
}
