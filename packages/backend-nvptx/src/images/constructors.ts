import { copyIn, copyWithin } from "../memory/transfer.ts";
import type { Module } from "../module.ts";
import { Stream } from "../stream.ts";

const POINTER_BYTES = 8;

/**
 * Runs a module's constructors ("init") or destructors ("fini"), as LLVM lays them out. PTX has no sections, so each
 * function's address is in a variable whose name ends in its priority. The loader gathers them into a table, points two
 * more variables at its ends, and launches a kernel that walks it: forward for "init", and backward for "fini".
 */
export async function runStructors(module: Module, phase: "init" | "fini"): Promise<void> {
  const kernel = `nvptx$device$${phase}`;
  const prefix = `__${phase}_array`;
  const names = (module.contents?.variables ?? []).filter((name) => name.startsWith(`${prefix}_object_`));
  if (names.length === 0 || !module.contents?.entries.has(kernel)) return;
  names.sort((a, b) => priority(a) - priority(b));

  const { device } = module;
  const stream = new Stream(device);
  let table: number | undefined;
  try {
    table = device.alloc(names.length * POINTER_BYTES);
    for (const [position, name] of names.entries()) {
      copyWithin(stream, table + position * POINTER_BYTES, module.global(name).memory, POINTER_BYTES);
    }
    // LLVM's "fini" kernel does nothing unless the last entry lies above the start, so it would miss a lone one.
    const start = phase === "fini" && names.length === 1 ? table - 1 : table;
    await copyIn(stream, module.global(`${prefix}_start`), pointerBytes(start));
    await copyIn(stream, module.global(`${prefix}_end`), pointerBytes(table + names.length * POINTER_BYTES));
    while (device.quiet.gate !== undefined) await device.quiet.gate;
    stream.launch(kernel, module.function(kernel), [1, 1, 1], [1, 1, 1], 0, new Uint8Array(0));
    await stream.drain();
  } finally {
    if (table !== undefined) device.free(table);
    stream.destroy();
  }
}

function priority(name: string): number {
  return Number(name.slice(name.lastIndexOf("_") + 1));
}

function pointerBytes(address: number): Uint8Array {
  return new Uint8Array(BigUint64Array.of(BigInt(address)).buffer);
}
