// Draws the graph, and pans and zooms it.

import { radius } from "./graph-layout.js";

/** @typedef {import("./graph-layout.js").Node} Node */

const LABEL_CHARACTERS = 26;
const CHARACTER_WIDTH = 6.6;
const LABEL_HEIGHT = 16;
/** Among more nodes than this, a label from afar would not tell which leaf it is of. */
const MANY = 150;
const MARGIN = 44;
const KEY_STEP = 60;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function shape(tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  return element;
}

export class View {
  #svg;
  #world = shape("g");
  #labels = shape("g", { "aria-hidden": "true" });
  #camera = { x: 0, y: 0, scale: 1 };
  /** @type {Map<Node, SVGElement>} The best connected first. */
  #circles = new Map();
  /** @type {[SVGElement, Node, Node][]} */
  #lines = [];
  /** @type {Set<Node>} */
  #stressed = new Set();
  #frame = 0;

  /**
   * @param {SVGSVGElement} svg
   * @param {(node: Node | undefined, isTwice: boolean) => void} onClick
   */
  constructor(svg, onClick) {
    this.#svg = svg;
    svg.append(this.#world, this.#labels);
    this.#listen(onClick);
    new ResizeObserver(() => this.#paintSoon()).observe(svg);
  }

  /**
   * @param {Node[]} nodes
   * @param {(node: Node) => string} classOf
   */
  draw(nodes, classOf) {
    this.#lines = nodes.flatMap((a) =>
      [...a.neighbours]
        .filter((b) => a.id < b.id)
        .map(
          (b) =>
            /** @type {[SVGElement, Node, Node]} */ ([
              shape("line", { x1: a.x, y1: a.y, x2: b.x, y2: b.y }),
              a,
              b,
            ]),
        ),
    );
    this.#circles = new Map(
      nodes.map((node) => {
        const circle = shape("circle", { cx: node.x, cy: node.y, class: classOf(node) });
        circle.appendChild(shape("title")).textContent = node.name;
        return [node, circle];
      }),
    );
    this.#world.replaceChildren(...this.#lines.map(([line]) => line), ...this.#circles.values());
    this.#paintSoon();
  }

  /**
   * Fades all but these.
   * @param {Node[]} nodes
   * @param {Node} [selected]
   */
  stress(nodes, selected) {
    this.#stressed = new Set(nodes);
    this.#svg.classList.toggle("focused", nodes.length > 0);
    for (const [node, circle] of this.#circles) {
      circle.classList.toggle("near", this.#stressed.has(node));
      circle.classList.toggle("selected", node === selected);
    }
    for (const [line, a, b] of this.#lines)
      line.classList.toggle("near", a === selected || b === selected);
    this.#paintSoon();
  }

  /** @param {Node[]} nodes */
  fit(nodes) {
    if (nodes.length === 0) return;
    const [xs, ys] = [nodes.map(({ x }) => x), nodes.map(({ y }) => y)];
    const [left, right, top, bottom] = [
      Math.min(...xs),
      Math.max(...xs),
      Math.min(...ys),
      Math.max(...ys),
    ];
    const { width, height } = this.#svg.getBoundingClientRect();
    const scale = Math.min(
      (width - 2 * MARGIN) / (right - left),
      (height - 2.5 * MARGIN) / (bottom - top),
      1.8,
    );
    const [x, y] = [width - scale * (left + right), height - MARGIN / 2 - scale * (top + bottom)];
    this.#camera = { x: x / 2, y: y / 2, scale };
    this.#paintSoon();
  }

  /**
   * @param {number} factor
   * @param {{ clientX: number, clientY: number }} [around]
   */
  zoom(factor, around) {
    const { left, top, width, height } = this.#svg.getBoundingClientRect();
    const [x, y] = around ? [around.clientX - left, around.clientY - top] : [width / 2, height / 2];
    const camera = this.#camera;
    const scale = Math.min(Math.max(camera.scale * factor, 0.05), 8);
    const ratio = scale / camera.scale;
    this.#camera = { x: x - (x - camera.x) * ratio, y: y - (y - camera.y) * ratio, scale };
    this.#paintSoon();
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #pan(x, y) {
    this.#camera.x += x;
    this.#camera.y += y;
    this.#paintSoon();
  }

  /** @param {(node: Node | undefined, isTwice: boolean) => void} onClick */
  #listen(onClick) {
    const svg = this.#svg;
    /** @type {Map<number, PointerEvent>} */
    const pointers = new Map();
    let travelled = 0;
    svg.addEventListener("pointerdown", (event) => {
      if (pointers.size === 0) travelled = 0;
      pointers.set(event.pointerId, event);
    });
    addEventListener("pointermove", (event) => {
      const before = pointers.get(event.pointerId);
      if (!before) return;
      const other = [...pointers.values()].find((pointer) => pointer !== before);
      pointers.set(event.pointerId, event);
      travelled += apart(event, before);
      if (other) this.zoom(apart(event, other) / (apart(before, other) || 1), other);
      else this.#pan(event.clientX - before.clientX, event.clientY - before.clientY);
    });
    addEventListener("pointerup", (event) => pointers.delete(event.pointerId));
    addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
    svg.addEventListener("click", (event) => {
      if (travelled < 5) onClick(this.#nodeAt(event), event.detail > 1);
    });
    svg.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        this.zoom(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), event);
      },
      { passive: false },
    );
    svg.addEventListener("keydown", (event) => {
      const move = {
        ArrowLeft: () => this.#pan(KEY_STEP, 0),
        ArrowRight: () => this.#pan(-KEY_STEP, 0),
        ArrowUp: () => this.#pan(0, KEY_STEP),
        ArrowDown: () => this.#pan(0, -KEY_STEP),
        "+": () => this.zoom(1.25),
        "=": () => this.zoom(1.25),
        "-": () => this.zoom(0.8),
      }[event.key];
      if (!move || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      move();
    });
  }

  /**
   * The nearest within a finger's reach, since a far node is only a few pixels wide.
   * @param {MouseEvent} event
   */
  #nodeAt(event) {
    const { left, top } = this.#svg.getBoundingClientRect();
    /** @param {Node} node */
    const gap = (node) => {
      const { x, y, size } = this.#onScreen(node);
      return Math.hypot(event.clientX - left - x, event.clientY - top - y) - size;
    };
    return [...this.#circles.keys()]
      .filter((node) => gap(node) < 10)
      .sort((a, b) => gap(a) - gap(b))[0];
  }

  /** @param {Node} node */
  #onScreen(node) {
    const { x, y, scale } = this.#camera;
    return {
      x: x + node.x * scale,
      y: y + node.y * scale,
      size: radius(node) * scale ** 0.4,
    };
  }

  #paintSoon() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => {
      const { x, y, scale } = this.#camera;
      this.#world.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
      for (const [node, circle] of this.#circles)
        circle.setAttribute("r", `${this.#onScreen(node).size / scale}`);
      this.#label();
    });
  }

  /** Names the best connected nodes whose labels fit, so zooming in names more. */
  #label() {
    const { width, height } = this.#svg.getBoundingClientRect();
    /** @type {{ x: number, y: number, half: number, text: string }[]} */
    const placed = [];
    const isCrowded = this.#stressed.size === 0 && this.#camera.scale < 1;
    const [gapX, gapY] = isCrowded ? [24, 2.4 * LABEL_HEIGHT] : [4, LABEL_HEIGHT];
    for (const node of this.#stressed.size > 0 ? this.#stressed : this.#circles.keys()) {
      if (isCrowded && this.#circles.size > MANY && node.neighbours.size < 2) break;
      const letters = [...node.name];
      const text =
        letters.length > LABEL_CHARACTERS
          ? `${letters.slice(0, LABEL_CHARACTERS).join("")}…`
          : node.name;
      const { x, y: middle, size } = this.#onScreen(node);
      const [y, half] = [middle + size + 12, (text.length * CHARACTER_WIDTH) / 2];
      const isFree = placed.every(
        (other) =>
          Math.abs(other.y - y) >= gapY || Math.abs(other.x - x) >= other.half + half + gapX,
      );
      if (isFree && x > 0 && x < width && y > 0 && y < height) placed.push({ x, y, half, text });
    }
    this.#labels.replaceChildren(
      ...placed.map(({ x, y, text }) =>
        Object.assign(shape("text", { x, y }), { textContent: text }),
      ),
    );
  }
}

/**
 * @param {PointerEvent} a
 * @param {PointerEvent} b
 */
function apart(a, b) {
  return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
}
