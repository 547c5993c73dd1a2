/** Finds the loop whose operands a tile should stage in team memory: the loads that a whole row or column of it shares. */
import { elementBytes } from "@offload-ts/core/plugin";
import { Affine, atomsOf, constantOf, type Form } from "../analysis/affine.ts";
import { type Slice, slicer } from "../analysis/slices.ts";
import { countMentions, localTo, variablesSetIn } from "../analysis/variables.ts";
import { GPU } from "../costs.ts";
import { isPure } from "../ir/effects.ts";
import { isWord, typeOfElement } from "../ir/scalar-types.ts";
import type { Body, Element, GlobalArray, KernelIR, Statement, StatementOf } from "../ir/types.ts";
import { contains, escapesFrom, isCheck, isLoop, isThrow, sizeOf, walk } from "../ir/walk.ts";
import type { Blocks } from "../schedule/types.ts";
import type { Side } from "./blocks.ts";

type For = StatementOf<"for">;
export type Load = StatementOf<"load"> & { readonly array: GlobalArray };

/** A load that any thread can make for any item. */
export interface Fetch {
  readonly load: Load;
  /** What finds its index, and the check of that. */
  readonly slice: Body;
  readonly check: Statement | undefined;
  /** Every item makes the load in every trip, and no check stands before it. Otherwise it is speculated. */
  readonly isCertain: boolean;
}

/** One whose element depends on the trip, and on the item's place along one side of the tile. */
export interface Operand extends Fetch {
  readonly side: Side;
  /** The way in which its elements are neighbours in memory, and whether four of them are aligned for one access. */
  readonly along: "trips" | "items";
  readonly isWide: boolean;
}

/** A branch around the loops, whose condition any thread can work out for any item. */
export interface Guard {
  readonly branch: StatementOf<"if">;
  readonly arm: "yes" | "no";
  readonly slice: Body;
}

export interface Staging {
  readonly body: Body;
  readonly schedule: Blocks;
  /** The outermost first. */
  readonly guards: readonly Guard[];
  /** The loops around the staged one, and last that one. Their bounds are the same for a whole tile. */
  readonly loops: readonly For[];
  readonly operands: readonly Operand[];
  /** The trips in a stage. */
  readonly depth: number;
  /** The loop keeps loads or checks of its own, for which an item outside the range takes the last item's indices. */
  readonly needsStandIn: boolean;
  readonly storesVectors: boolean;
}

/** Between the rows of a stage, so that a column does not lie in one bank. It keeps rows aligned. */
export const PADDING = 4;
export const WIDE = 4;
/** Team memory in which a team finds out whether any of its items passes the guards. */
const VOTE_BYTES = 2048;

function atomOfAxis(affine: Affine, form: Form, axis: number): number | undefined {
  return atomsOf(form).find((atom) => {
    const definition = affine.definitionOf(atom);
    return definition?.kind === "input" && definition.input.what === "index" && definition.input.axis === axis;
  });
}

export function strideAlongAxis(affine: Affine, form: Form, axis: number): number {
  const atom = atomOfAxis(affine, form, axis);
  return atom === undefined ? Infinity : affine.strideAlong(form, atom);
}

function faultsIn(body: Body): number {
  let count = 0;
  walk(body, ({ kind }) => kind === "fault" && count++);
  return count;
}

export function planStaging(
  ir: KernelIR,
  schedule: Blocks,
  teamMemoryBytes: number,
  storesVectors: boolean,
): Staging | undefined {
  const { axes, threads, items, aligned } = schedule;
  const sliceOf = slicer(ir.body);
  const [affine, mentions, faults] = [new Affine(ir), countMentions(ir.body), faultsIn(ir.body)];
  const sidesOf = (slice: Slice): Side[] => ([0, 1] as const).filter((side) => slice.axes.has(axes[side]));
  const isUniform = (loop: For): boolean => {
    const bounds = sliceOf(loop.args);
    return bounds !== undefined && sidesOf(bounds).length === 0 && escapesFrom(loop.body).size === 0;
  };
  const isMultiple = (form: Form, assumed?: (atom: number) => number): boolean =>
    form.offset % WIDE === 0 && affine.alignmentOf(form, assumed) >= WIDE;

  function contiguity({ args: [index] }: Load, side: Side, loop: For): Pick<Operand, "along" | "isWide"> {
    const form = affine.of(index);
    const [start, end, step] = loop.args.map((arg) => affine.of(arg));
    const isByTrips = affine.strideAlong(form, loop.results[0].id) < strideAlongAxis(affine, form, axes[side]);
    const atom = isByTrips ? loop.results[0].id : atomOfAxis(affine, form, axes[side]);
    const isWhole = isByTrips ? constantOf(step) === 1 && isMultiple(start!) && isMultiple(end!) : aligned[side];
    const isNext = atom !== undefined && constantOf(affine.along(form, atom)?.coefficient) === 1;
    const isWide = ir.aligned && isWhole && isNext && isMultiple(form, (each) => (each === atom ? WIDE : 1));
    return { along: isByTrips ? "trips" : "items", isWide };
  }

  /** A check moves with the load that follows it, if it too is the same for a whole row or column. */
  function withCheck(load: Load, check: StatementOf<"if"> | undefined): Pick<Fetch, "slice" | "check"> {
    const both = check && sliceOf([...load.args, ...check.args, ...outerOperands(check.yes)]);
    return both && sidesOf(both).length === 1
      ? { slice: both.statements, check }
      : { slice: sliceOf(load.args)!.statements, check: undefined };
  }

  /**
   * Undefined unless all the rest of a trip is safe for a thread that stands in for the last item of the range. That has
   * the item's indices but not its variables, so it is `faithful` only on paths that indices alone decide.
   */
  function operandsOf(loop: For, isGuarded: boolean): Operand[] | undefined {
    const operands: Operand[] = [];
    // Range analysis may have shown a load safe by a check outside the loop, which a stand-in skips.
    const isSelfChecked = faultsIn(loop.body) === faults;
    function visit(list: Body, isFaithful: boolean): boolean {
      const isAlways = list === loop.body && !isGuarded;
      let lastCheck: StatementOf<"if"> | undefined;
      return list.every((statement) => {
        if (isPure(statement) || "variable" in statement) return true;
        const [slice, check] = [sliceOf(statement.args), isAlways ? lastCheck : undefined];
        lastCheck = undefined;
        if (statement.kind === "if") {
          if (!isCheck(statement))
            return [statement.yes, statement.no].every((arm) => visit(arm, isFaithful && !!slice));
          lastCheck = statement;
          return isFaithful && slice !== undefined && statement.yes.slice(0, -1).every(isPure);
        }
        if (statement.kind !== "load" || !slice) return false;
        const { array } = statement;
        if (array.space !== "constant" && !(array.space === "global" && array.readOnly)) return false;
        const [side, other] = sidesOf(slice);
        if (array.space === "constant" || side === undefined || other !== undefined) return isFaithful && isSelfChecked;
        const [load, isCertain] = [statement as Load, isAlways && faults === 0];
        operands.push({ load, side, isCertain, ...withCheck(load, check), ...contiguity(load, side, loop) });
        return true;
      });
    }
    // A stand-in skips a guard or a `throw` too, and must not fail a check that its item never reaches.
    return visit(loop.body, !isGuarded && !contains(ir.body, isThrow)) && operands.length > 0 ? operands : undefined;
  }

  /** The operations of a trip that each item of a block needs for itself. */
  function ownOperations({ body }: For): number {
    let count = 0;
    walk(body, ({ kind, args }) => (kind === "compute" || kind === "math") && !sliceOf(args) && count++);
    return count;
  }

  function stage(guards: readonly Guard[], loops: readonly For[]): Staging | undefined {
    const loop = loops.at(-1)!;
    const operands = isWord(loop.results[0].type) ? operandsOf(loop, guards.length > 0) : undefined;
    if (!operands) return undefined;
    const bytesOf = ({ load, side }: Operand): number =>
      (threads[side] * items[side] + PADDING) * elementBytes(typeOfElement(load.array.element) as Element);
    const bytesPerTrip = 2 * operands.reduce((sum, operand) => sum + bytesOf(operand), 0);
    const sizePerTrip = Math.max(operands.length, ownOperations(loop)) * items[0] * items[1] + sizeOf(loop.body);
    const most = Math.min(
      schedule.depth,
      (teamMemoryBytes - (guards.length > 0 ? VOTE_BYTES : 0)) / bytesPerTrip,
      Math.max(1, GPU.staging.maxOperations / sizePerTrip),
    );
    if (most < 1) return undefined;
    const depth = 2 ** Math.floor(Math.log2(most));
    const moved = new Set(operands.flatMap(({ load, check }) => [load, check]));
    const needsStandIn = contains(loop.body, (each) => (each.kind === "load" || isCheck(each)) && !moved.has(each));
    return { body: ir.body, schedule, guards, loops, operands, depth, needsStandIn, storesVectors };
  }

  function searchArm(guard: Guard, outer: readonly Guard[]): Staging | undefined {
    const list = guard.branch[guard.arm];
    const found = search(list, [...outer, guard], []);
    if (!found) return undefined;
    // An item that takes the other arm still sets the variables of this one, up to the end of the loop.
    const reached = list.slice(0, list.indexOf(found.guards[outer.length + 1]?.branch ?? found.loops[0]!) + 1);
    const unpredicated = reached.filter(({ kind }) => kind !== "if");
    return [...variablesSetIn(unpredicated).values()].every(localTo(list, mentions)) ? found : undefined;
  }

  function searchStatement(statement: Statement, guards: readonly Guard[], outer: readonly For[]): Staging | undefined {
    if (statement.kind === "for" && isUniform(statement)) {
      const loops = [...outer, statement];
      return contains(statement.body, isLoop) ? search(statement.body, guards, loops) : stage(guards, loops);
    }
    if (statement.kind !== "if" || outer.length > 0) return undefined;
    const slice = sliceOf(statement.args)?.statements;
    const along = (arm: Guard["arm"]): Staging | undefined =>
      slice && searchArm({ branch: statement, arm, slice }, guards);
    return along("yes") ?? along("no");
  }

  function search(list: Body, guards: readonly Guard[], outer: readonly For[]): Staging | undefined {
    return list.reduce<Staging | undefined>((found, each) => found ?? searchStatement(each, guards, outer), undefined);
  }

  return schedule.depth > 0 ? search(ir.body, [], []) : undefined;
}

/** The values that a list takes from outside itself. */
function outerOperands(list: Body): Statement["args"] {
  const own = new Set(list.flatMap(({ results }) => results.map(({ id }) => id)));
  return list.flatMap(({ args }) => args.filter((arg) => arg.kind === "temp" && !own.has(arg.id)));
}
