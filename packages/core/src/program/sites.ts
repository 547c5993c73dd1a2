/** The text behind a fault or a log line, of which a device reports only a site's number and some 32-bit words. */
import type { Site, SitePart, WordType } from "../abi/program.ts";

const READERS: Record<WordType, (view: DataView, at: number) => unknown> = {
  bool: (view, at) => view.getUint32(at, true) !== 0,
  i32: (view, at) => view.getInt32(at, true),
  u32: (view, at) => view.getUint32(at, true),
  i64: (view, at) => view.getBigInt64(at, true),
  u64: (view, at) => view.getBigUint64(at, true),
  f32: (view, at) => view.getFloat32(at, true),
  f64: (view, at) => view.getFloat64(at, true),
};

/** `values` are those of the launch's facts. */
export function render(site: Site, words: ArrayLike<number>, values: readonly number[] = []): string {
  const view = new DataView(Uint32Array.from(words).buffer);
  let at = 0;
  const show = (part: SitePart): unknown => {
    if (typeof part === "string") return part;
    if ("lengthOf" in part) return values[part.lengthOf];
    const value = READERS[part.value](view, at);
    at += part.value.endsWith("64") ? 8 : 4;
    return value;
  };
  return site.parts.map(show).join("");
}
