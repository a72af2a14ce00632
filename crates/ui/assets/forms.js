// Runs the operation that a form or a button names in `data-do`. Its other attributes are:
//
//   data-arg-NAME    an argument; also on any element around it
//   data-shown       the state that it acts on; it is refused if the page would now show another
//   data-confirm     a question to ask first
//   data-done        a notice, in which {NAME} stands for that field of the reply
//   data-undo        the operation that undoes it, with its arguments in data-undo-NAME
//   data-next        where to go then; otherwise the page, or the `data-region` around it, is renewed
//   data-reveal      the reply has a token to show; a value is the text round its {token}
//
// Every such form has autocomplete="off". Otherwise, after Back, a browser puts the values that it
// remembers into a page that has been rendered anew.

import { call, Refusal } from "./api.js";
import { find, findAll, on, whileBusy } from "./dom.js";
import { clearFault, showFault } from "./faults.js";
import { hasChanges, inAttributes, inForm } from "./fields.js";
import { complain, confirmed, messageOf, notify, notifyOnNextPage, reveal } from "./notices.js";
import { isAsShown, refresh } from "./regions.js";

/** @typedef {import("./api.js").Fields} Fields */

/**
 * @param {HTMLElement} source
 * @param {Fields} args
 */
async function act(source, args) {
  const { do: operation = "", confirm, done = "", undo, next } = source.dataset;
  if (confirm && !(await confirmed(confirm, source.textContent.trim()))) return;
  const isUnchanged =
    source instanceof HTMLFormElement && "changes" in source.dataset && !hasChanges(source);
  if (isUnchanged) {
    source.closest("dialog")?.close();
    return notify("Nothing was changed.");
  }
  if (!(await isAsShown(source))) await refuseAsChanged(source);
  const reply = await call(operation, args);
  /** @type {(text: string, spell: (value: string) => string) => string} */
  const fill = (text, spell) => text.replace(/\{(\w+)\}/g, (_, name) => spell(String(reply[name])));
  const notes = Array.isArray(reply.notes) ? reply.notes : [];
  const outcome = reply.status === "exists" ? "This was remembered already." : fill(done, String);
  const text = [outcome, ...notes].join(" ");
  /** @type {import("./api.js").Call[]} */
  const steps = undo ? [[undo, inAttributes(source, "undo")]] : [];
  if (next) {
    delete source.dataset.guarded;
    notifyOnNextPage(text, steps);
    location.assign(fill(next, encodeURIComponent));
    return;
  }
  source.closest("dialog")?.close();
  // The token comes first, since it would be lost if the page could not be fetched.
  if ("reveal" in source.dataset) reveal(fill(source.dataset.reveal || "{token}", String));
  else notify(text, steps);
  await refresh(source.closest("[data-region]")?.id).catch(complain);
}

/** @param {HTMLElement} source */
async function refuseAsChanged(source) {
  const lead = "This has changed since the page was loaded, so nothing was done.";
  if (source instanceof HTMLFormElement) {
    throw new Error(`${lead} Copy what you typed, and reload the page.`);
  }
  await refresh();
  throw new Error(`${lead} The page now shows it as it is.`);
}

/**
 * A failure is shown in the form, which keeps what was typed.
 * @param {HTMLFormElement} form
 * @param {() => Promise<unknown>} work
 */
function submit(form, work) {
  return whileBusy(form, async () => {
    clearFault(form);
    try {
      await work();
    } catch (error) {
      const current = await presentMemory(form, error);
      const [ifTrashed, ifStale] = findAll(
        "[data-if-trashed], [data-if-stale]",
        HTMLElement,
        form,
      ).reverse();
      if (ifTrashed && current?.deleted_at) {
        ifTrashed.hidden = false;
        find("button", HTMLElement, ifTrashed).focus();
      } else if (ifStale && current && String(current.version) !== form.dataset.argVersion) {
        warnOfVersion(ifStale, String(current.version));
      } else {
        showFault(form, messageOf(error));
      }
    }
  });
}

/**
 * Returns the memory that a refused edit was of, as it is now.
 * @param {HTMLFormElement} form
 * @param {unknown} error
 */
async function presentMemory(form, error) {
  const { argId: id, argVersion: version } = form.dataset;
  if (!(error instanceof Refusal && error.status >= 400 && version)) return null;
  const reply = await call("list_memories", { ids: [id] }).catch(() => null);
  return /** @type {Fields[] | undefined} */ (reply?.memories)?.[0] ?? null;
}

/**
 * Coming back from the trash makes a version, which is nobody's edit.
 * @param {HTMLFormElement} form
 */
async function undeleteAndSave(form) {
  const { argId: id, argVersion: shown } = form.dataset;
  const { version } = await call("undelete", { id });
  if (version === Number(shown) + 1) form.dataset.argVersion = String(version);
  find("[data-if-trashed]", HTMLElement, form).hidden = true;
  form.requestSubmit();
}

/**
 * Its button overwrites this version, and no later one.
 * @param {HTMLElement} warning
 * @param {string} version
 */
function warnOfVersion(warning, version) {
  const button = find("[data-overwrite]", HTMLElement, warning);
  if (!warning.hidden && button.dataset.overwrite !== version) {
    find("[data-when]", HTMLElement, warning).textContent =
      `again; it is now at version ${version}`;
  }
  button.dataset.overwrite = version;
  warning.hidden = false;
  button.focus();
}

function showFieldsOfKind() {
  for (const fields of findAll("[data-kinds]", HTMLFieldSetElement)) {
    const kind = find("[name=kind]", HTMLSelectElement).value;
    fields.disabled = !fields.dataset.kinds?.split(" ").includes(kind);
    fields.hidden = fields.disabled;
  }
}

export function start() {
  // By the second of two clicks, or a held key's repeat, the next item's button may be in this one's place.
  on(
    "keydown",
    "button[data-do]",
    HTMLElement,
    (_, event) => event.repeat && event.key === "Enter" && event.preventDefault(),
  );
  on("click", "button[data-do]", HTMLElement, (button, { detail }) => {
    if (detail <= 1)
      whileBusy(button, () => act(button, inAttributes(button, "arg")).catch(complain));
  });
  on("submit", "form[data-do]", HTMLFormElement, (form, event) => {
    event.preventDefault();
    submit(form, () => act(form, { ...inAttributes(form, "arg"), ...inForm(form) }));
  });
  on("click", "[data-overwrite]", HTMLButtonElement, ({ form, dataset }, { detail }) => {
    // The second of two clicks could pass a warning that came after the first.
    if (!form || detail > 1) return;
    form.dataset.argVersion = dataset.overwrite;
    form.requestSubmit();
  });
  on("click", "[data-undelete]", HTMLButtonElement, (button) => {
    const { form } = button;
    if (form) whileBusy(button, () => undeleteAndSave(form).catch(complain));
  });
  on("change", "#editor [name=kind]", HTMLElement, showFieldsOfKind);
  showFieldsOfKind();
  addEventListener("beforeunload", (event) => {
    if (findAll("[data-guarded]", HTMLFormElement).some(hasChanges)) event.preventDefault();
  });
}
