// Turns a call into a request, and a refusal into an error.

import * as errors from "./errors.ts";
import type { ErrorCode } from "./types.ts";

export interface Route {
  method: string;
  path: string;
  hasBody?: boolean;
  isDownload?: boolean;
}

export interface Server {
  url: string;
  token: string;
  isLocal: boolean;
}

const BY_STATUS: Record<number, typeof errors.LorekeepError> = {
  400: errors.InvalidArgumentError,
  401: errors.UnauthorizedError,
  403: errors.ForbiddenError,
  404: errors.NotFoundError,
  409: errors.ConflictError,
  413: errors.TooLargeError,
  429: errors.RateLimitedError,
  503: errors.UnavailableError,
};

/** Returns the path with its query, and the body. */
export function encode(route: Route, args: object): [path: string, body?: string] {
  const given = new Map(Object.entries(args).filter(([, value]) => value != null));
  const path = route.path.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = String(given.get(name) ?? "");
    given.delete(name);
    // A URL with one of these would lead to another route.
    if (["", ".", ".."].includes(value)) throw new TypeError(`${name} cannot be "${value}".`);
    return encodeURIComponent(value);
  });
  if (route.hasBody) return [path, JSON.stringify(Object.fromEntries(given))];
  const query = new URLSearchParams([...given].map(([name, value]) => [name, text(value)]));
  return [query.size ? `${path}?${query}` : path];
}

function text(value: unknown): string {
  if (value instanceof Date) return value.toISOString();
  return typeof value === "string" ? value : JSON.stringify(value);
}

export async function errorOf(response: Response): Promise<errors.LorekeepError> {
  const { status, headers } = response;
  const body = (await response.json().catch(() => null)) as {
    error?: { code?: ErrorCode; message?: string };
  } | null;
  const message =
    body?.error?.message ?? `The server answered ${status}, and not as Lorekeep would.`;
  const details = {
    status,
    code: body?.error?.code,
    retryAfter: seconds(headers.get("retry-after") ?? ""),
  };
  return new (BY_STATUS[status] ?? errors.LorekeepError)(message, details);
}

function seconds(retryAfter: string): number | undefined {
  const asked = /^\d+$/.test(retryAfter)
    ? Number(retryAfter)
    : (Date.parse(retryAfter) - Date.now()) / 1000;
  return Number.isNaN(asked) ? undefined : asked;
}
