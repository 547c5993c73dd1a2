import type { Image } from "@offload-ts/core/plugin";

/** Any cubin that runs beats any PTX, which the driver would have to compile. */
const CUBIN_BONUS = 1_000_000;

/** Tegra's chips, whose cubins run on no other of their family. */
const TEGRA = [72, 87];

/** How well an image suits a GPU of that capability (90 for sm_90): higher is better, undefined cannot run. */
export function imageFit({ format, target }: Image, capability: number): number | undefined {
  if (target === undefined) return 0;
  const [, digits, suffix] = /^sm_(\d+)([af]?)$/.exec(target) ?? [];
  if (digits === undefined) return undefined;

  const built = Number(digits);
  const sameFamily = Math.floor(built / 10) === Math.floor(capability / 10);
  if (built > capability) return undefined;
  const isExclusive = suffix === "a" || (format === "cubin" && TEGRA.includes(built));
  if (isExclusive && built !== capability) return undefined;
  if ((suffix === "f" || format === "cubin") && !sameFamily) return undefined;
  return (format === "cubin" ? CUBIN_BONUS : 0) + 3 * built + ["", "f", "a"].indexOf(suffix!);
}
