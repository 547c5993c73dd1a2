import type { Polled } from "@offload-ts/compiler/grid";
import type { LocalArray, Reduction, Type } from "@offload-ts/compiler/ir";
import type { Dim3 } from "@offload-ts/core/plugin";
import type { Memory } from "./memory.ts";
import { emitOperation } from "./operators.ts";
import { BITS, TYPE, type Writer } from "./writer.ts";

export const WARP_SIZE = 32;

/** What the threads of a team do together. */
export interface Team {
  readonly writer: Writer;
  readonly memory: Memory;
  readonly capability: number;
  readonly threads: Dim3;
  /** The barriers that a thread may have left before. */
  readonly checkpoints: Polled["checkpoints"];
  /** Eight bytes for each warp, if the kernel reduces. */
  readonly scratch: LocalArray;
}

export function teamSize([x, y, z]: Dim3): number {
  return x * y * z;
}

/**
 * A thread that faults or stops exits, and barriers do not wait for it. But its team must not go on without what it
 * was to write, so where that can happen the threads count themselves, and all leave if one is missing.
 */
export function emitBarrier({ writer, threads }: Team, counts: boolean): void {
  if (!counts) {
    writer.emit("bar.sync 0");
    return;
  }
  const arrived = writer.define("u32", "bar.red.popc.u32", 0, writer.define("bool", "mov.pred", 1));
  writer.emit(`@${writer.define("bool", "setp.ne.u32", arrived, teamSize(threads))} exit`);
}

/** Combines one value from every thread, as a fixed tree, and stores the team's partial result. */
export function emitTeamReduction(team: Team, reduction: Reduction, position: number, value: string): void {
  const { writer, memory, scratch } = team;
  const { type } = reduction;
  const size = teamSize(team.threads);
  const warps = Math.ceil(size / WARP_SIZE);
  const thread = linear(writer, "%tid", "%ntid");
  const lane = writer.define("u32", "and.b32", thread, WARP_SIZE - 1);
  const warp = writer.define("u32", "shr.u32", thread, Math.log2(WARP_SIZE));
  const done = writer.newLabel();

  emitBarrier(team, team.checkpoints === "all");
  let total = reduceWarp(team, reduction, value, lanesIn(writer, warp, size), lane, Math.min(size, WARP_SIZE));
  if (warps > 1) {
    const leads = writer.define("bool", "setp.eq.u32", lane, 0);
    writer.emit(`@${leads} st.shared.${TYPE[type]} ${memory.element(scratch, warp)}, ${total}`);
    emitBarrier(team, team.checkpoints === "all");
    writer.emit(`@${writer.define("bool", "setp.ge.u32", thread, warps)} bra ${done}`);
    const ofWarp = writer.define(type, `ld.shared.${TYPE[type]}`, memory.element(scratch, thread));
    total = reduceWarp(team, reduction, ofWarp, writer.define("u32", "mov.u32", warps), lane, warps);
  }

  writer.emit(`@${writer.define("bool", "setp.ne.u32", thread, 0)} bra ${done}`);
  const [x, y, z] = ["x", "y", "z"].map((axis) => writer.define("u32", "mov.u32", `%nctaid.${axis}`));
  const teams = writer.define("u32", "mul.lo.u32", writer.define("u32", "mul.lo.u32", x!, y!), z!);
  const list = writer.define("i64", "mad.wide.u32", teams, 8 * position, writer.pointer({ what: "partials" }));
  const bytes = BITS[type] === "b64" ? 8 : 4;
  const address = writer.define("i64", "mad.wide.u32", linear(writer, "%ctaid", "%nctaid"), bytes, list);
  writer.emit(`st.global.${TYPE[type]} [${address}], ${total}`);
  writer.place(done);
}

/** A position in three dimensions as one number, with x the fastest. */
function linear(writer: Writer, position: string, extent: string): string {
  const read = (special: string): string => writer.define("u32", "mov.u32", special);
  const row = writer.define("u32", "mad.lo.u32", read(`${position}.z`), read(`${extent}.y`), read(`${position}.y`));
  return writer.define("u32", "mad.lo.u32", row, read(`${extent}.x`), read(`${position}.x`));
}

/** The last warp of a team may be short. */
function lanesIn(writer: Writer, warp: string, size: number): string {
  if (size % WARP_SIZE === 0) return writer.define("u32", "mov.u32", WARP_SIZE);
  return writer.define("u32", "min.u32", writer.define("u32", "mad.lo.s32", warp, -WARP_SIZE, size), WARP_SIZE);
}

/** Leaves in lane 0 the total of the first `lanes` lanes, which are the only ones running. `most` bounds their number. */
function reduceWarp(
  team: Team,
  { op, type }: Reduction,
  value: string,
  lanes: string,
  lane: string,
  most: number,
): string {
  const { writer } = team;
  const mask = writer.define("u32", "shr.u32", "0xFFFFFFFF", writer.define("u32", "sub.u32", WARP_SIZE, lanes));
  let total = value;
  for (let distance = 1; distance < most; distance *= 2) {
    const partner = writer.define("u32", "add.u32", lane, distance);
    const exists = writer.define("bool", "setp.lt.u32", partner, lanes);
    const other = shuffle(writer, type, total, writer.define("u32", "selp.u32", partner, lane, exists), mask);
    const result = writer.scratch(type);
    emitOperation(writer, team.capability, { op, result, resultType: type, operands: [total, other], type });
    total = writer.define(type, `selp.${TYPE[type]}`, result, total, exists);
  }
  return total;
}

function shuffle(writer: Writer, type: Type, value: string, source: string, mask: string): string {
  const fetch = (word: string, as: Type): string =>
    writer.define(as, "shfl.sync.idx.b32", word, source, WARP_SIZE - 1, mask);
  if (BITS[type] === "b32") return fetch(value, type);
  const [low, high] = [writer.scratch("u32"), writer.scratch("u32")];
  writer.emit(`mov.b64 {${low}, ${high}}, ${value}`);
  return writer.define(type, "mov.b64", `{${fetch(low, "u32")}, ${fetch(high, "u32")}}`);
}
