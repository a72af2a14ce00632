// Keyboard shortcuts. An element with `data-key` is clicked by those keys. Of those in a `data-item`,
// only the ones in the item that has the focus are, or else in the first.

import { find, findAll, on } from "./dom.js";

const TURNED_OFF = "no-shortcuts";
const FIELD = "textarea, select, input:not([type=checkbox])";

/** @param {number} step */
function moveInList(step) {
  const rows = findAll("[data-row]", HTMLElement);
  const current = document.activeElement?.closest(".row, [data-item]")?.querySelector("[data-row]");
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

/**
 * @param {string} keys
 * @param {boolean} isHeld
 */
function actionOf(keys, isHeld) {
  const box = document.activeElement?.closest(".row")?.querySelector("[name=ids]");
  const item =
    document.activeElement?.closest("[data-item]") ?? document.querySelector("[data-item]");
  const target = findAll("[data-key]", HTMLElement).find(
    (own) => own.dataset.key === keys && (own.closest("[data-item]") ?? item) === item,
  );
  // A held key would settle one item after another.
  if (target) return isHeld ? undefined : () => target.click();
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
    const action = actionOf(prefix + key, event.repeat);
    prefix = key === "g" && !prefix ? "g " : "";
    if (!action) return;
    event.preventDefault();
    action();
  });
}
