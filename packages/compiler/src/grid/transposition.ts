/**
 * Transposition through team memory. Where a kernel stores along one axis and loads along another, a team first copies
 * its tile of each such load with its threads along the load's axis, so that both sides coalesce.
 */
import { elementBytes } from "@offload-ts/core/plugin";
import { Affine } from "../analysis/affine.ts";
import { slicer } from "../analysis/slices.ts";
import type { Builder } from "../ir/builder.ts";
import { Cloner } from "../ir/cloner.ts";
import type { Body, KernelIR, Value } from "../ir/types.ts";
import { contains, isLoop, rewrite, walk } from "../ir/walk.ts";
import type { Blocks } from "../schedule/types.ts";
import type { Cooperative, Item } from "./blocks.ts";
import { type Fetch, type Load, strideAlongAxis } from "./staged-operands.ts";
import { bufferFor, emitFetch } from "./staging.ts";

/** Undefined where no load would gain by it. `room` is in bytes. */
export function transpositionOf(b: Builder, ir: KernelIR, schedule: Blocks, room: number): Cooperative | undefined {
  const { body } = ir;
  const { axes, threads, items, depth } = schedule;
  if (depth === 0 || contains(body, isLoop)) return undefined;
  const [affine, sliceOf] = [new Affine(ir), slicer(body)];
  const canFault = contains(body, ({ kind }) => kind === "fault");
  const fetches: Fetch[] = [];
  let left = room;
  walk(body, (load) => {
    if (load.kind !== "load" || load.array.space !== "global" || !load.array.readOnly) return;
    const [slice, form] = [sliceOf(load.args), affine.of(load.args[0])];
    const [across, down] = axes.map((axis) => strideAlongAxis(affine, form, axis)) as [number, number];
    const bytes = threads[0] * items[0] * (threads[1] * items[1] + 1) * Math.max(4, elementBytes(load.array.element));
    if (!slice?.axes.has(axes[0]) || !(down < across) || bytes > left) return;
    left -= bytes;
    fetches.push({
      load: load as Load,
      slice: slice.statements,
      check: undefined,
      isCertain: !canFault && body.includes(load),
    });
  });
  return fetches.length > 0 ? { run: 1, emit: (item) => emitItem(b, body, schedule, fetches, item) } : undefined;
}

function emitItem(b: Builder, body: Body, schedule: Blocks, fetches: readonly Fetch[], item: Item): void {
  const { axes, threads, items } = schedule;
  const { tiles, origin, point, thread, isInside } = item;
  const [width, height, teamSize] = [threads[0] * items[0], threads[1] * items[1], threads[0] * threads[1]];
  // An odd pitch spreads a column over all the banks.
  const slotOf = (x: Value, y: Value): Value => b.op("add", b.op("mul", x, height + 1), y);
  const buffers = new Map(fetches.map(({ load }) => [load, bufferFor(b, load, width * (height + 1))]));

  const stores = Array.from({ length: items[0] * items[1] }, (_, turn) => {
    const x = b.op("add", b.op("div", thread, height), Math.floor((turn * teamSize) / height));
    const y = b.op("add", b.op("rem", thread, height), (turn * teamSize) % height);
    const source = origin.map((first, axis) => {
      const place = axis === axes[0] ? x : axis === axes[1] ? y : 0;
      return b.op("min", b.op("add", first, place), b.op("sub", tiles.extents[axis]!, 1));
    });
    return fetches.map((fetch) => {
      const value = emitFetch(b, fetch, new Cloner(b, { input: tiles.inputsAt(source) }));
      return () => b.store(buffers.get(fetch.load)!, slotOf(x, y), value);
    });
  });
  for (const store of stores.flat()) store();
  b.barrier();

  const own = rewrite(body, (statement) => {
    const buffer = buffers.get(statement as Load);
    return buffer
      ? b.collect(() => b.define(statement.results[0]!, b.load(buffer, slotOf(item.place(0), item.place(1)))))
      : [statement];
  });
  b.if(isInside, () => tiles.runItem(point, own));
}
