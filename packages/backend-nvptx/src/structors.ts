import { OffloadError } from "@offload-ts/core/plugin";
import type { Address } from "./driver/api.ts";
import type { Module } from "./module.ts";

const POINTER_BYTES = 8;

/**
 * Runs a module's constructors ("init") or destructors ("fini"), as LLVM lays them out. PTX has no sections, so each
 * function's address is in a variable whose name ends in its priority. The loader gathers them into a table, points two
 * more variables at its ends, and launches a kernel that walks it: forward for "init", and backward for "fini".
 */
export async function runStructors(module: Module, phase: "init" | "fini"): Promise<void> {
  const { device, contents } = module;
  const kernel = `nvptx$device$${phase}`;
  const prefix = `__${phase}_array`;
  const names = contents.variables.filter((name) => name.startsWith(`${prefix}_object_`));
  if (names.length === 0 || !contents.entries.has(kernel) || device.context.lost) return;
  names.sort((a, b) => priority(a) - priority(b));
  const addressOf = (name: string): Address => {
    const span = module.variable(name);
    if (span === undefined) throw new OffloadError("IMAGE", `The image has ${kernel}, but no variable "${name}".`);
    return span.memory;
  };

  const table = device.alloc(names.length * POINTER_BYTES);
  const stream = device.createStream();
  try {
    for (const [at, name] of names.entries()) stream.copy(table + at * POINTER_BYTES, addressOf(name), POINTER_BYTES);
    // LLVM's "fini" kernel does nothing unless the last entry lies above the start, so it would miss a lone one.
    const start = phase === "fini" && names.length === 1 ? table - 1 : table;
    stream.write(addressOf(`${prefix}_start`), pointerBytes(start));
    stream.write(addressOf(`${prefix}_end`), pointerBytes(table + names.length * POINTER_BYTES));
    while (device.gate !== undefined) await device.gate;
    stream.launch(module.kernel(kernel, kernel), [1, 1, 1], [1, 1, 1], 0, new Uint8Array(0));
    await stream.drain();
  } finally {
    device.free(table);
    stream.destroy();
  }
}

function priority(name: string): number {
  return Number(name.slice(name.lastIndexOf("_") + 1));
}

function pointerBytes(address: number): Uint8Array {
  return new Uint8Array(BigUint64Array.of(BigInt(address)).buffer);
}
