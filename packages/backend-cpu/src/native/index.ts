import { machine } from "node:os";
import { targetOf } from "@offload-ts/codegen/c";
import type { Host } from "@offload-ts/core/plugin";
import type { CpuDriver } from "../device.ts";
import { usableCores } from "../platform/cores.ts";
import { loadAddon } from "./addon.ts";
import { NativeDevice } from "./device.ts";
import { describeProcessor } from "./processor.ts";
import { Toolchain } from "./toolchain.ts";

const ARCHITECTURES: readonly string[] = ["x64", "arm64"];

/** It builds the addon, or finds it in the cache, so that a compiler which does not work is a reason to skip. */
export async function findNative(host: Host): Promise<CpuDriver> {
  if (process.platform === "win32" || !ARCHITECTURES.includes(process.arch)) {
    throw new Error(
      `native code needs a Unix system on x64 or arm64, and this is ${process.platform} on ${process.arch}`,
    );
  }
  const threads = host.threads ?? usableCores();
  const processor = await describeProcessor();
  const toolchain = await Toolchain.find({ ...host, threads }, processor);
  const addon = await loadAddon(toolchain);
  const vectors = addon.isa === "generic" ? machine() : addon.isa.toUpperCase();
  return {
    facts: {
      architecture: "native",
      description: `${processor.name}, ${threads} ${threads === 1 ? "thread" : "threads"}, ${vectors}`,
      subgroupWidth: targetOf(addon.isa).vectorBytes / 4,
      // Where a transfer could free an array under its kernel, kernels work on copies.
      memory: { integrated: true, pageableAccess: addon.retainsArrays, unifiedAddress: true },
    },
    start: () => new NativeDevice(toolchain, addon, threads),
  };
}
