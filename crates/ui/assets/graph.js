// The graph page: loads entities, finds them, selects one and expands it.

import { call } from "./api.js";
import { find, make, on } from "./dom.js";
import { arrange } from "./graph-layout.js";
import { View } from "./graph-view.js";
import { complain, notify } from "./notices.js";
import { refresh } from "./regions.js";

/** @typedef {import("./graph-layout.js").Node} Node */
/**
 * @typedef {object} Explored
 * @property {{ id: number, name: string, type: string, project: string | null, aliases: string[] }[]} entities
 * @property {{ from_id: number, to_id: number }[]} edges
 * @property {number} omitted_entities
 */

const AT_FIRST = 500;
const IN_AN_EXPANSION = 200;
const MAX_LIMIT = 1000;
const LISTED = 20;
const HUES = 7;

/** @type {Map<number, Node>} */
const byId = new Map();
/** @type {Node[]} The best connected first. */
let nodes = [];
/** @type {string[]} Those that have a colour. */
const types = [];
let isPartial = false;

const field = find("#search", HTMLInputElement);
const view = new View(find("#drawing", SVGSVGElement), (node, isTwice) => {
  (node && isTwice ? expand(node.name, node) : select(node?.name ?? "", node)).catch(complain);
});

/** @param {{ type: string }} node */
const hueOf = ({ type }) => `hue-${types.indexOf(type)}`;

/** @param {Node} node */
const withNeighbours = (node) => [node, ...node.neighbours];

/**
 * Returns how many entities were new, and how many were left out.
 * @param {import("./api.js").Fields} args
 */
async function load(args) {
  const project = find("#graph", HTMLElement).dataset.project || "*";
  const reply = /** @type {Explored} */ (await call("explore", { project, depth: 1, ...args }));
  isPartial ||= reply.omitted_entities > 0;
  // Number 0 is a name that memories only mention.
  const unknown = reply.entities.filter(({ id }) => id !== 0 && !byId.has(id));
  const fresh = unknown.map(({ id, name, type, project, aliases }) => ({
    id,
    name,
    type,
    project,
    aliases,
    neighbours: new Set(),
    x: 0,
    y: 0,
  }));
  for (const node of fresh) byId.set(node.id, node);
  for (const edge of reply.edges) {
    const [from, to] = [byId.get(edge.from_id), byId.get(edge.to_id)];
    if (!from || !to || from === to) continue;
    from.neighbours.add(to);
    to.neighbours.add(from);
  }
  nodes = [...byId.values()].sort((a, b) => b.neighbours.size - a.neighbours.size);
  arrange(nodes, new Set(fresh));
  describe();
  view.draw(nodes, hueOf);
  return { added: fresh.length, omitted: reply.omitted_entities };
}

function describe() {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { type } of nodes) counts.set(type, (counts.get(type) ?? 0) + 1);
  const commonest = [...counts].sort((a, b) => b[1] - a[1]).map(([type]) => type);
  types.push(...commonest.filter((type) => !types.includes(type)).slice(0, HUES - types.length));
  const legend = types.map((type) => make("span", `kind ${hueOf({ type })}`, type));
  find("#graph-types", HTMLElement).replaceChildren(...legend);
  const count = `${nodes.length} ${nodes.length === 1 ? "entity" : "entities"}`;
  find("#graph-count", HTMLElement).textContent =
    count + (isPartial ? "; search or expand for more" : "");
  find("#graph-empty", HTMLElement).hidden = nodes.length > 0;
}

/** @param {string} text */
function matching(text) {
  const has = (/** @type {string} */ name) =>
    name.toLowerCase().includes(text.trim().toLowerCase());
  return nodes.filter(({ name, aliases }) => has(name) || aliases.some(has));
}

/**
 * Adds the alias by which it was found, and its project if it has a namesake.
 * @param {Node} node
 */
function labelOf(node) {
  const typed = field.value.trim().toLowerCase();
  const has = (/** @type {string} */ name) => name.toLowerCase().includes(typed);
  const alias = has(node.name) ? undefined : node.aliases.find(has);
  const isNamesake = (/** @type {Node} */ other) =>
    other !== node && other.name.toLowerCase() === node.name.toLowerCase();
  const project = nodes.some(isNamesake) ? ` in ${node.project ?? "global"}` : "";
  return node.name + (alias ? ` (${alias})` : "") + project;
}

/** @param {Node[]} listed */
function list(listed) {
  const items = listed.slice(0, LISTED).map((node) => {
    const [item, button] = [
      make("li", "", ""),
      make("button", `quiet kind ${hueOf(node)}`, labelOf(node)),
    ];
    Object.assign(button.dataset, { select: node.name, id: node.id, row: "" });
    item.append(button);
    return item;
  });
  find("#graph-matches", HTMLElement).replaceChildren(...items);
}

/**
 * With no name, nothing is selected.
 * @param {string} name
 * @param {Node} [known]
 * @param {number} [id]
 */
async function select(name, known, id = known?.id) {
  const address = new URL(location.href);
  for (const old of ["entity", "id", "limit"]) address.searchParams.delete(old);
  if (name) address.searchParams.set("entity", name);
  if (id) address.searchParams.set("id", String(id));
  history.replaceState(null, "", address);
  field.value = "";
  list(name ? [] : nodes);
  if (known || !name) view.stress(known ? withNeighbours(known) : [], known);
  await refresh("entity");
}

/**
 * Brings the entity of the panel into view, loading it if need be.
 * @param {string} name
 * @param {Node} [known]
 */
async function goTo(name, known) {
  const id = Number(document.querySelector("[data-entity]")?.getAttribute("data-entity"));
  if (id && !byId.has(id)) await load({ entity: name, limit: IN_AN_EXPANSION });
  const node = known ?? byId.get(id);
  view.stress(node ? withNeighbours(node) : [], node);
  if (node) view.fit(withNeighbours(node));
}

/**
 * @param {string} name
 * @param {number} [id]
 */
async function choose(name, id) {
  const known = byId.get(id ?? 0);
  await select(name, known, id);
  await goTo(name, known);
  /** @type {HTMLElement | null} */ (document.querySelector("#entity h2"))?.focus({
    preventScroll: true,
  });
}

/**
 * Each call brings in the next of its neighbours.
 * @param {string} name
 * @param {Node} [known]
 */
async function expand(name, known) {
  const limit = Math.min((known?.neighbours.size ?? 0) + IN_AN_EXPANSION, MAX_LIMIT);
  const { added, omitted } = await load({
    entity: name,
    limit,
    ...(known?.project && { project: known.project }),
  });
  await goTo(name, known);
  const rest = omitted > 0 ? `${omitted} more are not shown.` : "All its neighbours are shown.";
  notify(added > 0 ? `Added ${added}. ${rest}` : rest);
}

export async function start() {
  field.addEventListener("input", () => {
    const found = matching(field.value);
    list(found);
    view.stress(field.value.trim() ? found : []);
  });
  on("submit", "#graph-search", HTMLElement, (_, event) => {
    event.preventDefault();
    const [typed, found] = [field.value.trim(), matching(field.value)];
    const isTyped = (/** @type {string} */ name) => name.toLowerCase() === typed.toLowerCase();
    const exact = found.find(({ name, aliases }) => isTyped(name) || aliases.some(isTyped));
    // An entity that is not loaded may have exactly this name.
    const best = typed ? (exact ?? (isPartial ? undefined : found[0])) : undefined;
    choose(best?.name ?? typed, best?.id).catch(complain);
  });
  on("click", "[data-select]", HTMLElement, ({ dataset }, event) => {
    event.preventDefault();
    choose(dataset.select ?? "", Number(dataset.id)).catch(complain);
  });
  on("click", "[data-expand]", HTMLElement, ({ dataset }) =>
    expand(dataset.expand ?? "", byId.get(Number(dataset.id))).catch(complain),
  );
  on("click", "[data-zoom]", HTMLElement, ({ dataset }) =>
    dataset.zoom === "fit" ? view.fit(nodes) : view.zoom(Number(dataset.zoom)),
  );
  try {
    await load({ limit: AT_FIRST });
    view.fit(nodes);
    const name = new URLSearchParams(location.search).get("entity");
    if (name) await goTo(name);
    else list(nodes);
  } catch (error) {
    find("#graph-count", HTMLElement).textContent = "The graph could not be loaded.";
    complain(error);
  }
  find(".stage", HTMLElement).ariaBusy = null;
}
