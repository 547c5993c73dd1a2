/** Finds the loop whose operands a tile should stage in team memory: the loads that a whole row or column of it shares. */
import { elementBytes } from "@offload-ts/core/plugin";
import { Affine, atomsOf, constantOf, type Form } from "../analysis/affine.ts";
import { type Slice, slicer } from "../analysis/slices.ts";
import { GPU } from "../costs.ts";
import { isPure } from "../ir/effects.ts";
import { isWord, typeOfElement } from "../ir/scalar-types.ts";
import type { Body, Element, GlobalArray, KernelIR, Statement, StatementOf } from "../ir/types.ts";
import { contains, escapesFrom, isCheck, isLoop, rewrite, sizeOf } from "../ir/walk.ts";
import type { Blocks } from "../schedule/types.ts";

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
  readonly side: 0 | 1;
  /** The way in which its elements are neighbours in memory, and whether four of them are aligned for one access. */
  readonly along: "trips" | "items";
  readonly isWide: boolean;
}

export interface Staging {
  readonly body: Body;
  readonly schedule: Blocks;
  /** The loops around the staged one, and last that one. Their bounds are the same for a whole tile. */
  readonly path: readonly For[];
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

function isFault({ kind }: Statement): boolean {
  return kind === "fault";
}

export function planStaging(
  ir: KernelIR,
  schedule: Blocks,
  teamMemoryBytes: number,
  storesVectors: boolean,
): Staging | undefined {
  const { axes, threads, items, aligned } = schedule;
  const sliceOf = slicer(ir.body);
  const affine = new Affine(ir);
  const sidesOf = (slice: Slice): (0 | 1)[] => ([0, 1] as const).filter((side) => slice.axes.has(axes[side]));
  const isUniform = (loop: For): boolean => {
    const bounds = sliceOf(loop.args);
    return bounds !== undefined && sidesOf(bounds).length === 0 && escapesFrom(loop.body).size === 0;
  };
  const isMultiple = (form: Form, assumed?: (atom: number) => number): boolean =>
    form.offset % WIDE === 0 && affine.alignmentOf(form, assumed) >= WIDE;

  function contiguity({ args: [index] }: Load, side: 0 | 1, loop: For): Pick<Operand, "along" | "isWide"> {
    const form = affine.of(index);
    const [start, end, step] = loop.args.map((arg) => affine.of(arg));
    const isByTrips = affine.strideAlong(form, loop.results[0].id) < strideAlongAxis(affine, form, axes[side]);
    const atom = isByTrips ? loop.results[0].id : atomOfAxis(affine, form, axes[side]);
    const isWhole = isByTrips ? constantOf(step) === 1 && isMultiple(start!) && isMultiple(end!) : aligned[side];
    const isNext = atom !== undefined && constantOf(affine.along(form, atom)?.coefficient) === 1;
    const isWide = ir.aligned && isWhole && isNext && isMultiple(form, (each) => (each === atom ? WIDE : 1));
    return { along: isByTrips ? "trips" : "items", isWide };
  }

  /**
   * Undefined unless all the rest of a trip is safe for a thread that stands in for the last item of the range: its
   * indices and checks are that item's, though its variables are not.
   */
  function operandsOf(loop: For): Operand[] | undefined {
    const operands: Operand[] = [];
    // Range analysis may have shown a load safe by an earlier check, which a stand-in skips.
    const isSelfChecked = !contains(
      rewrite(ir.body, (each) => (each.kind === "for" && each.label === loop.label ? [] : [each])),
      isFault,
    );
    const visit = (list: Body, isTop: boolean, isFaithful: boolean): boolean => {
      let checks: Statement[] = [];
      return list.every((statement) => {
        if (isPure(statement) || "variable" in statement) return true;
        const slice = sliceOf(statement.args);
        if (statement.kind === "if" && !isCheck(statement)) {
          return [statement.yes, statement.no].every((arm) => visit(arm, false, isFaithful && slice !== undefined));
        }
        if (!slice) return false;
        if (statement.kind === "if") {
          checks.push(statement);
          return isFaithful && statement.yes.slice(0, -1).every(isPure);
        }
        if (statement.kind !== "load") return false;
        const { array } = statement;
        const [side, other] = sidesOf(slice);
        if (array.space !== "global" || !array.readOnly || side === undefined || other !== undefined) {
          return (
            isFaithful && isSelfChecked && (array.space === "constant" || (array.space === "global" && array.readOnly))
          );
        }
        // A check moves with the load that follows it. A load that only passed others may rest on them.
        const check = isTop ? checks.at(-1) : undefined;
        const whole =
          check?.kind === "if" ? sliceOf([...statement.args, ...check.args, ...outerOperands(check.yes)]) : undefined;
        const moves = whole !== undefined && sidesOf(whole).length === 1;
        if (moves) checks = checks.slice(0, -1);
        const isCertain = isTop && !contains(ir.body, isFault);
        const load = statement as Load;
        operands.push({
          load,
          side,
          slice: (moves ? whole : slice).statements,
          check: moves ? check : undefined,
          isCertain,
          ...contiguity(load, side, loop),
        });
        return true;
      });
    };
    return visit(loop.body, true, true) && operands.length > 0 ? operands : undefined;
  }

  function search(list: Body, outer: readonly For[]): Staging | undefined {
    for (const loop of list) {
      if (loop.kind !== "for" || !isUniform(loop)) continue;
      const path = [...outer, loop];
      const found = contains(loop.body, isLoop) ? search(loop.body, path) : stage(loop, path);
      if (found) return found;
    }
    return undefined;
  }

  function stage(loop: For, path: readonly For[]): Staging | undefined {
    const operands = isWord(loop.results[0].type) ? operandsOf(loop) : undefined;
    if (!operands) return undefined;
    const bytesOf = ({ load, side }: Operand): number =>
      (threads[side] * items[side] + PADDING) * elementBytes(typeOfElement(load.array.element) as Element);
    const bytesPerTrip = 2 * operands.reduce((sum, operand) => sum + bytesOf(operand), 0);
    const sizePerTrip = operands.length * items[0] * items[1] + sizeOf(loop.body);
    const most = Math.min(
      schedule.depth,
      teamMemoryBytes / bytesPerTrip,
      Math.max(1, GPU.staging.maxOperations / sizePerTrip),
    );
    if (most < 1) return undefined;
    const depth = 2 ** Math.floor(Math.log2(most));
    const moved = new Set(operands.flatMap(({ load, check }) => [load, check]));
    const needsStandIn = contains(loop.body, (each) => (each.kind === "load" || isCheck(each)) && !moved.has(each));
    return { body: ir.body, schedule, path, operands, depth, needsStandIn, storesVectors };
  }

  return schedule.depth > 0 ? search(ir.body, []) : undefined;
}

/** The values that a list takes from outside itself. */
function outerOperands(list: Body): Statement["args"] {
  const own = new Set(list.flatMap(({ results }) => results.map(({ id }) => id)));
  return list.flatMap(({ args }) => args.filter((arg) => arg.kind === "temp" && !own.has(arg.id)));
}
