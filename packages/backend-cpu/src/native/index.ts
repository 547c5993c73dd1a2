import { availableParallelism, machine } from "node:os";
import { targetOf } from "@offload-ts/codegen/c";
import type { Host } from "@offload-ts/core/plugin";
import type { CpuDriver } from "../device.ts";
import { NativeDevice } from "./device.ts";
import { openPool } from "./pool.ts";
import { Toolchain } from "./toolchain.ts";

const ARCHITECTURES: readonly string[] = ["x64", "arm64"];

/** It builds the thread pool, or finds it in the cache, so that a compiler which does not work is a reason to skip. */
export async function findNative(host: Host): Promise<CpuDriver> {
  if (process.platform === "win32" || !ARCHITECTURES.includes(process.arch)) {
    throw new Error(
      `native code needs a Unix system on x64 or arm64, and this is ${process.platform} on ${process.arch}`,
    );
  }
  const toolchain = new Toolchain(host);
  const threads = availableParallelism();
  const pool = await openPool(toolchain, threads);
  const vectors = pool.isa === "generic" ? machine() : pool.isa.toUpperCase();
  return {
    facts: {
      architecture: "native",
      description: `${toolchain.processor.name}, ${threads} ${threads === 1 ? "thread" : "threads"}, ${vectors}`,
      subgroupWidth: targetOf(pool.isa).vectorBytes / 4,
      memory: { integrated: true, pageableAccess: true, unifiedAddress: true },
    },
    start: () => new NativeDevice(toolchain, pool),
  };
}
