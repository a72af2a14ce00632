// The client, which tries each call until it is answered.

import { setTimeout as sleep } from "node:timers/promises";
import { LorekeepError, UnreachableError } from "./errors.ts";
import { Operations } from "./operations.ts";
import { encode, errorOf, type Route, type Server } from "./request.ts";
import { findServer } from "./server.ts";

export interface LorekeepOptions {
  /** With none, the client uses the server that the `lorekeep` command would. */
  url?: string;
  token?: string;
  /** The IANA name of the zone that dates are in. */
  timezone?: string;
  /** Seconds for each try. Default: 120. */
  timeout?: number;
  /** Default: 5. */
  retries?: number;
}

const RETRIED_STATUSES = [408, 429, 502, 503, 504];
const FIRST_PAUSE_SECONDS = 0.25;
/** If the server asks for a longer pause, the error is thrown at once. */
const MAX_PAUSE_SECONDS = 60;

export class Lorekeep extends Operations {
  readonly #options: LorekeepOptions;
  readonly #headers = new Headers({
    "content-type": "application/json",
    "user-agent": "lorekeep-client-typescript",
  });

  constructor(options: LorekeepOptions = {}) {
    super();
    this.#options = options;
    if (options.timezone)
      this.#headers.set("lorekeep-timezone", encodeURIComponent(options.timezone));
  }

  /** Returns a client whose saves are private to this user. */
  forUser(
    user: string,
    { timezone = this.#options.timezone }: { timezone?: string } = {},
  ): Lorekeep {
    // Otherwise, all whose id is missing would share the memory of a user named "undefined".
    if (typeof user !== "string") throw new TypeError("The user must be a string.");
    const other = new Lorekeep({ ...this.#options, timezone });
    other.#headers.set("lorekeep-for-user", encodeURIComponent(user));
    return other;
  }

  protected async call<T>(route: Route, args: object): Promise<T> {
    const [path, body] = encode(route, args);
    const headers = new Headers(this.#headers);
    if (route.method !== "GET") headers.set("idempotency-key", crypto.randomUUID());
    for (let failures = 0, hasLostDaemon = false; ; failures++) {
      const server = await findServer(this.#options, hasLostDaemon);
      headers.set("authorization", `Bearer ${server.token}`);
      const outcome = await this.#send(server, route, path, { headers, body });
      if (!(outcome instanceof LorekeepError)) return outcome as T;
      const { status, retryAfter = 0 } = outcome;
      // A restarted daemon has a new token, but one that is refused twice is simply wrong.
      hasLostDaemon = server.isLocal && (!status || (status === 401 && !hasLostDaemon));
      const isPassing = hasLostDaemon || !status || RETRIED_STATUSES.includes(status);
      if (!isPassing || failures >= (this.#options.retries ?? 5) || retryAfter > MAX_PAUSE_SECONDS)
        throw outcome;
      const backoff = (FIRST_PAUSE_SECONDS * 2 ** failures * (1 + Math.random())) / 2;
      await sleep(1000 * Math.max(retryAfter, Math.min(backoff, MAX_PAUSE_SECONDS)));
    }
  }

  protected async *pages<T>(route: Route, args: object, field: string): AsyncGenerator<T> {
    for (let next = args; ; ) {
      const page = await this.call<Record<string, unknown>>(route, next);
      yield* page[field] as T[];
      if (!page.next_cursor) return;
      next = { ...args, cursor: page.next_cursor };
    }
  }

  /** Returns the reply, or the error. */
  async #send(server: Server, route: Route, path: string, request: RequestInit): Promise<unknown> {
    try {
      const response = await fetch(`${server.url}/api/v1${path}`, {
        ...request,
        method: route.method,
        redirect: "manual",
        signal: AbortSignal.timeout(Math.ceil(1000 * (this.#options.timeout ?? 120))),
      });
      if (!response.ok) return await errorOf(response);
      return route.isDownload
        ? new Uint8Array(await response.arrayBuffer())
        : await response.json();
    } catch (cause) {
      return new UnreachableError(`Cannot reach the server at ${server.url}: ${cause}.`, { cause });
    }
  }
}
