import type { Device } from "@offload-ts/core";

/** Names what a device lacks; undefined when it has it. */
export type Need = (device: Device) => string | undefined;

/** The first of `needs` that the device lacks. */
export function missingFrom(device: Device, needs: readonly Need[]): string | undefined {
  return needs.map((need) => need(device)).find((missing) => missing !== undefined);
}

function need(what: string, has: (device: Device) => boolean): Need {
  return (device) => (has(device) ? undefined : what);
}

export const compiler = need("a device that compiles kernels", ({ manifest }) => manifest.imageFormats.includes("ir"));

export const f64 = need("f64", ({ manifest }) => manifest.numberTypes.includes("f64"));

/** WGSL may assume that no NaN or infinity arises, may flush subnormals, and has wider bounds on its functions. */
export function hasIeeeReals({ manifest }: Device): boolean {
  return !manifest.imageFormats.includes("wgsl");
}

export const ieee = need("IEEE 754 special values and rounding", hasIeeeReals);

export const wideAtomics = need("64-bit atomics", ({ manifest }) => !manifest.imageFormats.includes("wgsl"));

export const hardwareSpeed = need("hardware speed, which a simulator lacks", ({ manifest }) => !manifest.simulated);

export function team(x: number, y = 1, z = 1): Need {
  return need(`teams of ${x} x ${y} x ${z} threads`, ({ manifest: { limits } }) => {
    return x * y * z <= limits.threadsPerTeam && [x, y, z].every((size, axis) => size <= limits.teamSize[axis]);
  });
}

export function teamMemory(bytes: number): Need {
  return need(`${bytes} bytes of team memory`, ({ manifest }) => bytes <= manifest.limits.teamMemoryBytes);
}

export function arrayBytes(bytes: number): Need {
  return need(`arrays of ${bytes} bytes`, ({ manifest }) => bytes <= manifest.limits.arrayBytes);
}

export function memory(...modes: Device["memory"]["mode"][]): Need {
  return need(`${modes.join(" or ")} memory`, (device) => modes.includes(device.memory.mode));
}

/** The device works on copies of ordinary arrays. */
export const copies = memory("managed", "discrete");

export function image(format: string): Need {
  return need(`${format} images`, ({ manifest }) => manifest.imageFormats.includes(format));
}
