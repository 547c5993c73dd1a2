/** Chooses which doubles of an f32 kernel keep their 64 bits: those that must be exact, and that f32 may not hold. */
import type { Statement } from "../ir/types.ts";
import type { KernelModule } from "../kernel-module.ts";
import { MAX_F32_WHOLE } from "../limits.ts";
import { analyse, itemsIn } from "../ranges/analyse.ts";
import type { Box } from "../ranges/box.ts";
import { exactAmong, fractionsAmong } from "./demands.ts";
import { binaryPlaces, CHOICES, exponentOf, inexactInF32 } from "./exactness.ts";
import { graphOf, type Node, type Sink, sizeOf } from "./graph.ts";

export interface Precision {
  /** The temps and variables that stay f64. */
  readonly wide: ReadonlySet<number>;
  /** Those of them for which the same operation on rounded operands gives the rounded result. */
  readonly commuting: ReadonlySet<number>;
  /** The comparisons and contributions that take f64 operands. */
  readonly wideSinks: ReadonlySet<Statement>;
  /** Equal for equal choices. */
  readonly key: string;
}

/** Scaling a whole number by a power of two, both up to this exponent, stays in the normal range of f32. */
const MAX_SCALING = 62;

/** On f32 operands, rounding the f64 result of these to f32 is the same as rounding only once. */
const ROUNDED_ONCE: ReadonlySet<Node["op"]> = new Set(["add", "sub", "mul", "div", "sqrt"]);

export function choosePrecision({ ir, outputs }: KernelModule, box: Box, checked: boolean): Precision {
  const graph = graphOf(ir, analyse(ir, box, { checked, reals: true }));
  const { nodes, sinks } = graph;
  const places = binaryPlaces(nodes);
  const [inexact, fractions] = [inexactInF32(nodes, places), fractionsAmong(nodes, places)];
  const exact = exactAmong(graph, ir.body, fractions);
  const needs64Bits = (node: Node): boolean => exact.has(node) && inexact.has(node);
  const wide = new Set([...exact].filter((node) => needs64Bits(node) || node.operands.some(needs64Bits)));

  const isScaling = ({ op, operands: [number, factor] }: Node): boolean =>
    (op === "mul" || op === "div") &&
    places.get(number!) === 0 &&
    sizeOf(number!) <= 2 ** MAX_SCALING &&
    Math.abs(exponentOf(factor!) ?? Infinity) <= MAX_SCALING;
  const commutes = (node: Node): boolean =>
    node.op === "whole" ||
    (CHOICES.has(node.op) && node.op !== "variable") ||
    (ROUNDED_ONCE.has(node.op) && !node.operands.some((each) => inexact.has(each))) ||
    isScaling(node);

  const items = itemsIn(ir, box);
  const takesWide = ({ statement, operands }: Sink): boolean => {
    if (operands.some((node) => wide.has(node))) return true;
    const op = statement.kind === "contribute" && !fractions.has(operands[0]!) && outputs[statement.reduction]!.op;
    return op === "mul" || (op === "add" && sizeOf(operands[0]!) * items > MAX_F32_WHOLE);
  };

  const idsOf = (chosen: readonly Node[]): number[] => chosen.flatMap(({ id }) => id ?? []);
  const kept = nodes.filter((node) => wide.has(node));
  const [wideIds, commuting, wideSinks] = [idsOf(kept), idsOf(kept.filter(commutes)), sinks.filter(takesWide)];
  const nameOf = ({ statement }: Sink): string =>
    statement.kind === "contribute" ? `#${statement.reduction}` : `${statement.results[0]?.id}`;
  return {
    wide: new Set(wideIds),
    commuting: new Set(commuting),
    wideSinks: new Set(wideSinks.map(({ statement }) => statement)),
    key: `${wideIds};${commuting};${wideSinks.map(nameOf)}`,
  };
}
