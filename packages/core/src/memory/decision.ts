import type { Manifest } from "../abi/manifest.ts";

export const MEMORY_SETTINGS = ["auto", "copy", "direct"] as const;
export type MemorySetting = (typeof MEMORY_SETTINGS)[number];

export const REQUIREMENTS = ["unified_shared_memory", "unified_address", "f64"] as const;
export type Requirement = (typeof REQUIREMENTS)[number];

export interface MemoryDecision {
  readonly mode: "shared" | "managed" | "discrete";
  readonly reason: string;
}

/** How one device gets at arrays, from its own facts alone. */
export function decideMemory(facts: Manifest["memory"], setting: MemorySetting): MemoryDecision {
  if (setting === "copy") {
    return { mode: "discrete", reason: 'Memory is set to "copy", so every array is copied to the device and back.' };
  }
  if (facts.pageableAccess && facts.integrated) {
    return { mode: "shared", reason: "The device works in the host's own memory, so arrays are used in place." };
  }
  if (facts.pageableAccess && setting === "direct") {
    const reason = 'Memory is set to "direct" and the device can reach host memory, so arrays are used in place.';
    return { mode: "shared", reason };
  }
  const obstacle = facts.pageableAccess
    ? "The device reaches ordinary host memory only by page faults, which is slow"
    : "The device cannot reach ordinary host memory";
  if (facts.managed) {
    const reason = `${obstacle}, so ordinary arrays are copied; allocShared gives managed memory, which needs no copies.`;
    return { mode: "managed", reason };
  }
  return { mode: "discrete", reason: `${obstacle}, and it has no managed memory, so every array is copied.` };
}

/** Why a device does not meet a requirement; undefined if it does. */
export function unmetRequirement(
  requirement: Requirement,
  manifest: Manifest,
  { mode, reason }: MemoryDecision,
): string | undefined {
  const { memory, numberTypes } = manifest;
  switch (requirement) {
    case "f64":
      return numberTypes.includes("f64") ? undefined : "The device has no 64-bit reals.";
    case "unified_shared_memory":
      return mode === "discrete" ? reason : undefined;
    case "unified_address":
      return memory.unifiedAddress || memory.pageableAccess || memory.managed
        ? undefined
        : "The device's addresses are separate from the host's.";
  }
}
