// Tells what came of an action, and offers to undo it.

import { callAll } from "./api.js";
import { find, make } from "./dom.js";
import { refresh } from "./regions.js";

/** @typedef {import("./api.js").Call} Call */

const SHOWN_MS = 6000;
const CARRIED = "notice";

/**
 * One that can be undone stays until it is closed, or the next comes.
 * @param {string} text
 * @param {Call[]} undo
 */
export function notify(text, undo = []) {
  const notice = show(text, "notice");
  if (undo.length === 0) {
    setTimeout(() => notice.remove(), SHOWN_MS);
    return;
  }
  const button = make("button", "", "Undo");
  button.dataset.key = "u";
  button.addEventListener("click", async () => {
    notice.remove();
    const { failed, reason } = await callAll(undo);
    notify(
      reason ? `${failed.length} of ${undo.length} could not be undone. ${reason}` : "Undone.",
      failed,
    );
    await refresh().catch(complain);
  });
  notice.firstChild?.after(button);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function complain(error) {
  show(messageOf(error), "notice bad");
}

/**
 * @param {string} text
 * @param {string} className
 */
function show(text, className) {
  const [notice, close] = [make("div", className, ""), make("button", "quiet", "×")];
  close.ariaLabel = "Close";
  close.addEventListener("click", () => notice.remove());
  notice.append(make("span", "", text), close);
  find("#notices", HTMLElement).replaceChildren(notice);
  return notice;
}

/**
 * @param {string} text
 * @param {Call[]} undo
 */
export function notifyOnNextPage(text, undo) {
  sessionStorage.setItem(CARRIED, JSON.stringify({ text, undo }));
}

export function showCarriedNotice() {
  const carried = JSON.parse(sessionStorage.getItem(CARRIED) ?? "null");
  sessionStorage.removeItem(CARRIED);
  if (carried) notify(carried.text, carried.undo);
}

/**
 * @param {string} question
 * @param {string} verb
 * @returns {Promise<boolean>}
 */
export function confirmed(question, verb) {
  const dialog = find("#confirm", HTMLDialogElement);
  find("p", HTMLElement, dialog).textContent = question;
  find("[value=yes]", HTMLElement, dialog).textContent = verb;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true });
  });
}

/** @param {string} secret */
export function reveal(secret) {
  const dialog = find("#secret", HTMLDialogElement);
  const code = find("code", HTMLElement, dialog);
  code.textContent = secret;
  dialog.addEventListener("close", () => code.replaceChildren(), { once: true });
  dialog.showModal();
}
