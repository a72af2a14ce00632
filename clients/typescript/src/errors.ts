// What a call throws.

import type { ErrorCode } from "./types.ts";

export interface ErrorDetails extends ErrorOptions {
  status?: number;
  code?: ErrorCode;
  retryAfter?: number;
}

/** Any failure. The message says how to fix the call. */
export class LorekeepError extends Error {
  readonly status?: number;
  readonly code?: ErrorCode;
  /** The seconds that the server has asked the caller to wait. */
  readonly retryAfter?: number;

  constructor(message: string, details: ErrorDetails = {}) {
    super(message, details);
    this.name = new.target.name;
    this.status = details.status;
    this.code = details.code;
    this.retryAfter = details.retryAfter;
  }
}

/** No server was found, or none answered. A write may have been applied all the same. */
export class UnreachableError extends LorekeepError {}

/** An argument is missing or wrong. */
export class InvalidArgumentError extends LorekeepError {}

/** The token is missing, unknown, expired or revoked. */
export class UnauthorizedError extends LorekeepError {}

/** The token lacks the scope or the project, or cannot act for the user. */
export class ForbiddenError extends LorekeepError {}

/** There is no such thing, or the token does not cover it. */
export class NotFoundError extends LorekeepError {}

/** The call is at odds with what is stored, as with an outdated version. */
export class ConflictError extends LorekeepError {}

/** The call is past a size limit. */
export class TooLargeError extends LorekeepError {}

/** The token was still past its rate after the last retry. */
export class RateLimitedError extends LorekeepError {}

/** The server was still overloaded, or without its store, after the last retry. */
export class UnavailableError extends LorekeepError {}
