// Turns a form, or a button, into the arguments of an operation.

import { findAll } from "./dom.js";

/** @typedef {import("./api.js").Fields} Fields */
/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */

/**
 * From the attributes `data-PREFIX-NAME` of the element and of those around it.
 * @param {Element | null} element
 * @param {string} prefix
 * @returns {Fields}
 */
export function inAttributes(element, prefix) {
  if (!element) return {};
  const start = `data-${prefix}-`;
  const own = [...element.attributes]
    .filter(({ name }) => name.startsWith(start))
    .map(({ name, value }) => [name.slice(start.length).replaceAll("-", "_"), value]);
  return { ...inAttributes(element.parentElement, prefix), ...Object.fromEntries(own) };
}

/** @param {HTMLFormElement} form */
function controls(form) {
  return /** @type {Control[]} */ (findAll("[name]:enabled", HTMLElement, form));
}

/** @param {Control} control */
function isChanged(control) {
  if (control instanceof HTMLSelectElement) return !control.selectedOptions[0]?.defaultSelected;
  if (control instanceof HTMLInputElement && control.type === "checkbox") {
    return control.checked !== control.defaultChecked;
  }
  // A control changes line breaks by itself, and text that was left alone must stay as it is.
  const untouched = control.defaultValue.replace(/\r\n?/g, "\n");
  const isOneLine = control instanceof HTMLInputElement;
  return control.value !== (isOneLine ? untouched.replaceAll("\n", "") : untouched);
}

/** @param {HTMLFormElement} form */
export function hasChanges(form) {
  return controls(form).some(isChanged);
}

/**
 * A form with `data-changes` sends only what was edited, and names what was emptied in `clear`.
 * @param {HTMLFormElement} form
 */
export function inForm(form) {
  /** @type {Fields} */
  const args = {};
  /** @type {(name: string, ...items: string[]) => void} */
  const append = (name, ...items) => {
    args[name] = [.../** @type {string[]} */ (args[name] ?? []), ...items];
  };
  const onlyChanges = "changes" in form.dataset;
  for (const control of controls(form)) {
    if (onlyChanges && !isChanged(control)) continue;
    const { name, value, dataset } = control;
    const isBlank = value.trim() === "";
    if (control instanceof HTMLInputElement && control.type === "checkbox") {
      if ("optional" in dataset && !control.checked) continue;
      if (control.hasAttribute("value")) append(name, ...(control.checked ? [value] : []));
      else args[name] = control.checked;
    } else if (name.startsWith("details.")) {
      const detail = { [name.slice("details.".length)]: isBlank ? null : value };
      args.details = Object.assign(args.details ?? {}, detail);
    } else if (!isBlank || "sendBlank" in dataset) {
      args[name] = value;
    } else if (onlyChanges && dataset.ifEmptied) {
      args[name] = dataset.ifEmptied;
    } else if (onlyChanges && name === "at") {
      args.at = new Date().toISOString();
    } else if (onlyChanges) {
      append("clear", name);
    }
  }
  return args;
}
