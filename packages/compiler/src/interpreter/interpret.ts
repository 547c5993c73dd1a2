import { arrayOfValues, isBigIntType } from "@offload-ts/core/internal";
import { ARRAY_CLASSES, type Dim3, type Partials, type Report, type TypedArray } from "@offload-ts/core/plugin";
import { evaluator, type Scalar } from "../ir/operators.ts";
import type { ArrayRef, KernelIR, Reduction } from "../ir/types.ts";
import { blockSums } from "../passes/block-sums.ts";
import { flatten, type Step, type Thread } from "./steps.ts";

export interface Interpretation {
  /** Work items along `i`, `j` and `k`, or teams along x, y and z. */
  readonly range: Dim3;
  /** In the order of the parameters. An array that the kernel never touches needs only a `length`. */
  readonly args: readonly (number | bigint | TypedArray)[];
  readonly report: Pick<Report, "fault" | "log" | "partials">;
  /** Rounds `mulAdd` once, as most targets do, instead of twice. It is much slower. */
  readonly fused?: boolean;
}

/** Combines values as a balanced tree: `levels[n]` holds the result for a run of 2^n of them, or nothing. */
class PairwiseTotal {
  private readonly levels: (Scalar | undefined)[] = [];
  private readonly reduction: Reduction;
  private readonly combine: (a: Scalar, b: Scalar, unused: Scalar) => Scalar;

  constructor(reduction: Reduction) {
    this.reduction = reduction;
    this.combine = evaluator(reduction.op, reduction.type, reduction.type);
  }

  add(value: Scalar): void {
    let [level, carried] = [0, value];
    for (; this.levels[level] !== undefined; level++) {
      carried = this.combine(this.levels[level]!, carried, 0);
      this.levels[level] = undefined;
    }
    this.levels[level] = carried;
  }

  partials(): Partials {
    const { type } = this.reduction;
    const values = this.levels.filter((value) => value !== undefined);
    return type === "i64" ? new BigInt64Array(values as bigint[]) : new ARRAY_CLASSES[type](values as number[]);
  }
}

function storage(array: ArrayRef, args: Interpretation["args"]): TypedArray {
  if (array.space === "constant") return arrayOfValues(array.element, array.data);
  const arrayClass = ARRAY_CLASSES[array.element === "u64" ? "i64" : array.element];
  if (array.space !== "global") {
    // Unspecified contents are made conspicuous.
    return new arrayClass(array.length).fill((isBigIntType(array.element) ? BigInt(0x55) : 0x55) as never);
  }
  const given = args[array.param] as TypedArray;
  return new arrayClass(given.buffer as ArrayBuffer, given.byteOffset, given.length);
}

/** Runs a thread until it ends, halts, faults or meets the others. */
function advance(thread: Thread, steps: readonly Step[]): "end" | "barrier" | "fault" | "halt" {
  while (thread.step < steps.length) {
    const outcome = steps[thread.step++]!(thread);
    if (typeof outcome === "number") thread.step = outcome;
    else if (outcome) return outcome;
  }
  return "end";
}

/** Runs the threads in turn from barrier to barrier. False after a fault. */
function runTeam(threads: readonly Thread[], steps: readonly Step[]): boolean {
  for (const thread of threads) {
    thread.step = 0;
    thread.hasHalted = false;
  }
  for (;;) {
    /** The step at which the threads so far wait, or -1 if they have ended. */
    let meeting: number | undefined;
    for (const thread of threads) {
      const outcome = thread.hasHalted ? "halt" : advance(thread, steps);
      if (outcome === "fault") return false;
      thread.hasHalted = outcome === "halt";
      if (thread.hasHalted) continue;
      const own = outcome === "end" ? -1 : thread.step;
      meeting ??= own;
      if (own !== meeting) throw new Error("The IR has a barrier that only some of a team reached");
    }
    if ((meeting ?? -1) === -1) return true;
  }
}

function* points([a, b, c]: Dim3): Generator<[number, number, number]> {
  for (let i = 0; i < a; i++) for (let j = 0; j < b; j++) for (let k = 0; k < c; k++) yield [i, j, k];
}

/** The reference interpreter: runs one launch on this thread, in place, and stops at the first fault. */
export function interpret(ir: KernelIR, { range, args, report, fused = false }: Interpretation): void {
  const totals = ir.reductions.map((reduction) => new PairwiseTotal(reduction));
  const contribute = (reduction: number, value: Scalar): void => totals[reduction]!.add(value);
  const { steps, registers } = flatten(blockSums(ir), { range, args, report, fused, contribute });

  const common: TypedArray[] = [];
  for (const array of ir.arrays) common[array.id] = storage(array, args);
  const shape = ir.threads ?? [1, 1, 1];
  const peers: Thread[] = [];
  const threads = Array.from(points(shape), (index): Thread => {
    const arrays = common.slice();
    for (const array of ir.arrays) if (array.space === "private") arrays[array.id] = storage(array, args);
    const number = index[0] + shape[0] * (index[1] + shape[1] * index[2]);
    peers[number] = {
      registers: registers.slice(),
      arrays,
      index,
      team: [0, 0, 0],
      peers,
      number,
      step: 0,
      hasHalted: false,
    };
    return peers[number];
  });

  for (const point of points(range)) {
    if (ir.threads) for (const thread of threads) thread.team = point;
    else [threads[0]!.index[0], threads[0]!.index[1], threads[0]!.index[2]] = point;
    if (!runTeam(threads, steps)) return;
  }
  if (totals.length > 0) report.partials(totals.map((total) => total.partials()));
}
