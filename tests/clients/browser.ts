// Chromium, signed in to a server of its own, and the checks that every page must pass.

import assert from "node:assert/strict";
import axe from "axe-core";
import { type BrowserContextOptions, chromium, type Page } from "playwright-core";

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

export function launch() {
  const executablePath = process.env.TEST_CHROMIUM;
  assert(executablePath, "TEST_CHROMIUM must name a Chromium; scripts/test sets it");
  return chromium.launch({ executablePath, args: QUIET });
}

export const PHONE: BrowserContextOptions = {
  viewport: { width: 375, height: 740 },
  hasTouch: true,
  isMobile: true,
};

/** Gathers errors in the console, and requests to any other origin. */
export function watch(page: Page, origin: string): string[] {
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error") faults.push(`${message.text()} at ${message.location().url}`);
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(origin)) faults.push(`loaded ${request.url()}`);
  });
  return faults;
}

/** What axe-core rates serious or worse, and whether the page scrolls sideways. */
export async function barriers(page: Page): Promise<string[]> {
  await page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    "axe.run({ resultTypes: ['violations'] })",
  );
  const found = violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  if (width > (page.viewportSize()?.width ?? 0)) found.push(`it is ${width} pixels wide`);
  return found.map((barrier) => `${page.url()}: ${barrier}`);
}

export const click = (page: Page, name: string) =>
  page.getByRole("button", { name, exact: true }).click();
export const shows = (page: Page, text: string | RegExp) =>
  page.getByText(text).filter({ visible: true }).first().waitFor();
export const inDialog = (page: Page, name: string) =>
  page.getByRole("dialog").getByRole("button", { name, exact: true }).click();
