export { Lorekeep, type LorekeepOptions } from "./client.ts";
export * from "./errors.ts";
export type * from "./types.ts";
