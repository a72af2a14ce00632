#!/usr/bin/env node
// Runs the binary from the package that npm has installed for this platform.

const { spawn } = require("node:child_process");

const name = `lorekeep-server-${process.platform}-${process.arch}`;
let binary;
try {
  binary = require.resolve(`${name}/lorekeep${process.platform === "win32" ? ".exe" : ""}`);
} catch {
  console.error(
    `lorekeep: ${name} is missing. Install with optional packages, or build from source.`,
  );
  process.exit(1);
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code) => process.exit(code ?? 1));
