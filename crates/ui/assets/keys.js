// Keyboard shortcuts. An element with `data-key` is clicked by those keys.

import { find, findAll, on } from "./dom.js";

const TURNED_OFF = "no-shortcuts";
const FIELD = "textarea, select, input:not([type=checkbox])";

/** @param {number} step */
function moveInList(step) {
  const rows = findAll("[data-row]", HTMLElement);
  const current = document.activeElement?.closest(".row")?.querySelector("[data-row]");
  const place = rows.indexOf(/** @type {HTMLElement} */ (current ?? document.activeElement));
  rows[Math.max(place + step, 0)]?.focus();
}

function search() {
  const field = document.getElementById("search");
  if (field instanceof HTMLInputElement) {
    field.focus();
    field.select();
  } else {
    location.assign("/ui/memories#search");
  }
}

/** @param {string} keys */
function actionOf(keys) {
  const box = document.activeElement?.closest(".row")?.querySelector("[name=ids]");
  const target = findAll("[data-key]", HTMLElement).find(({ dataset }) => dataset.key === keys);
  if (target) return () => target.click();
  if (keys === "x" && box instanceof HTMLElement) return () => box.click();
  return { "/": search, j: () => moveInList(1), k: () => moveInList(-1) }[keys];
}

export function start() {
  const wanted = find("#use-keys", HTMLInputElement);
  wanted.checked = localStorage.getItem(TURNED_OFF) !== "true";
  wanted.addEventListener("change", () => localStorage.setItem(TURNED_OFF, `${!wanted.checked}`));
  let prefix = "";
  on("keydown", "*", Element, (target, event) => {
    const { key, ctrlKey, metaKey, altKey } = event;
    if (key === "Enter" && (ctrlKey || metaKey) && target.matches(FIELD)) {
      event.preventDefault();
      target.closest("form")?.requestSubmit();
    } else if (key === "ArrowDown" && target.id === "search") {
      event.preventDefault();
      moveInList(1);
    }
    const isTyping = target.matches(FIELD) || document.querySelector("dialog[open]");
    if (isTyping || ctrlKey || metaKey || altKey || !wanted.checked) return;
    const action = actionOf(prefix + key);
    prefix = key === "g" && !prefix ? "g " : "";
    if (!action) return;
    event.preventDefault();
    action();
  });
}
