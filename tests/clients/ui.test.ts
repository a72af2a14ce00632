// The web UI in a real Chromium. Any error in the console fails a test, unless it expects that one.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, before, type TestContext, test } from "node:test";
import type { Browser, BrowserContextOptions } from "playwright-core";
import { barriers, click, inDialog, launch, PHONE, shows, watch } from "./browser.ts";
import { Lorekeep } from "./lorekeep.ts";

const PASSWORD = "a-password-for-the-tests";
const HOSTILE = `"><img src=x onerror=alert(1)><script>alert(1)</script>`;

let browser: Browser;
let lorekeep: Lorekeep;
let server: Awaited<ReturnType<Lorekeep["start"]>>;

before(async () => {
  [browser, lorekeep] = await Promise.all([launch(), Lorekeep.create()]);
  server = await lorekeep.start("--password", PASSWORD, "--rate-limit", "0");
  await lorekeep.settle();
});
after(() => Promise.all([browser?.close(), lorekeep?.remove()]));

async function api(method: string, path: string, body?: object) {
  const { url, headers } = server;
  const reply = await fetch(`${url}/api/v1${path}`, {
    method,
    headers,
    body: JSON.stringify(body),
  });
  assert.equal(reply.status, 200, await reply.clone().text());
  return reply.json();
}

const save = async (memory: object): Promise<string> => (await api("POST", "/memories", memory)).id;
const read = (id: string) => api("GET", `/memories/${id}`);

async function blank(context: TestContext, options: BrowserContextOptions = {}, expected = /^$/) {
  const permissions = ["clipboard-read", "clipboard-write"];
  const page = await browser.newPage({ baseURL: server.url, permissions, ...options });
  const faults = watch(page, server.url);
  context.after(async () => {
    await page.close();
    assert.deepEqual(
      faults.filter((fault) => !expected.test(fault)),
      [],
    );
  });
  return page;
}

async function visit(
  context: TestContext,
  path: string,
  options?: BrowserContextOptions,
  expected?: RegExp,
) {
  const page = await blank(context, options, expected);
  await page.goto(JSON.parse(await lorekeep.command("ui", "--json")).url);
  await page.goto(path);
  return page;
}

test("an empty store says how to connect, and then shows the first memory", async (context) => {
  const page = await visit(context, "/");
  await shows(page, "lorekeep setup");
  assert.deepEqual(await barriers(page), []);
  await save({ content: "The crane is inspected each spring" });
  await shows(page, "Memories over time");
});

test("a password signs in and leads back to the page that was asked for", async (context) => {
  const page = await blank(context, {}, /401.*sign-in/);
  await page.goto("/ui/memories?q=crane");
  await page.getByLabel("User").fill("admin");
  await page.getByLabel("Password or token").fill("wrong");
  await click(page, "Sign in");
  await shows(page, "password is wrong");
  assert.deepEqual(await barriers(page), []);
  await page.getByLabel("Password or token").fill(PASSWORD);
  await click(page, "Sign in");
  await page.waitForURL("/ui/memories?q=crane");
  await click(page, "Sign out");
  await page.waitForURL("/ui/sign-in");
  await page.goto("/ui");
  assert.match(page.url(), /sign-in/);
});

test("search follows the typing, marks words, says why, and is kept in the address", async (context) => {
  await save({ content: "Invoices are archived each Friday", kind: "procedure", project: "books" });
  await save({ content: "Invoices need a purchase order", project: "books" });
  const page = await visit(context, "/ui/memories");
  await page.getByRole("searchbox").pressSequentially("archiving an invoice");
  await page.locator(".row:first-child mark", { hasText: "archived" }).waitFor();
  await page.getByText("Why:").first().click();
  await shows(page, "Shared words");
  await page.getByLabel("Kind").selectOption("fact");
  await page.getByText("each Friday").waitFor({ state: "detached" });
  assert.match(page.url(), /\?q=archiving\+an\+invoice&kind=fact$/);
  await page.reload();
  assert.match(await page.locator(".row").first().innerText(), /purchase order/);
});

test("dates are those of the browser's time zone", async (context) => {
  const id = await save({ content: "The ferry was late", at: "2026-07-01T20:30:00Z" });
  const page = await blank(context, { timezoneId: "Pacific/Auckland" });
  await page.goto(`/ui/memories/${id}`);
  await page.getByLabel("User").fill("admin");
  await page.getByLabel("Password or token").fill(PASSWORD);
  await click(page, "Sign in");
  await shows(page, "2026-07-02");
  await page.context().clearCookies({ name: "lorekeep-timezone" });
  await page.goto("/ui/memories?since=2026-07-02&until=2026-07-02", { waitUntil: "commit" });
  await shows(page, "The ferry was late");
});

test("a memory is made, changed, pinned, deleted and brought back by keyboard", async (context) => {
  const page = await visit(context, "/ui/memories");
  await page.keyboard.press("n");
  await page.waitForURL("**/new");
  await page.getByLabel("Content").fill("Moor at **pier 4**");
  await page.getByLabel("Tags").fill("boats, harbour");
  await page.getByLabel("Cues").fill("Arriving, by boat\nWhere to tie up?");
  await page.keyboard.press("Control+Enter");
  await shows(page, "Saved.");
  assert.equal(await page.locator(".prose strong").innerText(), "pier 4");
  const id = page.url().split("/").at(-1) ?? "";

  await page.keyboard.press("e");
  await page.waitForURL("**/edit");
  await page.getByLabel("Content").fill("Moor at **pier 5**");
  await page.getByLabel("Tags").fill("");
  await page.keyboard.press("Control+Enter");
  await shows(page, "Saved.");
  await page.keyboard.press("p");
  await shows(page, "Unpin");
  await page.getByRole("button", { name: "Delete" }).press("Enter");
  await shows(page, "Agents no longer recall it");
  await page.keyboard.press("u");
  await shows(page, "Unpin");
  const { content, tags, pinned, cues } = await read(id);
  assert.deepEqual([content, tags, pinned], ["Moor at **pier 5**", [], true]);
  assert.deepEqual(cues, ["Arriving, by boat", "Where to tie up?"]);

  await page.goto(`/ui/memories/${id}/history`);
  assert.deepEqual(await page.locator("del").allInnerTexts(), ["false", "4**", "boats, harbour"]);
  await page.getByRole("button", { name: "Restore this version" }).last().click();
  await shows(page, "Restored as a new version");
  assert.equal((await read(id)).content, "Moor at **pier 4**");
});

test("a save that fails or conflicts keeps what was typed", async (context) => {
  const content = "\r\nBuoys are red\r\nto port";
  const id = await save({ content, tags: ["a, b"] });
  const page = await visit(context, `/ui/memories/${id}/edit`, {}, /40[09].*revise|ERR_FAILED/);
  await page.getByLabel("Title").fill("Buoys");
  await page.getByText("More fields").click();
  await page.getByLabel("Importance").fill("much");
  await click(page, "Save");
  await shows(page, "Importance must be a number from 0 to 1");
  await page.getByLabel("Importance").fill("0.9");

  await page.route("**/ui/do/*", (route) => route.abort(), { times: 1 });
  await click(page, "Save");
  await shows(page, "cannot be reached");

  await api("PATCH", `/memories/${id}`, { pinned: true });
  await click(page, "Save");
  await click(page, "Save mine anyway");
  await page.waitForURL(`**/${id}`);
  const saved = await read(id);
  assert.deepEqual(
    [saved.title, saved.importance, saved.pinned, saved.content, saved.tags],
    ["Buoys", 0.9, true, content, ["a, b"]],
  );
});

test("memories are tagged and deleted in bulk, and that is undone", async (context) => {
  const first = await save({
    content: "Ropes are coiled clockwise",
    project: "deck",
    tags: ["kit"],
  });
  const second = await save({ content: "Paint is kept in the locker", project: "deck" });
  const tags = async () => [(await read(first)).tags, (await read(second)).tags];
  const page = await visit(context, "/ui/memories?project=deck");
  await page.getByLabel("Select all").check();
  await page.getByLabel("Tags to add").fill("kit");
  await click(page, "Add tags");
  await shows(page, "Changed the tags of 1 memory");
  assert.deepEqual(await tags(), [["kit"], ["kit"]]);
  await click(page, "Undo");
  await shows(page, "Undone");
  assert.deepEqual(await tags(), [["kit"], []]);

  await page.reload();
  for (const key of "jxjx") await page.keyboard.press(key);
  await click(page, "Delete");
  await shows(page, "No memory matches");
  await page.getByLabel("State").selectOption("trash");
  await page.getByLabel(`Select ${first}`).check();
  await click(page, "Restore");
  await page.getByText("Ropes are").waitFor({ state: "detached" });
  await page.getByLabel(`Select ${second}`).check();
  await click(page, "Erase");
  await inDialog(page, "Erase");
  await shows(page, "Erased 1 memory");
  const { memories } = await api("GET", "/memories?project=deck&state=all");
  assert.deepEqual([memories.length, memories[0].id, memories[0].deleted_at], [1, first, null]);
});

test("a snippet is coloured and copied exactly, and an agent shows its permission", async (context) => {
  const code = '/// ```\r\nfn main() {\r\n\tprintln!("<hi>");\r\n}';
  const snippet = await save({ content: code, kind: "snippet", details: { language: "rust" } });
  const page = await visit(context, `/ui/memories/${snippet}`);
  assert.match(await page.locator(".s-string").first().innerText(), /<hi>/);
  await click(page, "Copy");
  await shows(page, "Copied");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), code);

  await page.goto("/ui/memories/new");
  await page.getByLabel("Content").fill("Reviews migrations");
  await page.getByLabel("Kind").selectOption("agent");
  await page.getByLabel("Permission").selectOption("read-write");
  await page.getByLabel("Read-write until").fill("2099-01-31");
  await click(page, "Save");
  await shows(page, "until 2099-01-31");
});

test("a project shows the very briefing that an agent gets, and its handoffs", async (context) => {
  await save({ content: "We chose diesel for the tugs", kind: "decision", project: "tugs & co" });
  await api("POST", "/sessions", { project: "tugs & co", task: "Refit" });
  await api("POST", "/sessions/end", {
    project: "tugs & co",
    summary: "Hull done",
    handoff: "Order the screw",
  });
  const page = await visit(context, "/ui/projects");
  await page.getByRole("link", { name: "tugs & co" }).click();
  await shows(page, "Handoff: Order the screw");
  const shown = await page.locator("#briefing pre").textContent();
  const params = { name: "session_start", arguments: { project: "tugs & co" } };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
  const reply = await (
    await fetch(`${server.url}/mcp`, { method: "POST", headers: server.headers, body })
  ).json();
  // The first line names the session that the agent has started.
  const afterFirstLine = (text: string) => text.slice(text.indexOf("\n"));
  assert.equal(afterFirstLine(shown ?? ""), afterFirstLine(reply.result.content[0].text));
});

test("the graph is searched, zoomed, panned and expanded", async (context) => {
  const edge = (from: string, to: string) =>
    api("POST", "/graph", { from, relation: "feeds", to, project: "grid" });
  await edge("turbine", "substation");
  await save({ content: "It hums at fifty hertz", about: ["substation"], project: "grid" });
  const page = await visit(context, "/ui/graph?project=grid");
  await shows(page, "2 entities");
  await page.getByRole("searchbox").fill("subst");
  await page.keyboard.press("Enter");
  await shows(page, "It hums at fifty hertz");
  await edge("substation", "village");
  await click(page, "Expand");
  await page.locator("#drawing text", { hasText: "village" }).waitFor();

  const world = page.locator("#drawing > g").first();
  for (const key of ["+", "ArrowLeft"]) {
    const before = await world.getAttribute("transform");
    await page.locator("#drawing").press(key);
    await page.locator(`#drawing > g[transform="${before}"]`).waitFor({ state: "detached" });
  }
  await page.locator("#drawing circle", { hasText: "turbine" }).click();
  await page.getByRole("heading", { name: "turbine" }).waitFor();
});

test("a conflict is settled in one click, and a trait corrected and dismissed", async (context) => {
  const earlier = await save({ content: "Staging listens on 8081", project: "ports" });
  const later = await save({ content: "Staging listens on 8082", project: "ports" });
  await save({ content: "I prefer green tea", project: "ports" });
  const page = await visit(context, "/ui/review?project=ports");
  assert.deepEqual(await page.locator("del, ins").allInnerTexts(), ["8081", "8082"]);
  await page.getByRole("button", { name: "Keep the later" }).dblclick();
  await shows(page, "No conflicts");
  assert.deepEqual((await read(later)).supersedes, [earlier]);

  await page.goto("/ui/review/beliefs?project=ports");
  await click(page, "Correct");
  await page.getByRole("dialog").getByRole("textbox").fill("black coffee");
  await inDialog(page, "Save");
  await page.getByRole("heading", { name: /black coffee/ }).waitFor();
  await click(page, "Dismiss");
  await page.getByRole("heading", { name: /black coffee/ }).waitFor({ state: "detached" });
  await click(page, "Undo");
  await page.getByRole("heading", { name: /black coffee/ }).waitFor();
});

test("maintenance is previewed, run and undone", async (context) => {
  const id = await save({ content: "The old ferry left at noon" });
  const page = await visit(context, "/ui/review/maintenance/preview?now=2099-01-01");
  await shows(page, "Nothing has changed yet");
  assert.equal((await read(id)).tier, "working");
  await click(page, "Run now");
  await page.getByRole("link", { name: /demoted/ }).click();
  assert.notEqual((await read(id)).tier, "working");
  await click(page, "Undo this run");
  await shows(page, /Undone: \d+/);
  assert.equal((await read(id)).tier, "working");
});

test("what maintenance has superseded is reviewed and released", async (context) => {
  const project = "tides";
  await save({ content: "High tide floods the causeway", project });
  const kept = await save({ content: "High tide floods the causeway.", project });
  const page = await visit(context, "/ui/review/maintenance/preview");
  await click(page, "Run now");
  await page.getByRole("link", { name: "Superseded" }).click();
  const pair = page.getByRole("article").filter({ hasText: "floods the causeway" });
  await pair.getByRole("button", { name: "Release" }).click();
  await pair.waitFor({ state: "detached" });
  assert.deepEqual((await read(kept)).supersedes, []);
});

test("activity appears as it happens, and the audit log is verified", async (context) => {
  const page = await visit(context, "/ui/activity");
  await save({ content: "A gull has nested on the mast" });
  await shows(page, "A gull has nested");
  await page.getByRole("link", { name: "Audit log" }).click();
  await click(page, "Verify the log");
  await shows(page, /none of its \d+ entries/);
});

test("a token is made and revoked, and its holder sees only what it allows", async (context) => {
  const page = await visit(context, "/ui/settings");
  await click(page, "New token");
  await page.getByLabel("Name").fill("reader");
  for (const label of ["Save and change", "Delete them"]) await page.getByLabel(label).uncheck();
  await page.getByLabel("books").check();
  await inDialog(page, "Create");
  const token = await page.getByText(/^lk_/).innerText();
  await inDialog(page, "Done");

  const reader = await blank(
    context,
    { extraHTTPHeaders: { authorization: `Bearer ${token}` } },
    /40[13]/,
  );
  await reader.goto("/ui/memories");
  assert.equal(await reader.locator(".row").count(), 2);
  assert.equal(await reader.getByRole("link", { name: /New memory|Settings/ }).count(), 0);
  assert.equal((await reader.goto("/ui/settings"))?.status(), 403);

  await page.locator(".row", { hasText: "reader" }).getByText("Revoke").click();
  await inDialog(page, "Revoke");
  await shows(page, "Revoked");
  assert.match((await reader.goto("/ui/memories"))?.url() ?? "", /sign-in/);
});

test("policies, defaults, backups, import and export", async (context) => {
  const page = await visit(context, "/ui/settings/retention");
  await click(page, "New policy");
  await page.getByLabel("For how many days").fill("900");
  await inDialog(page, "Create");
  await shows(page, "idle for 900 days");

  await page.goto("/ui/settings/defaults");
  await page.getByLabel("User").fill("mira");
  await click(page, "Save");
  await shows(page, "Saved.");
  assert.equal((await api("GET", "/defaults")).user, "mira");

  await page.goto("/ui/settings/data");
  await click(page, "Back up now");
  await shows(page, "Backed up");
  const buffer = Buffer.from("content;tags\r\nTides turn twice a day;sea\r\n");
  await page.getByLabel("File").setInputFiles({ name: "notes.csv", mimeType: "text/csv", buffer });
  await shows(page, "Nothing has been imported yet");
  await click(page, "Import");
  await shows(page, "Imported 1 memory");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText("Download the export").click(),
  ]);
  assert.match(await readFile(await download.path(), "utf8"), /Tides turn twice/);
  await page.getByLabel("File").setInputFiles(await download.path());
  await click(page, "Import");
  await shows(page, /Imported 0 memories.*there already/);
});

test("on every page stored text stays text, and nothing bars a reader", async (context) => {
  const [project, name] = [HOSTILE, `${HOSTILE}${"x".repeat(90)}`];
  const markdown = `${HOSTILE}\n\n![](https://images.invalid/a.png) [a](javascript:alert(1))\n\n|a|\n|-:|\n|1|\n\n\`\`\`js\n// a\nlet a = "b" + 1\n\`\`\``;
  const labels = {
    project,
    title: name,
    tags: [name],
    about: [name],
    author: name,
    metadata: { [name]: name },
  };
  const id = await save({ content: "First", ...labels });
  await api("PATCH", `/memories/${id}`, { content: markdown });
  for (const port of [1, 2]) await save({ content: `${name} listens on 808${port}`, project });
  await api("POST", "/sessions/end", { project, summary: name, handoff: name });
  await api("POST", "/tokens", { name, user: name });
  await save({ content: name, project, supersedes: [id] });
  const coded = await read(await save({ content: `${name} is code`, project, pinned: true }));
  const places = { path: name, symbol: name, moved_to: name };
  const check = { state: "moved", ...places, is_uncommitted: false, is_obsolete: false };
  await api("POST", "/reports", { checks: [{ id: coded.id, at: coded.at, check }] });
  await api("POST", "/linked-folders", { folder: name, project, mode: "mirror", warnings: [name] });
  await api("POST", "/sessions", { project, task: name });
  const query = encodeURIComponent(HOSTILE);
  const paths = [
    ...["", "/history", "/timeline", "/edit"].map((view) => `/memories/${id}${view}`),
    ...["", "/beliefs", "/reflections", "/maintenance", "/maintenance/1"].map(
      (tab) => `/review${tab}`,
    ),
    ...["", "/people", "/retention", "/defaults", "/data"].map((tab) => `/settings${tab}`),
    ...["", "/memories", `/memories?q=${query}`, "/projects", `/project?name=${query}`],
    ...["/sessions", "/projects/folders"],
    `/project/merge?name=${query}&into=books`,
    ...[`/graph?entity=${encodeURIComponent(name)}`, "/activity", "/activity/audit", "/nowhere"],
  ];
  const found: string[] = [];
  for (const options of [{ colorScheme: "light" }, { ...PHONE, colorScheme: "dark" }] as const) {
    const page = await visit(context, "/ui", options, /404.*nowhere/);
    for (const path of paths) {
      await page.goto(`/ui${path}`);
      found.push(...(await barriers(page)));
      assert.equal(
        await page.locator("main :is(img, script, [href^=javascript])").count(),
        0,
        path,
      );
    }
  }
  assert.deepEqual(found, []);
});

const CHANGED = "changed since the page was loaded";

test("after Back, the editor overwrites nothing that it has not shown", async (context) => {
  const id = await save({ content: "High water is at six" });
  const page = await visit(context, `/ui/memories/${id}/edit`);
  await page.getByLabel("Content").fill("High water is at seven");
  await page.getByLabel("Pin it").check();
  await click(page, "Save");
  await shows(page, "Saved.");
  await api("PATCH", `/memories/${id}`, { content: "High water is at eight", pinned: false });
  await page.goBack();
  await page.getByLabel("Tags").fill("tides");
  await click(page, "Save");
  await page.waitForURL(`**/${id}`);
  const { content, pinned, tags } = await read(id);
  assert.deepEqual([content, pinned, tags], ["High water is at eight", false, ["tides"]]);
});

test("saving anyway overwrites only the change that was warned of", async (context) => {
  const id = await save({ content: "The lock opens at one" });
  const page = await visit(context, `/ui/memories/${id}/edit`, {}, /409.*revise/);
  await page.getByLabel("Content").fill("Mine");
  await api("PATCH", `/memories/${id}`, { content: "Second" });
  await click(page, "Save");
  await shows(page, "after you opened it");
  await api("PATCH", `/memories/${id}`, { content: "Third" });
  await click(page, "Save mine anyway");
  await shows(page, "again; it is now at version 3");
  assert.equal((await read(id)).content, "Third");
  await click(page, "Save mine anyway");
  await page.waitForURL(`**/${id}`);
  assert.equal((await read(id)).content, "Mine");
});

test("after Back, no tick has moved to another memory", async (context) => {
  const project = "ticks";
  const ticked = [
    await save({ content: "Bow", project }),
    await save({ content: "Stern", project }),
  ];
  const page = await visit(context, `/ui/memories?project=${project}`);
  for (const id of ticked) await page.getByLabel(`Select ${id}`).check();
  await page.getByRole("link", { name: "Bow" }).click();
  await page.waitForURL(`**/${ticked[0]}`);
  await save({ content: "Keel", project });
  await page.goBack();
  await shows(page, "Keel");
  assert.equal(await page.locator("#selection :checked").count(), 0);
});

test("a memory that has changed since its page is not erased, deleted or rolled back", async (context) => {
  const project = "stale";
  const [id, other] = [
    await save({ content: "Fore", project }),
    await save({ content: "Aft", project }),
  ];
  const trash = (one: string) => api("DELETE", `/memories/${one}`);
  const restore = () => api("POST", `/memories/${id}/undelete`);
  const isLive = async () =>
    (await api("GET", `/memories?ids=${id}`)).memories[0].deleted_at === null;
  const page = await visit(context, "/ui");

  await trash(other);
  for (const path of [`/${id}`, `?project=${project}&state=trash`]) {
    await trash(id);
    await page.goto(`/ui/memories${path}`);
    if (path.startsWith("?")) await page.getByLabel("Select all").check();
    await click(page, "Erase");
    await restore();
    await inDialog(page, "Erase");
    await shows(page, CHANGED);
    assert(await isLive());
  }
  assert.equal((await api("GET", `/memories?ids=${other}`)).memories.length, 1);

  for (const path of [`/${id}`, `?project=${project}`]) {
    await page.goto(`/ui/memories${path}`);
    if (path.startsWith("?")) await page.getByLabel("Select all").check();
    await api("PATCH", `/memories/${id}`, { content: `Rewritten under ${path}` });
    await click(page, "Delete");
    await shows(page, CHANGED);
    await shows(page, `Rewritten under ${path}`);
    assert(await isLive());
  }

  await page.goto(`/ui/memories/${id}/history`);
  await trash(id);
  const rollBack = () => page.getByRole("button", { name: "Restore this version" }).last().click();
  await rollBack();
  await shows(page, "Restoring a version brings it back");
  assert(!(await isLive()));
  await rollBack();
  await shows(page, "Restored as a new version");
  assert.equal((await read(id)).content, "Fore");
});

test("nor is a project, a token or a conflict acted on when it is no longer as shown", async (context) => {
  await api("POST", "/projects", { name: "locks", description: "First" });
  const page = await visit(context, "/ui/project?name=locks");
  await click(page, "Edit");
  await page.getByLabel("Description").fill("Mine");
  await api("PATCH", "/projects/locks", { description: "Theirs" });
  await inDialog(page, "Save");
  await shows(page, CHANGED);
  assert.equal((await api("GET", "/projects/locks")).description, "Theirs");

  await page.reload();
  await api("DELETE", "/projects/locks");
  const earlier = await save({ content: "The gate listens on 8081", project: "locks" });
  await click(page, "Delete");
  await inDialog(page, "Delete");
  await shows(page, CHANGED);
  assert.equal((await api("GET", "/projects/locks")).memories, 1);

  const later = await save({ content: "The gate listens on 8082", project: "locks" });
  await page.goto("/ui/review?project=locks");
  await api("PATCH", `/memories/${earlier}`, { content: "The gate listens on 8083" });
  await page.locator("article", { hasText: "gate" }).getByText("Keep the later").click();
  await shows(page, CHANGED);
  assert.deepEqual((await read(later)).supersedes, []);

  await api("POST", "/tokens", { name: "keeper" });
  await page.goto("/ui/settings");
  await api("DELETE", "/tokens/keeper");
  await api("POST", "/tokens", { name: "keeper" });
  await page.locator(".row", { hasText: "keeper" }).getByText("Revoke").click();
  await inDialog(page, "Revoke");
  await shows(page, CHANGED);
  await api("DELETE", "/tokens/keeper");
});

test("a project gets another's former name only if it is told to take it over", async (context) => {
  await api("POST", "/projects", { name: "wharf" });
  await api("PATCH", "/projects/wharf", { name: "quay" });
  const page = await visit(context, "/ui/projects", {}, /40[09].*create_project/);
  await click(page, "New project");
  for (const [name, refusal] of [
    ["/srv/wharf", "cannot be named"],
    ["wharf", 'of the project "quay"'],
  ] as const) {
    await page.getByLabel("Name").fill(name);
    await inDialog(page, "Create");
    await shows(page, refusal);
  }
  await page.getByLabel("Take it over").check();
  await inDialog(page, "Create");
  await page.getByRole("heading", { name: "wharf" }).waitFor();
});

test("two projects are merged after a preview", async (context) => {
  const id = await save({ content: "Fenders hang to port", project: "tug-old" });
  await save({ content: "Lines are doubled in a gale", project: "tug-new" });
  const page = await visit(context, "/ui/project?name=tug-old");
  await click(page, "Merge");
  await page.getByLabel("Into").selectOption("tug-new");
  await inDialog(page, "Preview");
  await shows(page, "Ends: tug-old");
  assert.equal((await read(id)).project, "tug-old");
  await click(page, "Merge");
  await page.waitForURL("/ui/project?name=tug-new");
  assert.equal((await read(id)).project, "tug-new");
});

test("a password alone signs in, and someone is invited, credited and erased", async (context) => {
  const page = await blank(context);
  await page.goto("/ui/settings/people");
  await page.getByLabel("Password or token").fill(PASSWORD);
  await click(page, "Sign in");
  await click(page, "Invite");
  await page.getByLabel("Their name").fill("ines");
  await page.getByLabel("A name for their token").fill("ines-laptop");
  await inDialog(page, "Create");
  const token = (await page.getByText(/^lorekeep join --url http/).innerText()).split(" ").at(-1);
  const plain = (await api("POST", "/tokens", { name: "nightly" })).token;
  for (const own of [token, plain]) {
    const body = JSON.stringify({
      content: `Slipway ${own?.length}`,
      project: "yard",
      kind: "event",
    });
    await fetch(`${server.url}/api/v1/memories`, {
      method: "POST",
      headers: { authorization: `Bearer ${own}` },
      body,
    });
  }
  await page.goto("/ui/activity?project=yard");
  await shows(page, /^ines token ines-laptop/);
  await shows(page, /^token nightly/);
  await page.goto("/ui/memories?project=yard");
  await shows(page, "Saved by ines");
  await page.goto("/ui/settings/people");
  await page.locator(".row", { hasText: "ines-laptop" }).getByText("Erase").click();
  await inDialog(page, "Erase");
  await shows(page, "Tokens: 1.");
});

test("a list says where it is, and its filters mean the same in a search", async (context) => {
  const crates = Array.from({ length: 120 }, (_, n) => ({
    content: `Crate **${n}**`,
    project: "hold",
    tags: ["red"],
    kind: "message",
  }));
  await api("POST", "/memories/batch", { memories: crates });
  await save({ content: "Every crate needs a label" });
  const page = await visit(context, "/ui/memories?project=hold&tags=%23red");
  await shows(page, "50 of 120 memories");
  const follow = async (name: string, number: number) => {
    await page.getByRole("link", { name }).click();
    await shows(page, `Page ${number}`);
    return page.locator(".excerpt").first().innerText();
  };
  assert.equal(await follow("Next page", 2), "Crate 69");
  await follow("Next page", 3);
  assert.equal(await follow("Previous page", 2), "Crate 69");
  await page.goto("/ui/memories?tags=rde");
  await page.getByRole("link", { name: "red", exact: true }).waitFor();
  await page.goto("/ui/memories?project=hold&q=every+crate+needs+a+label");
  await shows(page, "0 matches and 30 weak");
  assert.equal(await page.getByText("needs a label").count(), 0);
});

test("the trash starts with what was deleted last, and can be searched", async (context) => {
  const old = await save({ content: "The anchors rusted", project: "bin", at: "2001-01-01" });
  const recent = await save({ content: "The sails tore", project: "bin" });
  for (const id of [recent, old]) await api("DELETE", `/memories/${id}`);
  const page = await visit(context, "/ui/memories?project=bin&state=trash");
  assert.match(await page.locator(".row").first().innerText(), /anchors rusted.*Deleted/s);
  await page.getByRole("searchbox").fill("sail");
  await shows(page, "1 match");
  assert.equal(await page.locator(".row mark").innerText(), "sails");
});

test("an edit outlives its memory's trip to the trash, and a fault is shown at its field", async (context) => {
  const id = await save({ content: "Grease the winch", kind: "task" });
  const page = await visit(context, `/ui/memories/${id}/edit`, {}, /40[049].*revise/);
  await page.getByLabel("Due").fill("2099-01-31");
  await page.getByLabel("Audience").selectOption("private");
  await page.getByText("More fields").click();
  await page.getByLabel("When it happened").fill("whenever");
  await click(page, "Save");
  await shows(page, /^When it happened must/);
  assert.equal(await page.locator(":focus").getAttribute("name"), "at");
  await page.getByLabel("When it happened").fill("2026-03-14");
  await api("DELETE", `/memories/${id}`);
  await click(page, "Save");
  await click(page, "Restore it and save mine");
  await shows(page, "Due 2099-01-31");
  await shows(page, "Private to you");
});

test("a timeline shows how a subject changed, and history what a restore would", async (context) => {
  const first = await save({ content: "The ferry leaves at six", at: "2026-01-01" });
  const second = await save({
    content: "The ferry leaves at seven",
    at: "2026-02-01",
    supersedes: [first],
  });
  await save({ content: "The ferry leaves at eight", at: "2026-03-01", supersedes: [second] });
  const page = await visit(context, `/ui/memories/${first}`);
  await page.getByRole("link", { name: "Timeline" }).click();
  await shows(page, "How this subject has changed");
  assert.match(
    await page.locator(".timeline").innerText(),
    /Current.*eight.*Superseded.*seven.*This one.*six/s,
  );
  await api("PATCH", `/memories/${first}`, { pinned: true, project: "ferries" });
  await page.goto(`/ui/memories/${first}/history`);
  await shows(page, /Restoring it .*moves it to global.*unpins it/);
});

test("namesakes in the graph stay apart, an alias is listed, and a hub says what it leaves out", async (context) => {
  for (const project of ["north", "south"]) {
    await api("POST", "/graph", {
      from: "depot",
      aliases: [`${project} shed`],
      relation: "feeds",
      to: `${project} pier`,
      project,
    });
  }
  const page = await visit(context, "/ui/graph");
  await page.locator(".stage:not([aria-busy])").waitFor();
  await page.getByRole("searchbox").fill("south sh");
  await click(page, "depot (south shed) in south");
  await page.locator("#entity", { hasText: "south pier" }).waitFor();
  assert.doesNotMatch(await page.locator("#entity").innerText(), /north/);
  for (let n = 0; n < 70; n++) {
    await api("POST", "/graph", {
      from: "hub",
      relation: "feeds",
      to: `spoke ${n}`,
      project: "north",
    });
  }
  await page.goto("/ui/graph?entity=hub");
  await shows(page, "11 neighbours are left out");
  await page.getByRole("link", { name: "List more" }).click();
  await page.locator(".links li").nth(69).waitFor();
});

test("the side that was kept has the badge, and a reflection that a person wrote is listed", async (context) => {
  const project = "gauges";
  await save({ content: "The gauge listens on 8081", project });
  await save({ content: "The gauge listens on 8082", project });
  const page = await visit(context, `/ui/review?project=${project}`);
  const conflict = page.locator("article", { hasText: "gauge" });
  await conflict.getByText("Keep the earlier").click();
  await conflict.waitFor({ state: "detached" });
  await page.getByLabel("State").selectOption("resolved");
  assert.match(await conflict.locator(".sides > div", { hasText: "Kept" }).innerText(), /8081/);
  await save({ content: "Gauges drift in the cold", kind: "reflection", project });
  await page.goto(`/ui/review/reflections?project=${project}`);
  await shows(page, "Gauges drift in the cold");
});

test("an upload is previewed until its column and its encoding are right", async (context) => {
  const page = await visit(context, "/ui/settings/data");
  const buffer = Buffer.from("Nr;Bemerkung\r\n7;Die Fähre legt früh ab\r\n", "latin1");
  await page.getByLabel("File").setInputFiles({ name: "log.csv", mimeType: "text/csv", buffer });
  await shows(page, "choose its encoding");
  await page.getByLabel("Encoding").selectOption("windows-1251");
  await shows(page, "Choose one under “Text column”");
  await page.getByLabel("Text column").selectOption("bemerkung");
  await shows(page, "Die Fдhre");
  await page.getByLabel("Encoding").selectOption("windows-1252");
  await shows(page, "Die Fähre legt früh ab");
  assert.deepEqual(await barriers(page), []);
  assert.equal(
    (await api("POST", "/search", { query: '"legt früh"' })).hits[0]?.weak ?? true,
    true,
  );
  await click(page, "Import");
  await shows(page, "Imported 1 memory");
  const [hit] = (await api("POST", "/search", { query: '"legt früh"' })).hits;
  assert.equal(hit.excerpt, "Die Fähre legt früh ab");
});

test("a long preview of maintenance leads to all its changes", async (context) => {
  const memories = Array.from({ length: 201 }, (_, at) => ({
    content: `Log ${at}`,
    kind: "message",
  }));
  await api("POST", "/memories/batch", { memories });
  const asked = { now: "2100-01-01", jobs: "tiers" };
  const { demoted } = await api("POST", "/maintenance", { ...asked, dry_run: true });
  const page = await visit(context, `/ui/review/maintenance/preview?${new URLSearchParams(asked)}`);
  const listed = () =>
    page.locator("[data-row]").evaluateAll((all) => all.map((own) => own.getAttribute("href")));
  const first = await listed();
  await page.getByText("Next page").click();
  await shows(page, "Page 2");
  assert.equal(new Set([...first, ...(await listed())]).size, Math.min(demoted, 400));

  // The first page and the totals stay as they were.
  const unseen = (await listed()).at(-1)?.split("/").at(-1);
  await page.goBack();
  await api("DELETE", `/memories/${unseen}`);
  await save({ content: "Log of a later day", kind: "message" });
  await click(page, "Run now");
  await shows(page, CHANGED);
});
