/** A processor with its features. A feature is undefined where code takes either setting, or a device has neither. */
export interface TargetId {
  readonly processor: string;
  readonly sramecc: boolean | undefined;
  readonly xnack: boolean | undefined;
}

const FEATURES = ["sramecc", "xnack"] as const;

/** The processors that run code built for each generic target. */
const GENERIC_TARGETS: ReadonlyMap<string, readonly string[]> = new Map([
  ["gfx9-generic", ["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"]],
  ["gfx9-4-generic", ["gfx942", "gfx950"]],
  ["gfx10-1-generic", ["gfx1010", "gfx1011", "gfx1012", "gfx1013"]],
  ["gfx10-3-generic", ["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"]],
  ["gfx11-generic", ["gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153"]],
  ["gfx11-7-generic", ["gfx1170", "gfx1171"]],
  ["gfx12-generic", ["gfx1200", "gfx1201"]],
  ["gfx12-5-generic", ["gfx1250", "gfx1251"]],
]);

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

/** The major version of a processor that is not generic: 9 for gfx90a, and 12 for gfx1201. */
export function generationOf({ processor }: TargetId): number {
  return Number(processor.slice("gfx".length, -2));
}

/** How well code fits a device: higher is more specific, undefined cannot run. */
export function targetFit(code: TargetId, device: TargetId): number | undefined {
  const exact = code.processor === device.processor;
  if (!exact && !GENERIC_TARGETS.get(code.processor)?.includes(device.processor)) return undefined;
  const fixed = FEATURES.filter((name) => code[name] !== undefined);
  if (fixed.some((name) => code[name] !== device[name])) return undefined;
  return (exact ? FEATURES.length + 1 : 0) + fixed.length;
}
