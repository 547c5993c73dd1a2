import { type Host, OffloadError } from "@offload-ts/core/plugin";
import { platform as hostPlatform } from "#platform";
import type { CpuDriver } from "../device.ts";
import type { Platform } from "../platform/platform.ts";
import { WasmDevice } from "./device.ts";

/** Each worker is a whole JavaScript engine, with its megabytes and its time to start. */
const MAX_THREADS = 32;

/** A module that declares one function type, which takes a `v128`. */
const SIMD_PROBE = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 1, 5, 1, 0x60, 1, 0x7b, 0];

/** Throws where WebAssembly is switched off, is forbidden by the page, or lacks SIMD. */
export function findWasm(host: Host): CpuDriver {
  try {
    new WebAssembly.Module(Uint8Array.from(SIMD_PROBE));
  } catch (cause) {
    throw new OffloadError("NO_DEVICE", `WebAssembly with SIMD cannot be compiled here (${cause})`, { cause });
  }
  return driverOn(hostPlatform, host.threads);
}

export function driverOn(platform: Platform, wanted?: number): CpuDriver {
  const available = platform.threads;
  const threads = available === 0 ? 0 : Math.min(wanted ?? available, MAX_THREADS);
  const how = threads > 1 ? `${threads} threads` : "1 thread";
  return {
    facts: {
      architecture: "wasm",
      description: `WebAssembly SIMD, ${how}${threads === 0 ? " (the page is not cross-origin isolated)" : ""}`,
      imageFormats: ["ir", "wasm"],
      subgroupWidth: 4,
      memory: { integrated: true, pageableAccess: false, managed: threads > 0, pinned: false },
    },
    start: (host) => new WasmDevice(platform, threads, host),
  };
}
