// A schema of its own in the PostgreSQL database that scripts/test provides.

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";

const { TEST_DATABASE_URL: DATABASE = "", TEST_POSTGRES_BIN: PROGRAMS = "" } = process.env;

export const HAS_POSTGRES = DATABASE !== "";

const run = (sql: string) =>
  execFileSync(join(PROGRAMS, "psql"), ["-qc", sql, DATABASE], { stdio: "pipe" });

export function createSchema() {
  const name = `lorekeep_test_${randomUUID().replaceAll("-", "")}`;
  run(`CREATE SCHEMA ${name}`);
  return {
    url: `${DATABASE}${DATABASE.includes("?") ? "&" : "?"}options=-csearch_path%3D${name}`,
    drop: () => run(`DROP SCHEMA ${name} CASCADE`),
  };
}
