// Starts what every page has.

import { post } from "./api.js";
import { find, findAll, on } from "./dom.js";
import * as forms from "./forms.js";
import * as keys from "./keys.js";
import * as memories from "./memories.js";
import { complain, notify, showCarriedNotice } from "./notices.js";
import { refresh, tellTimes } from "./regions.js";
import * as upload from "./upload.js";

const TYPING_PAUSE_MS = 120;
const LIVE_EVERY_MS = 3000;

let typing = 0;

/**
 * Puts the form's values in the address, and renews the region that `data-filters` names.
 * @param {HTMLFormElement} form
 */
async function filter(form) {
  const given = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
  const query = String(new URLSearchParams(given.filter(([, value]) => value !== "")));
  const address = location.pathname + (query && `?${query}`);
  const region = form.dataset.filters;
  if (!region) return location.assign(address);
  history.replaceState(null, "", address);
  const project = new URLSearchParams(query).get("project") ?? "";
  document
    .getElementById("new-memory")
    ?.setAttribute("href", `/ui/memories/new?${new URLSearchParams({ project })}`);
  find(`#${region}`, HTMLElement).ariaBusy = "true";
  await refresh(region).catch(complain);
  document.getElementById(region)?.removeAttribute("aria-busy");
}

async function keepLive() {
  const [region] = findAll("[data-live]", HTMLElement);
  const isPaused = document.hidden || document.querySelector("#keep-live:not(:checked)");
  // A server that is restarting is simply tried again.
  if (region && !isPaused && getSelection()?.isCollapsed) await refresh(region.id).catch(() => {});
  setTimeout(keepLive, LIVE_EVERY_MS);
}

/** @param {HTMLElement} button */
async function copy(button) {
  const shown = button.closest("[data-copy-scope]")?.querySelector("[data-copied]");
  const text = button.dataset.copy ? JSON.parse(button.dataset.copy) : shown?.textContent;
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // Over plain HTTP, as on a LAN, browsers offer only the old way.
    /** @param {ClipboardEvent} event */
    const fill = (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill, { once: true });
    document.execCommand("copy");
  }
  notify("Copied.");
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (dataset.theme || system) === "dark" ? "light" : "dark";
  // Going back to the system's theme is following it again.
  dataset.theme = other === system ? "" : other;
  localStorage.setItem("theme", dataset.theme);
}

on("input", "[data-filters]", HTMLFormElement, (form) => {
  clearTimeout(typing);
  typing = setTimeout(() => filter(form), TYPING_PAUSE_MS);
});
on("submit", "[data-filters]", HTMLFormElement, (form, event) => {
  event.preventDefault();
  filter(form);
});
on("click", "[data-copy]", HTMLElement, (button) => copy(button).catch(complain));
on("click", "[data-open]", HTMLElement, ({ dataset }) =>
  find(`#${dataset.open}`, HTMLDialogElement).showModal(),
);
on("click", "[data-close]", HTMLElement, (button) => button.closest("dialog")?.close());
on("click", "#theme", HTMLElement, switchTheme);
on("click", "#sign-out", HTMLElement, () =>
  post("/ui/sign-out", "").then(() => location.assign("/ui/sign-in"), complain),
);

for (const part of [forms, keys, memories, upload]) part.start();
tellTimes(document);
showCarriedNotice();
setTimeout(keepLive, LIVE_EVERY_MS);
if (document.getElementById("graph")) import("./graph.js").then((graph) => graph.start());
