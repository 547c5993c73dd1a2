/** The launches of a scan: one where tiles can look back, and otherwise reduce-then-scan. */
import type { DeviceArray, ElementType } from "@offload-ts/core";
import { elementBytes, type Sequence } from "@offload-ts/core/internal";
import type { AnyArray } from "../arguments.ts";
import { memoised } from "../memoised.ts";
import { type Strategy, strategyFor } from "../strategy.ts";
import { chunkKernel, chunkTotalsKernel } from "./chunks.ts";
import { statusLength } from "./look-back.ts";
import { accumulatorFor, type Custom, isReal, monoidOf, type Operator } from "./monoid.ts";
import type { Pass, PassKernel } from "./pass.ts";
import { tileKernel } from "./tiles.ts";

interface Operand {
  readonly array: AnyArray;
  readonly type: ElementType;
}

function kernelOf(op: Operator | Custom, type: ElementType, pass: Pass, strategy: Strategy): PassKernel {
  const monoid = monoidOf(op, type);
  // The program's own function keeps its checks.
  const unchecked = typeof op === "string";
  if (strategy.kind === "tiles") return tileKernel(monoid, pass, strategy, unchecked);
  return (pass.role === "reduce" ? chunkTotalsKernel : chunkKernel)(monoid, pass, strategy, unchecked);
}

const builtInKernels = /* @__PURE__ */ memoised(kernelOf);
const customKernels = new WeakMap<Custom["combine"], Map<string, PassKernel>>();

function kernelFor(op: Operator | Custom, ...rest: [ElementType, Pass, Strategy]): PassKernel {
  if (typeof op === "string") return builtInKernels(op, ...rest);
  const kernels = customKernels.get(op.combine) ?? new Map<string, PassKernel>();
  customKernels.set(op.combine, kernels);
  const key = JSON.stringify([String(op.identity), Object.is(op.identity, -0), rest]);
  if (!kernels.has(key)) kernels.set(key, kernelOf(op, ...rest));
  return kernels.get(key)!;
}

/** The arrays are of one length, above 0, and either coincide or lie apart. */
export function queueScan(
  sequence: Sequence,
  out: Operand,
  input: Operand,
  op: Operator | Custom,
  exclusive: boolean,
): void {
  const strategy = strategyFor(sequence.manifest);
  const accumulator = accumulatorFor(out.type, input.type);
  const type = isReal(out.type) ? accumulator : out.type;
  const partLength = strategy.kind === "chunks" ? strategy.length : strategy.threads * strategy.rounds * strategy.run;

  function lookBackStatus(parts: number): DeviceArray | undefined {
    // A tile that failed a check would publish nothing, and a node has room for 32 bits.
    if (strategy.kind === "chunks" || !strategy.forwardProgress) return undefined;
    if (typeof op !== "string" || elementBytes(accumulator) > 4) return undefined;
    const length = statusLength(parts, strategy.threads);
    if (length === undefined) return undefined;
    const status = sequence.scratch("u64", length);
    void sequence.queue.fill(status, 0n);
    return status;
  }

  function scanLevel(to: Operand, from: Operand, exclusive: boolean): void {
    const parts = Math.ceil(from.array.length / partLength);
    const launch = (role: Pass["role"], result: Operand, carries: DeviceArray): void => {
      const pass = { role, input: from.type, out: result.type, accumulator, exclusive: exclusive && role !== "reduce" };
      const args = { out: result.array, input: from.array, carries };
      const range = strategy.kind === "chunks" && role === "reduce" ? parts : { teams: [parts] as const };
      sequence.run(kernelFor(op, type, pass, strategy), range, args as never);
    };
    const status = parts > 1 ? lookBackStatus(parts) : undefined;
    if (status !== undefined) {
      launch("look-back", to, status);
    } else if (parts === 1) {
      launch("alone", to, sequence.scratch(accumulator, 0));
    } else {
      const totals = { array: sequence.scratch(accumulator, parts), type: accumulator };
      launch("reduce", totals, sequence.scratch(accumulator, 0));
      scanLevel(totals, totals, true);
      launch("given", to, totals.array);
    }
  }

  scanLevel(out, input, exclusive);
}

/** Turns counts into running totals, in place. */
export function queueOffsets(sequence: Sequence, counts: DeviceArray<"u32">, exclusive: boolean): void {
  const operand = { array: counts, type: counts.type };
  queueScan(sequence, operand, operand, "+", exclusive);
}
