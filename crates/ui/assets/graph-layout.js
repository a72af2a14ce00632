// Places nodes so that linked ones are near each other and none overlap.

/**
 * @typedef {object} Node
 * @property {number} id
 * @property {string} name
 * @property {string} type
 * @property {string | null} project
 * @property {string[]} aliases
 * @property {Set<Node>} neighbours
 * @property {number} x
 * @property {number} y
 */

const ROUNDS = 220;
const LINK_LENGTH = 46;
const REPULSION = 130;
const GRAVITY = 0.045;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** @param {Node} node */
export function radius(node) {
  return Math.min(4 + 1.7 * Math.sqrt(node.neighbours.size), 18);
}

/**
 * Only the new nodes move, so that the picture that someone is reading stays as it is. Nothing is
 * random: the same graph always looks the same.
 * @param {Node[]} nodes
 * @param {Set<Node>} fresh
 */
export function arrange(nodes, fresh) {
  const bodies = [...fresh].map((node, index) => {
    const anchor = [...node.neighbours].find((other) => !fresh.has(other));
    const distance = 18 * Math.sqrt(index + 1);
    node.x = (anchor?.x ?? 0) + distance * Math.cos(index * GOLDEN_ANGLE);
    node.y = (anchor?.y ?? 0) + distance * Math.sin(index * GOLDEN_ANGLE);
    return { node, speedX: 0, speedY: 0 };
  });
  for (let round = 0; round < ROUNDS; round++) {
    const heat = 0.01 ** (round / ROUNDS);
    for (const body of bodies) {
      const { node } = body;
      // Screens are wider than they are high.
      let [x, y] = [-node.x * GRAVITY * 0.8, -node.y * GRAVITY * 1.2];
      for (const other of nodes) {
        const dx = node.x - other.x;
        const dy = node.y - other.y;
        const push = REPULSION / Math.max(dx * dx + dy * dy, 25);
        x += dx * push;
        y += dy * push;
      }
      for (const other of node.neighbours) {
        const [dx, dy] = [other.x - node.x, other.y - node.y];
        // Of two ends, the one with fewer links gives way, and hubs hold each other loosely.
        const [own, theirs] = [node.neighbours.size, other.neighbours.size];
        const stiffness = theirs / (own + theirs) / Math.min(own, theirs);
        const pull = stiffness * (1 - LINK_LENGTH / (Math.hypot(dx, dy) || 1));
        x += dx * pull;
        y += dy * pull;
      }
      body.speedX = (body.speedX + x * heat) * 0.6;
      body.speedY = (body.speedY + y * heat) * 0.6;
      node.x += body.speedX;
      node.y += body.speedY;
    }
  }
}
