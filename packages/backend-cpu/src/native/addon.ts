/** The Node-API addon in `c/`, which is compiled on first use like a kernel. */
import type { Isa } from "@offload-ts/codegen/c";
import { addonSource } from "./addon-source.ts";
import type { Toolchain } from "./toolchain.ts";

/** `Request`, `Report`, `Outcome` and `LOG_WORDS` of `c/pool.h`. */
export const REQUEST_FIELDS = 10;
export const REPORT_FIELDS = 6;
export const Outcome = { running: 0, complete: 1, faulted: 2, cancelled: 3, outOfMemory: 4 } as const;
export const LOG_WORDS = 2 ** 16;

/** Addresses and handles are numbers. Text comes from {@link cStrings}. Nothing checks its arguments. */
export interface Addon {
  readonly isa: Isa;
  /** Whether `launch` can keep the memory of a buffer that is detached. */
  readonly retainsArrays: boolean;
  /** How many workers run at once, in the whole process. */
  setLimit(workers: number): void;
  addressOf(array: ArrayBufferView): number;
  /**
   * Gives the outcome `complete` or `outOfMemory`, or else a pending job. That keeps the memory of `arrays` and the event
   * loop alive, and calls `listener` when there may be something to collect.
   */
  launch(request: Float64Array, arrays: readonly ArrayBufferView[], listener: () => void): number;
  /** As `launch`, for `pool_submit_chain`. */
  launchChain(
    chain: Float64Array,
    arrays: readonly ArrayBufferView[],
    listener: () => void,
    cursor: Float64Array,
  ): number;
  cancel(job: number): void;
  /** Unless the report's outcome is `running`, the job is gone. */
  collect(job: number, report: Uint32Array): void;
  dlopen(path: Uint8Array): number;
  dlsym(library: number, name: Uint8Array): number;
  dlclose(library: number): void;
  /** As `spawn_program` in `c/spawn.h`. */
  spawn(args: Uint8Array, environment: Uint8Array, sockets: Int32Array): void;
}

export function cStrings(...texts: string[]): Uint8Array {
  return Buffer.from(texts.map((text) => `${text}\0`).join(""));
}

/** See `c/backing-store.c`. */
const TRANSFER_REALLOCATES = /^(11\.[4-9]|12)\./.test(process.versions.v8);
const FLAGS = ["-D_GNU_SOURCE", `-DTRANSFER_REALLOCATES=${+TRANSFER_REALLOCATES}`, "-fvisibility=hidden", "-pthread"];
const SYSTEM_FLAGS: Partial<Record<NodeJS.Platform, string[]>> = {
  linux: ["-ldl"],
  // Node-API's functions are in the executable.
  darwin: ["-undefined", "dynamic_lookup"],
};

/** By toolchain. Runtimes share an addon, and so its threads. */
const loaded = new Map<string, Addon>();

export async function loadAddon(toolchain: Toolchain): Promise<Addon> {
  const open = (path: string): Addon => {
    if (!loaded.has(toolchain.identity)) {
      const module = { exports: {} };
      process.dlopen(module, path);
      loaded.set(toolchain.identity, module.exports as Addon);
    }
    return loaded.get(toolchain.identity)!;
  };
  const flags = [...FLAGS, ...(SYSTEM_FLAGS[process.platform] ?? [])];
  return loaded.get(toolchain.identity) ?? toolchain.build(addonSource(), flags, open);
}
