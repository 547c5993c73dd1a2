import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { threadId } from "node:worker_threads";
import { OffloadError } from "@offload-ts/core/plugin";
import type { Stage } from "./stages.ts";

/** Writes each stage to a file of its own, numbered in order, and then verifies it. */
export function dumpTo(folder: string): (stage: Stage) => void {
  let count = 0;
  return ({ kernel, pass, print, verify }) => {
    const name = kernel.replace(/\W+/g, "_").slice(0, 40);
    const file = `${process.pid}.${threadId}-${String(++count).padStart(4, "0")}-${name}-${pass}.ir`;
    try {
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, file), `${print()}\n`);
    } catch (cause) {
      throw new OffloadError(
        "ARGUMENT",
        `OFFLOAD_DUMP must name a folder that can be written: ${(cause as Error).message}`,
      );
    }
    verify();
  };
}
