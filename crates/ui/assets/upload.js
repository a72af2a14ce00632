// Previews a file whenever it or a choice about it changes, and imports it.

import { post } from "./api.js";
import { find, make, on, whileBusy } from "./dom.js";
import { clearFault, showFault } from "./faults.js";
import { inForm } from "./fields.js";
import { messageOf } from "./notices.js";

/** @typedef {{ text: string, facts: string[] }} Sample */
/** @typedef {{ report: string, problem: string | null, columns: string[], samples: Sample[] }} Answer */

const NOTHING = { report: "", problem: null, columns: [], samples: [] };

let latest = 0;

/**
 * @param {HTMLFormElement} form
 * @param {boolean} isDryRun
 * @returns {Promise<Answer>}
 */
async function send(form, isDryRun) {
  const [file] = find("[type=file]", HTMLInputElement, form).files ?? [];
  if (!file) return NOTHING;
  if (file.size > Number(form.dataset.mostBytes)) {
    throw new Error("This file is too large to upload. Run `lorekeep import PATH` instead.");
  }
  const { file: _, ...choices } = inForm(form);
  const given = Object.entries({ name: file.name, ...choices, dry_run: isDryRun });
  const query = new URLSearchParams(given.map(([name, value]) => [name, `${value}`]));
  return /** @type {Answer} */ (await post(`/ui/import?${query}`, file));
}

/**
 * @param {HTMLFormElement} form
 * @param {string[]} columns
 */
function offerColumns(form, columns) {
  const choice = find("[name=text_column]", HTMLSelectElement, form);
  const { value } = choice;
  choice.length = 1;
  choice.append(...columns.map((name) => new Option(name, name, false, name === value)));
  choice.disabled = columns.length === 0;
}

/** @param {Sample} sample */
function sampleItem({ text, facts }) {
  const [item, line] = [make("li", "", text), make("div", "meta", "")];
  line.append(...facts.map((fact) => make("span", "", fact)));
  item.dir = "auto";
  item.append(line);
  return item;
}

/**
 * @param {HTMLFormElement} form
 * @param {boolean} isDryRun
 */
async function run(form, isDryRun) {
  const turn = ++latest;
  const { report, problem, columns, samples } = await send(form, isDryRun).catch((error) => ({
    ...NOTHING,
    problem: messageOf(error),
  }));
  // A slow preview must not replace what came of a later choice.
  if (turn !== latest && isDryRun) return;
  clearFault(form);
  if (columns.length > 0) offerColumns(form, columns);
  find("#import-samples", HTMLElement).replaceChildren(...samples.map(sampleItem));
  find("#import-report", HTMLElement).textContent = report;
  if (problem) showFault(form, problem);
}

export function start() {
  on("change", "#import", HTMLFormElement, (form, { target }) => {
    // Another file has other columns.
    if (target instanceof HTMLInputElement && target.type === "file") offerColumns(form, []);
    run(form, true);
  });
  on("submit", "#import", HTMLFormElement, (form, event) => {
    event.preventDefault();
    whileBusy(form, () => run(form, event.submitter?.getAttribute("value") === "check"));
  });
}
