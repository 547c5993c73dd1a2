/** Copies and fills as kernels. */
import { type GraphNode, type Launch, MAX_EXTENT, OffloadError, type Span } from "@offload-ts/core/plugin";
import { arrayOf, type Builtin, builtin, launchOf } from "./cache.ts";

type Transfer<Memory> = Exclude<GraphNode<Memory>, { kind: "launch" }>;

/** `mostBytes` is the longest array that the device's kernels take. */
export function transferLaunch<Memory>(node: Transfer<Memory>, mostBytes: number): [Builtin, Launch<Memory>] {
  const spans: Span<Memory>[] = node.kind === "copy" ? [node.to, node.from] : [node.to];
  const { bytes } = node.to;
  if (bytes > Math.min(mostBytes, MAX_EXTENT)) {
    throw new OffloadError("UNSUPPORTED", `a ${node.kind} of ${bytes} bytes is too long for one kernel`);
  }
  const unit = bytes % 4 === 0 && spans.every(({ offset }) => offset % 4 === 0) ? 4 : 1;
  const aligned = unit === 4 && spans.every(({ offset }) => offset % 16 === 0);
  const type = unit === 4 ? "u32" : "u8";
  const to = { name: "to", array: true, type, access: "readwrite" } as const;
  const scalar = (name: string) => ({ name, array: false, type: "u32" }) as const;
  const signature = () =>
    node.kind === "copy" ? [to, { ...to, name: "from", access: "read" } as const] : [to, scalar("even"), scalar("odd")];
  const make = node.kind === "copy" ? "copyIr" : "fillIr";
  const kernel = builtin(`${node.kind} ${aligned ? "aligned " : ""}${type}`, signature, undefined, async (outline) =>
    (await import("./kernels.ts"))[make](outline, type, aligned),
  );
  const arrays = spans.map((span) => arrayOf(span, unit));
  const scalars = node.kind === "fill" ? firstTwo(node.pattern, unit) : [];
  return [kernel, launchOf(kernel, bytes / unit, [...arrays, ...scalars])];
}

/** A pattern repeats within two units: one of four or eight bytes is only ever stored in words. */
function firstTwo(pattern: Uint8Array, unit: 1 | 4): number[] {
  const repeated = Uint8Array.from({ length: 8 }, (_, at) => pattern[at % pattern.length]!);
  return [...(unit === 4 ? new Uint32Array(repeated.buffer) : repeated.subarray(0, 2))];
}
