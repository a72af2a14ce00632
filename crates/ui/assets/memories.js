// Acts on the memories that are ticked in a list.

import { call, callAll } from "./api.js";
import { find, findAll, on, whileBusy } from "./dom.js";
import { complain, confirmed, notify } from "./notices.js";
import { refresh } from "./regions.js";

const boxes = (state = "") => findAll(`[name=ids]${state}`, HTMLInputElement);

/** @param {unknown} count */
const counted = (count) => `${count} ${count === 1 ? "memory" : "memories"}`;

function showCount() {
  const [count, all] = [boxes(":checked").length, find("#select-all", HTMLInputElement)];
  find("#selected-count", HTMLElement).textContent = `${count} selected`;
  all.checked = count === boxes().length;
  all.indeterminate = count > 0 && !all.checked;
}

/**
 * Refuses unless each is at the version, and in or out of the trash, as its row shows.
 * @param {HTMLInputElement[]} ticked
 * @param {boolean} inTrash
 */
async function requireAsShown(ticked, inTrash) {
  const now = await listed(ticked.map((box) => box.value));
  const changed = ticked.filter(({ value, dataset }) => {
    const memory = now.find(({ id }) => id === value);
    return String(memory?.version) !== dataset.version || Boolean(memory?.deleted_at) !== inTrash;
  });
  if (changed.length === 0) return;
  await refresh("results");
  throw new Error(
    `${counted(changed.length)} changed since the page was loaded, so nothing was done. The list now shows what is there.`,
  );
}

/** @param {string} action */
async function apply(action) {
  const ticked = boxes(":checked");
  const ids = ticked.map((box) => box.value);
  if (action === "delete") {
    await requireAsShown(ticked, false);
    await call("delete_all", { ids, in_trash: false });
    notify(
      `Moved ${counted(ids.length)} to the trash.`,
      ids.map((id) => ["undelete", { id }]),
    );
  } else if (action === "restore") {
    const { failed, reason } = await callAll(ids.map((id) => ["undelete", { id }]));
    const restored = ids.filter((id) => !failed.some(([, args]) => args.id === id));
    notify(
      `Restored ${counted(restored.length)}. ${reason}`,
      restored.length > 0 ? [["delete_all", { ids: restored }]] : [],
    );
  } else if (action === "erase") {
    const question = `Erase ${counted(ids.length)}, with all versions? This cannot be undone.`;
    if (!(await confirmed(question, "Erase"))) return;
    await requireAsShown(ticked, true);
    const { changed } = await call("delete_all", { ids, in_trash: true, purge: true });
    notify(`Erased ${counted(changed)}.`);
  } else {
    const field = find("#bulk-tags", HTMLInputElement);
    if (field.value.trim() === "") return field.focus();
    const before = await versionsOf(ids);
    await call("tag_all", { ids, [action]: field.value });
    const changed = [...(await versionsOf(ids))].filter(([id, now]) => now !== before.get(id));
    notify(
      `Changed the tags of ${counted(changed.length)}.`,
      changed.map(([id, version]) => ["revise", { id, version, restore: version - 1 }]),
    );
  }
  await refresh("results");
}

/** @param {string[]} ids */
async function listed(ids) {
  const { memories } = await call("list_memories", { ids, limit: ids.length });
  return /** @type {{ id: string, version: number, deleted_at: string | null }[]} */ (memories);
}

/** @param {string[]} ids */
async function versionsOf(ids) {
  return new Map((await listed(ids)).map(({ id, version }) => [id, version]));
}

export function start() {
  on("change", "[name=ids]", HTMLElement, showCount);
  on("change", "#select-all", HTMLInputElement, ({ checked }) => {
    for (const box of boxes()) box.checked = checked && !box.closest(".weak");
    showCount();
  });
  on("submit", "#selection", HTMLFormElement, (form, event) => {
    event.preventDefault();
    if (boxes(":checked").length === 0) return;
    whileBusy(form, () => apply(event.submitter?.getAttribute("value") ?? "add").catch(complain));
  });
}
