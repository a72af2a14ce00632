/** @typedef {Record<string, unknown>} Fields */
/** @typedef {[operation: string, args: Fields]} Call */

export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} address
 * @param {RequestInit} options
 */
export async function request(address, options) {
  const reply = await fetch(address, options).catch(() => {
    throw new Refusal("The server cannot be reached. Check that it runs, and try again.", 0);
  });
  if (reply.status === 401) {
    throw new Refusal("You are signed out. Sign in again in another tab, and try again.", 401);
  }
  return reply;
}

/** @param {Response} reply */
export async function refusalIn(reply) {
  const body = await reply.json().catch(() => null);
  const message = body?.error?.message ?? `The server answered with status ${reply.status}.`;
  return new Refusal(message, reply.status);
}

/**
 * @param {string} address
 * @param {BodyInit} body
 * @returns {Promise<Fields>}
 */
export async function post(address, body) {
  const reply = await request(address, { method: "POST", headers: { "lorekeep-ui": "1" }, body });
  if (!reply.ok) throw await refusalIn(reply);
  return reply.json();
}

/**
 * Runs an operation of the REST API.
 * @param {string} operation
 * @param {Fields} args
 */
export function call(operation, args) {
  return post(`/ui/do/${operation}`, JSON.stringify(args));
}

/**
 * Goes on after a failure. Returns the calls that failed, and the first reason.
 * @param {Call[]} calls
 */
export async function callAll(calls) {
  /** @type {Call[]} */
  const failed = [];
  let reason = "";
  for (const one of calls) {
    await call(...one).catch((error) => {
      failed.push(one);
      reason ||= error.message;
    });
  }
  return { failed, reason };
}
