/**
 * Chooses which doubles of an f32 kernel keep their 64 bits. A double must have JavaScript's value if a whole number in
 * it may pass 2^24, or if it is made of whole numbers alone and then rounded or tested for equality, where an error in
 * the last place would become a whole one. The rest are fractions, which may round to f32.
 */
import type { Statement } from "../ir/types.ts";
import { MAX_F32_WHOLE, needsF64 } from "../limits.ts";
import { analyse, type Box } from "../ranges/analyse.ts";
import type { Narrowed } from "../ranges/narrow.ts";
import { itemsIn } from "../ranges/plan.ts";
import { binaryPlaces, CHOICES, exponentOf, inexactInF32, isF32, ROUNDINGS } from "./exactness.ts";
import { closure, graphOf, type Node, type Sink, sizeOf } from "./graph.ts";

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

/** Halves and quarters are how whole formulas such as n(n + 1)/2 look on the way. Finer than that is a fraction. */
const MAX_WHOLE_PLACES = 2;
/** Scaling a whole number by a power of two up to this cannot leave the normal range of f32. */
const MAX_SCALING = 64;

function isRoundedOnce(op: Node["op"]): boolean {
  return op === "add" || op === "sub" || op === "mul" || op === "div" || op === "sqrt";
}

function isOrdering({ statement }: Sink): boolean {
  return statement.kind === "compute" && (statement.op === "lt" || statement.op === "le");
}

/** A test for equality, a conversion to an integer, or a store in a Float64Array. */
function isDiscrete({ statement, operands: [first, second] }: Sink): boolean {
  if (statement.kind !== "compute") return "array" in statement;
  const isEquality = (statement.op === "eq" || statement.op === "ne") && first !== second;
  return (
    isEquality || statement.op === "toInt32" || (statement.op === "convert" && statement.results[0].type !== "f32")
  );
}

export function choosePrecision({ ir, outputs }: Narrowed, box: Box, checked: boolean): Precision {
  const { nodes, sinks, ofLargeWholes } = graphOf(ir, analyse(ir, box, { checked, reals: true }));
  const places = binaryPlaces(nodes);
  const inexact = inexactInF32(nodes, places);
  const isSmall = (node: Node): boolean => sizeOf(node) <= MAX_F32_WHOLE;

  const isUnrounded = ({ op }: Node): boolean => !ROUNDINGS.has(op);
  const isLiteral = ({ op, constants }: Node): boolean => op === "argument" || !constants.every(isF32);
  const approximate = closure(nodes.filter(isLiteral), "users", isUnrounded);
  const startsFraction = (node: Node): boolean =>
    places.get(node)! > MAX_WHOLE_PLACES &&
    (node.op === "constant" || node.op === "argument" || (node.op === "div" && isSmall(node.operands[0]!)));
  const fractions = closure(nodes.filter(startsFraction), "users", isUnrounded);

  // No range bounds a recurrence such as Mandelbrot's, but one on fractions has no whole number in it.
  const isOpenFraction = (node: Node): boolean =>
    node.operands.length > 0 && fractions.has(node) && sizeOf(node) === Infinity;
  // A bound that is only compared with loses nothing by rounding, unless that changes what it means.
  const compared = new Set(sinks.filter(isOrdering).flatMap(({ operands }) => operands));
  const isBound = (node: Node): boolean => node.id === undefined && compared.has(node);
  const passes = (node: Node): boolean =>
    node.constants.some(needsF64) || !(isSmall(node) || CHOICES.has(node.op) || isOpenFraction(node));
  const large = new Set([
    ...closure(nodes.filter(passes), "users"),
    ...closure(ofLargeWholes, "users", (node) => !isOpenFraction(node)),
  ]);

  const ofLarge = [...large].filter((node) => !isBound(node) || node.constants.some(needsF64));
  const ofWholes = nodes.filter((node) => ROUNDINGS.has(node.op) || (node.op === "fmod" && !approximate.has(node)));
  for (const sink of sinks) {
    const { operands } = sink;
    const isLarge = (node: Node): boolean =>
      isOrdering(sink) ? large.has(node) && !isBound(node) : large.has(node) || !isSmall(node);
    if ((isOrdering(sink) || isDiscrete(sink)) && operands.some(isLarge)) ofLarge.push(...operands);
    else if (isDiscrete(sink) && !operands.some((node) => approximate.has(node))) ofWholes.push(...operands);
  }
  const exact = new Set([
    ...closure(ofLarge, "operands"),
    ...closure(ofWholes, "operands", (node) => !approximate.has(node)),
  ]);
  const needs64Bits = (node: Node): boolean => exact.has(node) && inexact.has(node);
  const wide = new Set([...exact].filter((node) => needs64Bits(node) || node.operands.some(needs64Bits)));

  const isScaling = ({ op, operands: [number, factor] }: Node): boolean =>
    (op === "mul" || op === "div") &&
    places.get(number!) === 0 &&
    sizeOf(number!) <= 2 ** MAX_SCALING / 4 &&
    Math.abs(exponentOf(factor!) ?? Infinity) <= MAX_SCALING;
  const commutes = (node: Node): boolean =>
    node.op === "whole" ||
    (CHOICES.has(node.op) && node.op !== "variable") ||
    (isRoundedOnce(node.op) && !node.operands.some((each) => inexact.has(each))) ||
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
