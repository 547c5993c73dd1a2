import { AMD_PROCESSORS } from "@offload-ts/formats";
import { GENERIC_TARGETS } from "./processors.ts";

/** A processor with its features. A feature is undefined where code takes either setting, or a device has neither. */
export interface TargetId {
  readonly processor: string;
  readonly sramecc: boolean | undefined;
  readonly xnack: boolean | undefined;
}

const FEATURES = ["sramecc", "xnack"] as const;

/** Reads "gfx90a:sramecc+:xnack-", alone or after a triple as in an ISA's name. Undefined for anything else. */
export function parseTargetId(text: string): TargetId | undefined {
  const [processor = "", ...features] = text.replace(/^amdgcn-amd-amdhsa--?/, "").split(":");
  if (!/^gfx[0-9a-f]+((-\d+)?-generic)?$/.test(processor)) return undefined;
  const target: { -readonly [K in keyof TargetId]: TargetId[K] } = { processor, sramecc: undefined, xnack: undefined };
  for (const feature of features) {
    const name = FEATURES.find((known) => feature === `${known}+` || feature === `${known}-`);
    if (!name || target[name] !== undefined) return undefined;
    target[name] = feature.endsWith("+");
  }
  return target;
}

export function formatTargetId(target: TargetId): string {
  const features = FEATURES.filter((name) => target[name] !== undefined);
  return target.processor + features.map((name) => `:${name}${target[name] ? "+" : "-"}`).join("");
}

/** From the `e_flags` of a code object of version 4 or later. Undefined for a processor that we do not know. */
export function targetOfFlags(flags: number): TargetId | undefined {
  const processor = AMD_PROCESSORS[flags & 0xff];
  // Each feature has two bits: unsupported, any, off, on.
  const setting = (bits: number): boolean | undefined => (bits & 2 ? (bits & 1) === 1 : undefined);
  return processor ? { processor, sramecc: setting(flags >> 10), xnack: setting(flags >> 8) } : undefined;
}

/** How well code fits a device: higher is more specific, undefined cannot run. */
export function targetFit(code: TargetId, device: TargetId): number | undefined {
  const exact = code.processor === device.processor;
  if (!exact && !GENERIC_TARGETS.get(code.processor)?.includes(device.processor)) return undefined;
  const fixed = FEATURES.filter((name) => code[name] !== undefined);
  if (fixed.some((name) => code[name] !== device[name])) return undefined;
  return (exact ? FEATURES.length + 1 : 0) + fixed.length;
}
