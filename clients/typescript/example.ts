// Keeps a memory for each user. Run `lorekeep start`, and then `node example.ts`.

import { Lorekeep } from "lorekeep-client";

const memory = new Lorekeep();
await memory.forUser("ana").remember("Prefers a window seat", { kind: "preference" });
await memory.forUser("bob").remember("Prefers an aisle seat", { kind: "preference" });
const { hits } = await memory.forUser("ana").recall("which seat should I book");
for (const hit of hits) console.log(hit.excerpt);
