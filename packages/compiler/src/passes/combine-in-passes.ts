/**
 * Makes a kernel that reduces a record into a team kernel of ordinary statements, so that no backend need know of combiners.
 * Core launches it once or twice. In the first pass each team combines the records of a contiguous share of the work items,
 * and stores the result; in the second, one team combines those. A lone team gives its total to ordinary reductions.
 */
import { PASS_PARAMS, PASS_SCALARS } from "@offload-ts/core/internal";
import type { Dim3 } from "@offload-ts/core/plugin";
import { Builder } from "../ir/builder.ts";
import { constant } from "../ir/fold.ts";
import { TYPES } from "../ir/scalar-types.ts";
import { teamSize, threadNumber } from "../ir/teams.ts";
import type { GlobalArray, Input, KernelIR, Value } from "../ir/types.ts";
import { arraysIn } from "../ir/walk.ts";
import { fromWords, wordsOf } from "../sites.ts";
import { RecordCode, type RecordVariables } from "./record-code.ts";
import { simplifyCopies } from "./simplify.ts";
import { TeamBuffer } from "./team-buffer.ts";

/** For a loop kernel. A team's records take at most 16 KiB of team memory, and usually half of that. */
function threadsFor(words: number): Dim3 {
  return [words <= 8 ? 256 : 64, 1, 1];
}

/** A binary tree through team memory, which keeps the threads' order. The first thread gets the team's total. */
function combineTeam(b: Builder, code: RecordCode, own: RecordVariables, thread: Value, size: number): void {
  if (size === 1) return;
  const buffers = own.map(({ type }) => new TeamBuffer(b, type, size, "lasting"));
  const publish = (): void => {
    for (const [at, value] of code.get(own).entries()) buffers[at]!.store(thread, value);
  };
  publish();
  b.barrier(true);
  b.for([0, Math.ceil(Math.log2(size))], (level) => {
    const distance = b.op("shl", 1, level);
    const partner = b.op("add", thread, distance);
    const leads = b.op("eq", b.op("and", thread, b.op("sub", b.op("add", distance, distance), 1)), 0);
    b.if(b.op("and", leads, b.op("lt", partner, size)), () => {
      const later = buffers.map((buffer) => buffer.load(partner));
      code.combine(own, later, true);
      publish();
    });
    b.barrier(true);
  });
}

/** The coordinates of the point of that number, by axis. `axes` lists those that the launch has, the fastest first. */
function coordinatesOf(b: Builder, number: Value, axes: readonly number[], extents: readonly Value[]): Value[] {
  const coordinates = extents.map((): Value => constant("u32", 0));
  let rest = number;
  for (const axis of axes.slice(0, -1)) {
    const slower = b.op("div", rest, extents[axis]!);
    coordinates[axis] = b.op("sub", rest, b.op("mul", slower, extents[axis]!));
    rest = slower;
  }
  return coordinates.with(axes.at(-1)!, rest);
}

/** The records that the first pass leaves, one for each team. */
function storedRecords(b: Builder, code: RecordCode, param: number) {
  const array: GlobalArray = {
    id: b.id(),
    name: "records",
    element: "u32",
    space: "global",
    param,
    group: param,
    readOnly: false,
  };
  const sizes = code.identity.map(({ type }) => Math.ceil(TYPES[type].bits / 32));
  const words = sizes.reduce((sum, size) => sum + size);
  const place = (record: Value, word: number): Value => b.op("add", b.op("mul", b.convert(record, "u32"), words), word);
  return {
    words,
    load(record: Value): Value[] {
      const loaded = Array.from({ length: words }, (_, word) => b.load(array, place(record, word)));
      return code.identity.map(({ type }, at) => fromWords(b, loaded.splice(0, sizes[at]), type));
    },
    store(record: Value, values: readonly Value[]): void {
      const parts = values.flatMap((value) => wordsOf(b, value));
      for (const [word, part] of parts.entries()) b.store(array, place(record, word), part);
    },
  };
}

export function combineInPasses(ir: KernelIR): KernelIR {
  const b = new Builder(ir.nextId);
  const code = RecordCode.of(b, ir.body);
  return code === undefined ? ir : teamKernelOf(b, ir, code);
}

function teamKernelOf(b: Builder, ir: KernelIR, code: RecordCode): KernelIR {
  const records = storedRecords(b, code, ir.params.length);
  const { threads = threadsFor(records.words), params, rank } = ir;
  const size = teamSize(threads);
  const type = code.itemType === "i32" ? "i32" : "i64";
  const scalar = (name: (typeof PASS_SCALARS)[number]): Value =>
    b.convert(b.input({ what: "scalar", param: params.length + 1 + PASS_SCALARS.indexOf(name) }, "u32"), type);
  const extents = [scalar("extent0"), scalar("extent1"), scalar("extent2")];
  const [stored, step, share] = [scalar("stored"), scalar("step"), scalar("share")];
  const [team, thread] = [b.input({ what: "team", axis: 0 }, "u32"), threadNumber(b, threads)];
  const [isFirstPass, isFirstThread] = [b.op("eq", stored, 0), b.op("eq", thread, 0)];
  const own = code.newVariables();

  /** The point of that number is a work item, or one of the user's teams. */
  function recordAt(point: Value): Value[] {
    const axes = [0, 1, 2].slice(0, rank);
    const coordinates = coordinatesOf(b, point, ir.threads ? axes : axes.reverse(), extents);
    const input = (read: Input): Value | undefined => {
      if (read.what === "extent") return extents[read.axis];
      return read.what === "index" || read.what === "team" ? coordinates[read.axis] : undefined;
    };
    const number = ir.threads ? b.op("add", b.op("mul", point, size), b.convert(thread, type)) : point;
    return code.item(number, input);
  }

  /** Each thread takes a run of neighbours, or, where the order is free, those a team apart so that accesses coalesce. */
  function combineRun(first: Value, length: Value, recordOf: (point: Value) => Value[]): void {
    const [lane, run] = [b.convert(thread, type), b.op("div", step, size)];
    const start = code.isOrdered ? b.op("min", b.op("mul", lane, run), length) : lane;
    const end = code.isOrdered ? b.op("add", start, b.op("min", run, b.op("sub", length, start))) : length;
    b.for([start, end, code.isOrdered ? 1 : size], (offset) =>
      code.combine(own, recordOf(b.op("add", first, offset)), code.isOptional),
    );
  }

  const points = extents.slice(0, rank).reduce((product, extent) => b.op("mul", product, extent));
  const start = b.op("mul", b.convert(team, type), share);
  const count = b.op("min", share, b.op("sub", b.select(isFirstPass, points, stored), start));
  code.set(own, code.identity);
  b.for([constant(type, 0), count, step], (offset) => {
    const [first, length] = [b.op("add", start, offset), b.op("min", step, b.op("sub", count, offset))];
    // The first thread goes on from the total of the earlier steps.
    code.set(
      own,
      code.get(own).map((value, at) => b.select(isFirstThread, value, code.identity[at]!)),
    );
    b.if(
      isFirstPass,
      () => (ir.threads ? code.combine(own, recordAt(first), code.isOptional) : combineRun(first, length, recordAt)),
      () => combineRun(first, length, records.load),
    );
    combineTeam(b, code, own, thread, size);
  });
  b.if(isFirstThread, () =>
    b.if(
      b.op("eq", b.input({ what: "extent", axis: 0 }, "u32"), 1),
      () => code.finish(own),
      () => records.store(team, code.get(own)),
    ),
  );

  return simplifyCopies({
    ...ir,
    params: [...params, ...PASS_PARAMS],
    threads,
    rank: 1,
    traversal: undefined,
    passes: { threads, words: records.words, ordered: code.isOrdered, reductions: code.reductions },
    body: b.list,
    arrays: arraysIn(b.list),
    nextId: b.nextId,
  });
}
