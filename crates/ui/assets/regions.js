// Brings parts of the page up to date from the server, which renders them.

import { refusalIn, request } from "./api.js";
import { findAll } from "./dom.js";

const RELATIVE = new Intl.RelativeTimeFormat("en");
const MINUTE = 60_000;
const DAY = 1440 * MINUTE;

/** @param {ParentNode} within */
export function tellTimes(within) {
  for (const time of findAll("time", HTMLTimeElement, within)) {
    const ahead = Date.parse(time.dateTime) - Date.now();
    // Midnight stands for a whole day, of which the hour is unknown.
    if (!(Math.abs(ahead) < 7 * DAY) || time.dateTime.endsWith("T00:00:00Z")) continue;
    /** @type {[Intl.RelativeTimeFormatUnit, number][]} */
    const units = [
      ["day", DAY],
      ["hour", 60 * MINUTE],
      ["minute", MINUTE],
    ];
    const unit = units.find(([, length]) => Math.abs(ahead) >= length);
    time.textContent = unit ? RELATIVE.format(Math.trunc(ahead / unit[1]), unit[0]) : "just now";
  }
}

/** @param {boolean} acceptsAProblem whether a page that tells of a failure will do */
async function presentPage(acceptsAProblem) {
  const reply = await request(location.href, {});
  const isPage = reply.headers.get("content-type")?.startsWith("text/html");
  if (!isPage || !(reply.ok || acceptsAProblem)) throw await refusalIn(reply);
  return new DOMParser().parseFromString(await reply.text(), "text/html");
}

/**
 * Whether the server would still offer this action for the state in its `data-shown`.
 * @param {HTMLElement} action
 */
export async function isAsShown({ dataset }) {
  if (dataset.shown === undefined) return true;
  return findAll("[data-shown]", HTMLElement, await presentPage(true)).some(
    (other) => other.dataset.do === dataset.do && other.dataset.shown === dataset.shown,
  );
}

let latest = 0;

/**
 * Replaces the element with this id by the one at the page's present address.
 * @param {string} id
 */
export async function refresh(id = "main") {
  const turn = ++latest;
  const page = await presentPage(id === "main");
  // A slow reply to an earlier keystroke must not replace a later one's.
  if (turn !== latest) return;
  const wanted = page.getElementById(id) ? id : "main";
  const [old, fresh] = [document.getElementById(wanted), page.getElementById(wanted)];
  if (!old || !fresh) return;
  tellTimes(fresh);
  if (old.innerHTML === fresh.innerHTML) return;
  const place = focusables(old).indexOf(/** @type {HTMLElement} */ (document.activeElement));
  const focusedId = document.activeElement?.id;
  old.replaceWith(fresh);
  document.title = page.title;
  if (place < 0) return;
  // After one item of a list is settled, the keyboard is at the next.
  const same = (focusedId && document.getElementById(focusedId)) || focusables(fresh)[place];
  (same ?? document.getElementById("main"))?.focus({ preventScroll: true });
}

/** @param {Element} within */
function focusables(within) {
  return findAll("a, button, input, select, textarea, summary", HTMLElement, within);
}
