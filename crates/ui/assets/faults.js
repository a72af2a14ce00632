// Shows why a form was refused, beside the field that the refusal names and by that field's label.

import { findAll, make } from "./dom.js";

/** @param {HTMLFormElement} form */
export function clearFault(form) {
  form.querySelector("[role=alert]")?.remove();
  form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
}

/**
 * The server starts such a message with the argument's name.
 * @param {HTMLFormElement} form
 * @param {string} message
 */
export function showFault(form, message) {
  const [name = ""] = message.match(/^[a-z_.]*[a-z]/) ?? [];
  const control = findAll("label > [name]:enabled:not([type=checkbox])", HTMLElement, form).find(
    (one) => [name, `details.${name}`].includes(one.getAttribute("name") ?? ""),
  );
  const label = control?.parentElement;
  const words = label?.firstChild?.textContent?.trim();
  const alert = make("p", "banner bad", words ? words + message.slice(name.length) : message);
  alert.role = "alert";
  if (control && label) {
    label.after(alert);
    label.closest("details")?.setAttribute("open", "");
    control.ariaInvalid = "true";
    control.focus();
  } else {
    form.lastElementChild?.before(alert);
  }
  alert.scrollIntoView({ block: "nearest" });
}
